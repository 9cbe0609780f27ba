"""The score of a colouring: minus its forbidden copies."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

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

    matrices = [np.zeros((pattern.order, pattern.order), bool) for pattern in patterns]
    for matrix, pattern in zip(matrices, patterns):
        matrix[tuple(zip(*pattern.edges))] = True
    return Rules([matrix | matrix.T for matrix in matrices])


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
        counts = [subgraphs.count(*pair, order, orbits) for pair in zip(self.patterns, rows)]
        copies = sum(counts[1:], counts[0])
        return Scores(-copies, jnp.zeros_like(copies)).finite()

    def fuses(self, sample: Callable[[], tuple[Any, Devices]]) -> bool:
        return placing_cost(self.patterns, self.size) < _USUAL_CENSUS

    def on_host(self, batches: Colourings, devices: Devices) -> Scores:
        """By backtracking, one colouring at a time."""
        rows, orders, _ = fetch(batches)
        scores = np.zeros((len(rows), rows.shape[-1]))
        for model, lane in np.ndindex(scores.shape):
            clock.poll()
            vertices = np.arange(orders[model])
            bits = rows[model][:, vertices // WORD, : len(vertices), lane] >> (vertices % WORD)[:, None] & 1
            score = _backtracked(self.patterns, bits.argmax(0))
            scores[model, lane] = -_UNFINISHED if score is None else score
        return Scores(scores, np.zeros_like(scores))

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
