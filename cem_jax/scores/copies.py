"""The score of a colouring: minus its forbidden copies, counted in the cheaper of two ways."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend, clock, limits
from cem_jax.errors import InputError
from cem_jax.invariants import backtracking, subgraphs
from cem_jax.invariants.backtracking import Tally
from cem_jax.invariants.batches import Colourings, Orbits
from cem_jax.invariants.bits import bit_rows
from cem_jax.notation.records import Pattern
from cem_jax.programs import Devices, fetch
from cem_jax.scores.score import Score, Scores

Patterns = tuple[Pattern, ...]
_UNFINISHED = 1e15  # stands for the copies in a colouring that takes too long to count
_VISIT = 6.0  # nanoseconds for one partial copy
_START = 100.0  # and for one colouring before its first


class _Costs(NamedTuple):
    """Rough nanoseconds for one colouring with no symmetry; infinite where that way is closed."""

    placing: float
    backtracking: float

    @property
    def backtrack_batches(self) -> bool:
        return self.backtracking < self.placing

    @property
    def backtrack_moves(self) -> bool:
        """Most moves lose, which shows after a small part of the whole count."""
        return 500 + self.backtracking / 20 < self.placing


@functools.lru_cache(maxsize=256)
def costs(patterns: Patterns, size: int) -> _Costs:
    """Refuses patterns that are too costly either way."""
    visits = sum(backtracking.expected_visits(pattern, size) for pattern in patterns)
    try:
        placing = sum(subgraphs.cost(pattern, size) for pattern in patterns)
    except InputError:
        if visits > limits.VISITS:
            raise
        placing = math.inf
    return _Costs(placing, math.inf if visits > limits.VISITS else _VISIT * visits)


def countable(patterns: Patterns, size: int) -> bool:
    try:
        costs(patterns, size)
    except InputError:
        return False
    return True


def _backtrack(
    patterns: Patterns, order: Array, orbits: Orbits, rows: Array, most: Array, smooth: bool
) -> Tally:
    """Of one colouring, [Q, W, N]. The quick colours go first, since they may spare us the others.

    In the smooth count a small pattern weighs more, since one more copy can destroy many of a large one.
    """
    size, edges = rows.shape[-1], [len(pattern.edges) for pattern in patterns]
    tally = Tally(jnp.float32(0), jnp.int32(0))
    for colour in np.argsort([backtracking.expected_visits(p, size) for p in patterns], kind="stable"):
        if patterns[colour].order <= size:
            weight = max(edges) // edges[colour] if smooth else 1
            left = Tally((most - tally.copies) / weight, limits.VISITS - tally.visits)
            more = backtracking.count(patterns[colour], rows[colour], order, orbits, left, smooth)
            tally = Tally(tally.copies + weight * more.copies, tally.visits + more.visits)
    whole = jnp.where(tally.copies > most, jnp.ceil(tally.copies), jnp.round(tally.copies))
    whole = jnp.maximum(whole, tally.copies > 0)
    return tally._replace(copies=jnp.where(tally.visits > limits.VISITS, _UNFINISHED, whole))


@dataclass(frozen=True)
class CopiesScore(Score):
    """With `smooth`, it counts the common neighbours to spare instead, which has the same zeros."""

    patterns: Patterns
    size: int
    smooth: bool = False

    def __call__(self, batch: Colourings) -> Scores:
        patterns, (rows, order, orbits) = self.patterns, batch
        if costs(patterns, self.size).backtrack_batches:
            count = functools.partial(
                _backtrack, patterns, order, orbits, most=jnp.float32(np.inf), smooth=self.smooth
            )
            copies = lax.map(count, jnp.moveaxis(rows, -1, 0)).copies
        else:
            counts = [subgraphs.count(*pair, order, orbits, self.smooth) for pair in zip(patterns, rows)]
            copies = sum(counts[1:], counts[0])
        return Scores(-copies, jnp.zeros_like(copies)).finite()

    def above(self, batch: Colourings, floor: Array) -> tuple[Array, Array]:
        """The score of one colouring, which may stop once it is seen to be below the floor; and its work."""
        rows, order, orbits = batch
        tally = _backtrack(self.patterns, order, orbits, rows[..., 0], 0.25 - floor, self.smooth)
        return -tally.copies, _START + _VISIT * tally.visits

    def fuses(self, sample: Callable[[], tuple[Any, Devices]]) -> bool:
        """By backtracking, a batch of poor colourings can take many seconds, and must be interruptible."""
        return not costs(self.patterns, self.size).backtrack_batches

    def on_host(self, batches: Colourings, devices: Devices) -> Scores:
        batches, columns = fetch(batches), []
        for rows in np.split(batches.rows, batches.rows.shape[-1], -1):
            clock.poll()
            columns.append(fetch(devices.run(_score, (self,), (batches._replace(rows=rows),))))
        scores = np.hstack(columns).astype(np.float64)
        return Scores(scores, np.zeros_like(scores))

    def cost(self, space: Any) -> float:
        free, lasts = costs(self.patterns, self.size), space.representatives
        if free.backtrack_batches:
            return _START + free.backtracking * len(lasts) / self.size
        placing = sum(subgraphs.cost(pattern, self.size, lasts) for pattern in self.patterns)
        return 5 + 0.15 * len(self.patterns) * self.size + placing


def _score(score: CopiesScore, batch: Colourings) -> Array:
    return score(batch).score


def _score_matrix(score: CopiesScore, matrix: Array) -> Array:
    pairs = jnp.where(np.eye(len(matrix), dtype=bool), -1, matrix)[..., None]
    rows = jnp.stack([bit_rows(pairs == colour) for colour in range(len(score.patterns))])
    vertices = jnp.arange(len(matrix))
    return _score(score, Colourings(rows, jnp.int32(len(matrix)), Orbits(vertices, vertices)))[0]


def measure(patterns: Patterns, matrix: np.ndarray) -> float | None:
    """The score of one colouring, unless its copies take too long to count."""
    static, own = (CopiesScore(patterns, len(matrix)),), (matrix[None].astype(np.int32),)
    (score,) = fetch(Devices.sharing(1, backend.host()).run(_score_matrix, static, own))
    return None if score == -np.float32(_UNFINISHED) else float(score)
