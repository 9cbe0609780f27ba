"""The score of a colouring: minus its forbidden copies."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from cem_jax import backend, clock
from cem_jax.errors import InputError
from cem_jax.invariants import subgraphs
from cem_jax.invariants.batches import Colourings, Orbits
from cem_jax.invariants.bits import WORD, bit_rows
from cem_jax.notation.records import Pattern
from cem_jax.programs import Devices, fetch
from cem_jax.scores.score import Score, Scores

if TYPE_CHECKING:
    from cem_jax.pool.rules import Rules

Patterns = tuple[Pattern, ...]
_LARGEST = 256  # order of the graphs whose placements can be listed
_CENSUS = 2e8  # the work for counting the copies of one colouring by backtracking
_UNFINISHED = 1e15  # stands for the copies of one that takes longer
_USUAL_CENSUS = 1e6


@functools.lru_cache(maxsize=256)
def placing_cost(patterns: Patterns, size: int) -> float:
    """Rough nanoseconds for one colouring with no symmetry; infinite if there are too many placements."""
    try:
        return sum(subgraphs.cost(pattern, size) for pattern in patterns) if size <= _LARGEST else math.inf
    except InputError:
        return math.inf


@functools.lru_cache(maxsize=16)
def rules(patterns: Patterns) -> "Rules":
    """The patterns as the host's kernels take them."""
    from cem_jax.pool.rules import Rules  # Numba is slow to import

    return Rules([pattern.matrix for pattern in patterns])


def _backtracked(patterns: Patterns, matrix: np.ndarray) -> float | None:
    """The score of one colouring, unless its copies take too long to count."""
    copies = rules(patterns).count(matrix, _CENSUS)
    return None if copies is None else -float(copies)


@dataclass(frozen=True)
class CopiesScore(Score):
    patterns: Patterns
    size: int

    def __call__(self, batch: Colourings) -> Scores:
        rows, order, orbits = batch
        if placing_cost(self.patterns, self.size) == math.inf:
            shape = jax.ShapeDtypeStruct(rows.shape[-1:], jnp.float32)
            scores = jax.pure_callback(self._one_by_one, shape, rows, order, vmap_method="sequential")
            return Scores(scores, jnp.zeros_like(scores))
        counts = [subgraphs.count(*pair, order, orbits) for pair in zip(self.patterns, rows)]
        copies = sum(counts[1:], counts[0])
        return Scores(-copies, jnp.zeros_like(copies)).finite()

    def fuses(self, sample: Callable[[], tuple[Any, Devices]]) -> bool:
        return placing_cost(self.patterns, self.size) < _USUAL_CENSUS

    def on_host(self, batches: Colourings, devices: Devices) -> Scores:
        rows, orders, _ = fetch(batches)
        scores = np.array([self._one_by_one(*own) for own in zip(rows, orders)], np.float64)
        return Scores(scores, np.zeros_like(scores))

    def _one_by_one(self, rows: np.ndarray, order: np.ndarray) -> np.ndarray:
        """[Q, W, N, B] -> [B], by backtracking."""
        vertices, scores = np.arange(int(order)), []
        for own in np.moveaxis(np.asarray(rows), -1, 0):
            clock.poll()
            bits = own[:, vertices // WORD, : len(vertices)] >> (vertices % WORD)[:, None] & 1
            scores.append(_backtracked(self.patterns, bits.argmax(0)))
        return np.array([-_UNFINISHED if score is None else score for score in scores], np.float32)

    def cost(self, space: Any) -> float:
        if placing_cost(self.patterns, self.size) >= _USUAL_CENSUS:
            return _USUAL_CENSUS
        placing = sum(subgraphs.cost(pattern, self.size, space.representatives) for pattern in self.patterns)
        return 5 + 0.15 * len(self.patterns) * self.size + placing


def _score_matrix(score: CopiesScore, matrix: Array) -> Array:
    pairs = jnp.where(np.eye(len(matrix), dtype=bool), -1, matrix)[..., None]
    rows = jnp.stack([bit_rows(pairs == colour) for colour in range(len(score.patterns))])
    vertices = jnp.arange(len(matrix))
    return score(Colourings(rows, jnp.int32(len(matrix)), Orbits(vertices, vertices))).score[0]


def measure(patterns: Patterns, matrix: np.ndarray) -> float | None:
    """The score of one colouring, unless its copies take too long to count."""
    if not rules(patterns).books or placing_cost(patterns, len(matrix)) == math.inf:
        return _backtracked(patterns, matrix)
    static, own = (CopiesScore(patterns, len(matrix)),), (matrix[None].astype(np.int32),)
    return float(fetch(Devices.sharing(1, backend.host()).run(_score_matrix, static, own))[0])
