"""Copies of a pattern, counted on rows of bits. placements.py says how they are enumerated.

The terms are exact non-negative integers and are summed in float32. So a count never wraps, it is zero
exactly when there is no copy, and it is exact while `Plan.repeats` times the count is below 2**24.
"""

import functools
import math
import operator

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend
from cem_jax.folds import at
from cem_jax.invariants.batches import Orbits
from cem_jax.invariants.bits import WORD
from cem_jax.invariants.placements import Plan, Slots, leaf_terms, placements, plan, twin_orders
from cem_jax.notation.records import Pattern


def _twin_ways(common: Array, leaves: int, size: int) -> Array:
    """The ways to put twin leaves on `common` of `size` vertices."""
    if leaves == 1:
        return common
    if leaves == 2:
        return common * (common - 1) >> 1
    binomials = np.array([min(math.comb(c, leaves), 10**30) for c in range(size)], float)
    return jnp.asarray(binomials, jnp.float32)[common]


def _ways(plan: Plan, rows: Array, core: list[Array]) -> Array:
    """The copies on one placement of the core, [B], or on T placements, [T, B]."""
    words = range(len(rows))
    row = [[rows[w, vertex] if vertex.ndim else at(rows[w], vertex) for w in words] for vertex in core]

    def member(slot: int, w: int) -> Array:
        # A shift by 32 or more, or by what wrapped below 0, gives 0.
        return np.uint32(1) << (core[slot] - np.uint32(WORD * w))[..., None]

    @functools.cache
    def common(slots: Slots) -> Array:
        others = [slot for slot in range(plan.core) if slot not in slots]
        sets = ([row[slot][w] for slot in slots] + [~member(slot, w) for slot in others] for w in words)
        return functools.reduce(
            operator.add, (lax.population_count(functools.reduce(operator.and_, s)) for s in sets)
        )

    if plan.twins:
        ways = _twin_ways(common(plan.leaves[0]), len(plan.leaves), rows.shape[1])
    else:
        # The signed terms may wrap; their sum is right modulo 2**32, and it is below size**leaves.
        terms = (
            np.uint32(sign % 2**32) * math.prod(map(common, factors))
            for factors, sign in leaf_terms(plan.leaves).items()
        )
        ways = jnp.asarray(functools.reduce(operator.add, terms)) // np.uint32(twin_orders(plan.leaves))
    if plan.edges:
        missing = (member(b, w) & ~row[a][w] for a, b in plan.edges for w in words)
        ways = jnp.where(functools.reduce(operator.or_, missing) == 0, ways, 0)
    return ways.astype(jnp.float32)


def count(pattern: Pattern, rows: Array, order: Array, orbits: Orbits | None = None) -> Array:
    """[B]: the copies of `pattern` in the graphs whose rows are `rows`, [W, N, B].

    With `orbits`, only placements whose largest anchor is last in its orbit are visited, and weighted to
    stand for the others.
    """
    _, size, batch = rows.shape
    zeros = jnp.zeros(batch, jnp.float32)
    if pattern.order > size:
        return zeros
    backend.tracing().small_loops = True
    how = plan(pattern, size)
    table, index = placements(how, size)

    def all_at_once(total: Array, block: tuple) -> tuple[Array, None]:
        ways = _ways(how, rows, list(block[0].astype(jnp.uint32).T))
        return total + jnp.where(block[1][:, None], ways, 0).sum(0), None

    def one_orbit(carry: tuple[Array, Array]) -> tuple[Array, Array]:
        first, total = carry
        last = orbits.last[first] if orbits else first

        def add(t: Array, part: Array) -> Array:
            core = list(at(jnp.asarray(table), t).astype(jnp.uint32))
            ways = _ways(how, rows, core)
            if orbits and how.anchors > 1:
                inside = sum((vertex >= first).astype(jnp.uint32) for vertex in core[: how.anchors])
                ways *= at(jnp.asarray(1 / np.arange(how.anchors + 1).clip(1), jnp.float32), inside)
            return part + ways

        bounds = jnp.asarray(index, jnp.uint32)[last]
        part = lax.fori_loop(bounds[0], bounds[order], add, zeros)
        return last + 1, total + (last + 1 - first) * part

    if backend.tracing().wide:
        arrays = how.core * len(rows) + 2  # the rows of the core, its ways and their sum
        block = max(1, backend.BLOCK_BYTES // (4 * arrays * batch * backend.tracing().models))
        blocks = -(-len(table) // block)
        numbers = np.arange(blocks * -(-len(table) // blocks)).reshape(blocks, -1)
        total = lax.scan(all_at_once, zeros, (table[numbers % len(table)], numbers < len(table)))[0]
    else:
        total = lax.while_loop(lambda carry: carry[0] < order, one_orbit, (jnp.int32(0), zeros))[1]
    spare = order - (pattern.order - how.isolated)
    total *= math.prod(jnp.maximum(spare - i, 0) / (i + 1) for i in range(how.isolated))
    return jnp.where(total > 0, jnp.maximum(jnp.round(total / how.repeats), 1), 0)


def cost(pattern: Pattern, size: int, lasts: np.ndarray | None = None) -> float:
    """Rough nanoseconds a graph on a CPU core, given each orbit's last vertex. Refuses the too costly."""
    if pattern.order > size:
        return 0.0
    how = plan(pattern, size)
    visited = how.size(size)
    if lasts is not None:
        index = placements(how, size)[1]
        visited = (index[lasts, lasts[-1] + 1] - index[lasts, 0]).sum()
    return 0.008 * how.operations() * -(-size // WORD) * float(visited)
