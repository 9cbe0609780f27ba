"""Tabu search for books and K2_t, which have too many copies to remember but only limit common neighbours.

In colour c, the first pair of orbit r has `excess[c, r]` common neighbours too many. That is a fault if it is
positive, and for a book only if the pair has colour c. If orbit x joins or leaves colour c, the excess
changes by `change[c, r, x]`. So one pass over those small integers scores every move.
"""

from typing import Any, NamedTuple

import numpy as np

from cem_jax.kernels.compiling import call, inlined
from cem_jax.pool.clauses import scramble
from cem_jax.pool.ties import Ties

MOST_ORBITS = 2048
_LANES = 16  # the moves are padded to a multiple of this
_TENURE = (0.02, 0.15)  # each walker draws the share of its orbits that are tabu from this range
_LEAST_TENURE = 3
_TALLY = np.dtype([(name, np.int64) for name in ("step", "progress", "best", "work", "tenure", "random")])


class _Counts(NamedTuple):
    word: Any  # [L]
    excess: Any  # [Q, L]
    change: Any  # [Q, L, L] int16
    after: Any  # [Q, L] int16: the faults of a colour if each orbit joined or left it
    corners: Any  # [2, L, N] the orbits of the two sides of each triangle on an orbit's first pair
    triangles: Any  # [.., 2] for each orbit, the base and the other side of each triangle that it is in
    start: Any  # [L + 1] of each orbit among them
    spine: Any  # [Q] whether the pattern is a book
    tabu: Any  # [L] the step until which
    best_word: Any
    tally: Any


@inlined
def _toggle(counts: _Counts, orbit: int, colour: int, sign: int) -> None:
    """The orbit joins the colour, or with sign -1 leaves it."""
    change = counts.change[colour]
    for base in range(len(counts.word)):
        counts.excess[colour, base] += change[base, orbit]
        change[base, orbit] = -change[base, orbit]
    for i in range(counts.start[orbit], counts.start[orbit + 1]):
        base, other = counts.triangles[i, 0], counts.triangles[i, 1]
        change[base, other] += -sign if counts.word[other] == colour else sign


def _set_up(counts: _Counts, word: np.ndarray) -> None:
    """Lists the triangles by a counting sort, and then gives each orbit its colour."""
    length, corners, start = len(word), counts.corners, counts.start
    for filling in range(2):
        for base in range(length):
            for vertex in range(corners.shape[2]):
                for side in range(2):
                    own, other = corners[side, base, vertex], corners[1 - side, base, vertex]
                    if min(own, other) < 0:
                        continue
                    if own == other:
                        for colour in range(len(counts.spine)):
                            counts.change[colour, base, own] += side * filling
                    elif filling:
                        start[own] -= 1
                        counts.triangles[start[own], 0], counts.triangles[start[own], 1] = base, other
                    else:
                        start[own] += 1
        for orbit in range(0 if filling else length):
            start[orbit + 1] += start[orbit]
    for orbit in range(length):
        _toggle(counts, orbit, word[orbit], np.int64(1))
        counts.word[orbit] = word[orbit]


@inlined
def _faults(counts: _Counts, colour: int) -> int:
    """Gives those of the colour now, and fills in `after`."""
    after, spine, faults = counts.after[colour], counts.spine[colour], 0
    for orbit in range(len(after)):
        after[orbit] = 0
    for base in range(len(counts.word)):
        change, excess = counts.change[colour, base], np.int16(counts.excess[colour, base])
        own = max(0, excess + change[base])
        if spine and counts.word[base] != colour:
            after[base] += own
            continue
        for orbit in range(len(after)):
            after[orbit] += max(np.int16(0), np.int16(excess + change[orbit]))
        after[base] -= own if spine else 0
        faults += max(0, counts.excess[colour, base])
        counts.tally[0].work += 8 + len(after) // 12
    return faults


