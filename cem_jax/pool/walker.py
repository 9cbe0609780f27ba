"""One walker with its pool, as Python sees it."""

from typing import NamedTuple

import numpy as np

from cem_jax.kernels.compiling import call
from cem_jax.pool import backtracking
from cem_jax.pool.board import BLANK, LEAST_ALLOWANCE, TALLY, Board, Forbidden
from cem_jax.pool.clauses import MOST_CLAUSES, empty_pool, enlarged, forget
from cem_jax.pool.ties import Ties
from cem_jax.pool.walking import SETTINGS, WALKER, walk

UNKNOWN = 2**40  # the clauses that the best word breaks, until all have been found for some word
_FIRST_HOLDERS, _HOLDERS = 2**14, 2**22  # places in the lists of all literals together: at first, and at most
_LEAST_ROOM = 16  # in each list
_GROWTH = 4  # of a pool that is full
_COST_OF_ROOM = 20_000


class Style(NamedTuple):
    wary: bool
    enough: int  # broken clauses that end a sweep. A bold walker sweeps only with fewer
    gathered: int  # copies that one search looks for,
    kept: int  # of whose clauses it adds the shortest so many
    tenure: int  # steps for which an orbit is tabu, at most
    decay: int  # all weights are halved once their mean has risen by so many sixteenths
    room: int  # clauses on one literal
    counts: bool = False  # whether it only gathers copies, and so may fill the pool with them


def _blank_board(
    forbidden: Forbidden, ties: Ties, gathered: int, seed: int, sound: int, allowance: int
) -> Board:
    colours, length, n, k = len(forbidden.order), len(ties.fixed), len(ties.orbit), forbidden.roles.shape[1]
    words = backtracking.width(n)
    return Board(
        rows=backtracking.blank_rows(n)[None].repeat(colours, 0),
        drawn=np.full(length, BLANK),
        doubtful=ties.pairs[ties.start[:-1], :2].max(1) >= sound,
        listed=np.ones(length, bool),
        pending=np.arange(length),
        allowance=np.full(colours, allowance),
        stack=np.empty((k * (k + 2), words), np.uint64),
        copies=np.empty((gathered + 1, k), int),
        clauses=np.empty((gathered, k * (k - 1) // 2), np.uint32),
        lengths=np.empty(gathered, int),
        seen=np.zeros(length, int),
        limits=np.zeros(4, int),
        tally=np.array([(length, 0, 0, seed << 24)], TALLY),
    )


class PoolWalker:
    """The word has no copy on the first `sound` vertices. `allowance` is the work of a first search."""

    def __init__(
        self,
        forbidden: Forbidden,
        ties: Ties,
        word: np.ndarray,
        style: Style,
        seed: int,
        sound: int = 0,
        allowance: int = LEAST_ALLOWANCE,
    ):
        colours = len(forbidden.order)
        self._forbidden, self._ties = forbidden, ties
        self._pool = empty_pool(word, colours)
        self._board = _blank_board(forbidden, ties, style.gathered, seed, sound, allowance)
        self._most_room = max(_LEAST_ROOM, min(style.room, _HOLDERS // (colours * len(word))))
        self._walker, self._tabu = np.zeros(1, WALKER), np.zeros(len(word), int)
        self._walker[list(SETTINGS)] = tuple(getattr(style, name) for name in SETTINGS)
        self._walker["best"] = UNKNOWN
        if not style.counts:  # broken clauses cannot be forgotten, and they may all share a literal
            self._walker["enough"] = min(style.enough, self._most_room // 2)
        self.best_word = self._pool.word.copy()
        others = backtracking.patterns if forbidden.general.any() else backtracking.cliques
        words = self._board.rows.shape[-1]
        self._finders = backtracking.finder(backtracking.cliques, words), backtracking.finder(others, words)
        self._make_room()

    def walk(self, work: float, patience: int) -> None:
        """Stops sooner at a word with no copy, or after so many steps that make no progress."""
        self._walker["patience"], stop = patience, self.work + int(work)
        while True:
            state = (self._walker, self._tabu, self.best_word, stop - self.work)
            call(walk, self._pool, self._board, self._ties, self._forbidden, *self._finders, *state)
            if not (self._pool.sizes["full"][0] and self._make_room()):
                return

    def _make_room(self) -> bool:
        """The pool starts small, since most walks are short. False if it is full of broken clauses."""
        pool, before = self._pool, int(self._pool.sizes["clauses"][0])
        pool.sizes["full"] = False
        self._board.tally["work"] += _COST_OF_ROOM + 3 * len(pool.literals)
        if pool.holders.shape[1] == self._most_room:
            call(forget, pool)
            self._jammed = pool.sizes["clauses"][0] == before
            return not self._jammed
        first = max(_LEAST_ROOM, _FIRST_HOLDERS // len(pool.held))
        room = min(self._most_room, max(first, _GROWTH * pool.holders.shape[1]))
        literals = max(room * len(pool.held) // 2, self._board.clauses.shape[1] * room // 4)
        self._pool = enlarged(pool, room, literals, min(MOST_CLAUSES, literals // 4))
        self._jammed = False
        return True

    @property
    def best(self) -> int:
        """The fewest clauses that a word was seen to break, when all its copies were in the pool."""
        return int(self._walker["best"][0])

    @property
    def work(self) -> int:
        return int(self._board.tally["work"][0])

    @property
    def moves(self) -> int:
        """That it has weighed."""
        return int(self._walker["moves"][0])

    @property
    def ended(self) -> bool:
        idle = self._pool.sizes["step"][0] - self._walker["progress"][0]
        return bool(idle >= self._walker["patience"][0] or self._jammed or not self.best)

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(array.nbytes for array in (*self._pool, *self._board, *self._ties))

    def broken(self) -> list[np.ndarray]:
        """The orbits of each clause that the present word breaks."""
        pool, colours = self._pool, len(self._board.rows)
        clauses = pool.clauses[pool.broken[: pool.sizes["broken"][0]]]
        return [pool.literals[start:stop] // colours for start, stop in clauses[["start", "stop"]].tolist()]
