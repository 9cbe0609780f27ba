"""The score of a colouring: minus its forbidden copies, counted in the cheaper of two ways."""

import functools
import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend, limits
from cem_jax.engine.problem import Landscape, Score
from cem_jax.errors import InputError
from cem_jax.invariants import backtracking, subgraphs
from cem_jax.invariants.backtracking import Tally
from cem_jax.invariants.bits import bit_rows
from cem_jax.notation.records import Pattern
from cem_jax.spaces.colourings import MaskedTables, colouring_coding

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
def _costs(patterns: Patterns, size: int, wide: bool) -> _Costs:
    """Refuses patterns that are too costly either way."""
    visits = sum(backtracking.expected_visits(pattern, size) for pattern in patterns)
    try:
        placing = sum(subgraphs.cost(pattern, size) for pattern in patterns)
    except InputError as error:
        if visits > limits.VISITS:
            raise
        if wide:
            raise InputError(f"{error} A CPU can do it by backtracking: set JAX_PLATFORMS=cpu.") from None
        placing = math.inf
    return _Costs(placing, math.inf if wide or visits > limits.VISITS else _VISIT * visits)


def costs(patterns: Patterns, size: int) -> _Costs:
    return _costs(patterns, size, backend.layout().wide)


def countable(patterns: Patterns, size: int) -> bool:
    try:
        costs(patterns, size)
    except InputError:
        return False
    return True


def cost(patterns: Patterns, size: int, lasts: np.ndarray) -> float:
    """Rough nanoseconds for one colouring of a batch, given the last vertex of each orbit."""
    if (free := costs(patterns, size)).backtrack_batches:
        return _START + free.backtracking * len(lasts) / size
    return 5 + 0.15 * len(patterns) * size + sum(subgraphs.cost(p, size, lasts) for p in patterns)


def _backtrack(
    patterns: Patterns, order: Array, orbits: subgraphs.Orbits, rows: Array, most: Array, excess: bool
) -> Tally:
    """Of one colouring, [Q, W, N]. The quick colours go first, since they may spare us the others.

    In the guide a small pattern weighs more, since one more copy of it can destroy many of a large one.
    """
    size, edges = rows.shape[-1], [len(pattern.edges) for pattern in patterns]
    tally = Tally(jnp.float32(0), jnp.int32(0))
    for colour in np.argsort([backtracking.expected_visits(p, size) for p in patterns], kind="stable"):
        if patterns[colour].order <= size:
            weight = max(edges) // edges[colour] if excess else 1
            left = Tally((most - tally.copies) / weight, limits.VISITS - tally.visits)
            more = backtracking.count(patterns[colour], rows[colour], order, orbits, left, excess)
            tally = Tally(tally.copies + weight * more.copies, tally.visits + more.visits)
    whole = jnp.where(tally.copies > most, jnp.ceil(tally.copies), jnp.round(tally.copies))
    whole = jnp.maximum(whole, tally.copies > 0)
    return tally._replace(copies=jnp.where(tally.visits > limits.VISITS, _UNFINISHED, whole))


def _count(patterns: Patterns, order: Array, orbits: subgraphs.Orbits, rows: Array, excess: bool) -> Array:
    """Of a batch, [Q, W, N, B] -> [B]."""
    if costs(patterns, rows.shape[2]).backtrack_batches:
        one = functools.partial(_backtrack, patterns, order, orbits, most=jnp.float32(np.inf), excess=excess)
        return lax.map(one, jnp.moveaxis(rows, -1, 0)).copies
    counts = [subgraphs.count(p, colour, order, orbits, excess) for p, colour in zip(patterns, rows)]
    return sum(counts[1:], counts[0])


@functools.lru_cache(maxsize=64)
def landscape(patterns: Patterns, size: int) -> Landscape:
    def anchors(tables: MaskedTables) -> tuple[Array, subgraphs.Orbits]:
        return tables.orbits.order, subgraphs.Orbits(tables.orbits.first, tables.orbits.last)

    def score(tables: MaskedTables, _: tuple, rows: Array, excess: bool = False) -> Score:
        copies = _count(patterns, *anchors(tables), rows, excess)
        return Score(-copies, jnp.zeros_like(copies))

    def bounded(tables: MaskedTables, rows: Array, floor: Array) -> tuple[Array, Array]:
        tally = _backtrack(patterns, *anchors(tables), rows[..., 0], 0.25 - floor, excess=True)
        return -tally.copies, _START + _VISIT * tally.visits

    return Landscape(
        colouring_coding(size, len(patterns)),
        score,
        guide=functools.partial(score, excess=True),
        bounded=bounded if costs(patterns, size).backtrack_moves else None,
        counts_copies=True,
    )


@functools.partial(jax.jit, static_argnums=0)
def _count_one(patterns: Patterns, matrix: Array) -> Array:
    pairs = jnp.where(np.eye(len(matrix), dtype=bool), -1, matrix)[..., None]
    rows = jnp.stack([bit_rows(pairs == colour) for colour in range(len(patterns))])
    free = subgraphs.Orbits(*[jnp.arange(len(matrix))] * 2)
    return _count(patterns, jnp.int32(len(matrix)), free, rows, excess=False)[0]


def measure(patterns: Patterns, matrix: np.ndarray) -> float | None:
    """The score of one colouring, unless its copies take too long to count."""
    copies = _count_one(patterns, matrix)
    return None if copies == _UNFINISHED else -float(copies)