def _walk(counts: _Counts, work: int, patience: int) -> None:
    tally, word, after, colours = counts.tally[0], counts.word, counts.after, len(counts.spine)
    stop, now = tally.work + work, counts.excess[:, -1]  # the last column is spare
    while True:
        faults = 0
        for colour in range(colours):
            now[colour] = _faults(counts, colour)
            faults += now[colour]
        if faults < tally.best:
            tally.best, tally.progress = faults, tally.step
            for orbit in range(len(word)):
                counts.best_word[orbit] = word[orbit]
        if not faults or tally.work >= stop or tally.step - tally.progress >= patience:
            return
        tally.step, tally.random = tally.step + 1, tally.random + 2
        best, move, salt = 1 << 62, -1, scramble(tally.random) | 1
        for orbit in range(len(word)):
            left = faults + after[word[orbit], orbit] - now[word[orbit]]
            for colour in range(colours):
                total = left + after[colour, orbit] - now[colour]
                total += (counts.tabu[orbit] > tally.step and total >= tally.best) << 20
                rank = (total << 32) + ((colours * orbit + colour + salt) * salt * 0x9E3779B1 & 0xFFFFFFFF)
                if rank < best and colour != word[orbit]:
                    best, move = rank, colours * orbit + colour
        orbit = move // colours
        counts.tabu[orbit] = tally.step + _LEAST_TENURE + scramble(tally.random + 1) % tally.tenure
        for sign in (-1, 1):
            _toggle(counts, orbit, word[orbit], sign)
            word[orbit] = move % colours
        tally.work += 100 + 8 * counts.corners.shape[2] + (4 + 2 * colours) * len(word)


class BookWalker:
    """Colour c forbids `leaves[c]` common neighbours: of its own edges if `spine[c]`, else of any pair."""

    def __init__(self, leaves: np.ndarray, spine: np.ndarray, ties: Ties, word: np.ndarray, seed: int):
        colours, length, n = len(leaves), len(word), len(ties.orbit)
        padded, (least, most) = length + -length % _LANES, _TENURE
        tenure = max(1 + _LEAST_TENURE, length * least * (most / least) ** (seed % 100 / 100))
        self._counts = _Counts(
            word=np.full(length, -1),
            excess=np.repeat(1 - leaves[:, None], length + 1, 1),
            change=np.zeros((colours, length, padded), np.int16),
            after=np.zeros((colours, padded), np.int16),
            corners=ties.orbit[ties.pairs[ties.start[:-1], :2].T.copy()],
            triangles=np.empty((2 * length * n, 2), np.uint16),
            start=np.zeros(length + 1, int),
            spine=spine,
            tabu=np.zeros(length, int),
            best_word=word.astype(int),
            tally=np.array([(0, 0, 2**40, 30 * length * n, tenure, seed << 24)], _TALLY),
        )
        self._patience, self.best_word = 0, self._counts.best_word
        call(_set_up, self._counts, self.best_word)

    def walk(self, work: float, patience: int) -> None:
        """Stops sooner at a word with no fault, or after so many steps with no new best."""
        self._patience = patience
        call(_walk, self._counts, int(work), patience)

    @property
    def best(self) -> int:
        return int(self._counts.tally["best"][0])

    @property
    def work(self) -> int:
        return int(self._counts.tally["work"][0])

    @property
    def moves(self) -> int:
        return int(self._counts.tally["step"][0]) * len(self.best_word) * (len(self._counts.spine) - 1)

    @property
    def ended(self) -> bool:
        tally = self._counts.tally[0]
        return bool(tally["step"] - tally["progress"] >= self._patience or not self.best)

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in self._counts)

    def broken(self) -> list[np.ndarray]:
        """The orbits that have a fault."""
        counts = self._counts
        counted = ~counts.spine[:, None] | (counts.word == np.arange(len(counts.spine))[:, None])
        return list(np.argwhere(counted & (counts.excess[:, :-1] > 0))[:, 1:])
