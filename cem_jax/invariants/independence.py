"""The independence number, by branch and bound on bit sets, all graphs of a batch in step."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend
from cem_jax.folds import settle
from cem_jax.invariants.bits import WORD, bit_rows, cardinality, pack, unpack

_STEPS = 50_000
_WORK = 3e8  # words of bits that one batch may read, which takes a CPU core about 0.2 s


class _Search(NamedTuple):
    stack: Array  # [depth, W + 1, B] uint32: the free vertices, then the number taken; the top is entry 0
    depth: Array  # [B]: the entries in use, 0 when the search is over
    best: Array  # [B]
    steps: Array  # []


def independence_number(adjacency: Array, order: Array) -> Array:
    """[N, N, B] -> [B] int32. The rows and columns from `order` on are ignored.

    Exact if the search ends within its budget, as it does on forests and on random graphs of up to about
    60 vertices. Otherwise it is the size of the largest independent set met so far.
    """
    size, _, batch = adjacency.shape
    rows = bit_rows(adjacency)
    index = jnp.arange(size)[:, None]
    budget = int(min(_STEPS, max(2 * size, _WORK / (size * len(rows) * backend.LANES * 3))))

    def step(search: _Search) -> _Search:
        free, taken = search.stack[0, :-1], search.stack[0, -1].astype(jnp.int32)
        count = cardinality(free)
        is_free = unpack(free, size)
        degrees = jnp.where(is_free, cardinality(rows & free[:, None]), 0)
        # A vertex with at most one free neighbour is in some largest set. Else branch on the largest degree.
        choice = jnp.where(is_free, jnp.where(degrees <= 1, size, degrees) * size + index, 0).max(0)
        degree, vertex = lax.div(choice, size), lax.rem(choice, size)
        forced = degree == size
        ends = degrees.sum(0)
        best = jnp.maximum(search.best, taken + jnp.where(ends == 0, count, 0))
        # To beat the best takes `need` more vertices: no edge joins them, and the others cover every edge.
        need = best + 1 - taken
        hopeful = (need * (need - 1) <= count * (count - 1) - ends) & (2 * (count - need) * degree >= ends)
        hopeful &= need <= count

        bit = np.uint32(1) << (vertex % WORD).astype(jnp.uint32)
        others = free & ~jnp.where(jnp.arange(len(free))[:, None] == vertex // WORD, bit, np.uint32(0))
        neighbours = jnp.where(index == vertex, rows, np.uint32(0)).max(1)
        take = jnp.concatenate([others & ~neighbours, search.stack[0, -1:] + 1])[None]
        leave = jnp.concatenate([others, search.stack[0, -1:]])[None]
        # Shifting the whole stack equals moving a pointer for each graph, without a scatter.
        replaced = jnp.concatenate([take, search.stack[1:]])
        pushed = jnp.concatenate([take, leave, search.stack[1:-1]])
        popped = jnp.concatenate([search.stack[1:], jnp.zeros_like(take)])
        stack = jnp.where(hopeful, jnp.where(forced, replaced, pushed), popped)
        depth = jnp.maximum(search.depth + jnp.where(hopeful, ~forced, -1), 0)
        return _Search(stack, depth, best, search.steps + 1)

    # A branch that takes a vertex removes at least three, which limits the depth.
    stack = jnp.zeros((size // 3 + 2, len(rows) + 1, batch), jnp.uint32).at[0, :-1].set(pack(index < order))
    start = _Search(stack, jnp.ones(batch, jnp.int32), jnp.zeros(batch, jnp.int32), jnp.int32(0))
    return settle(lambda search: search.depth.any() & (search.steps < budget), step, start).best


def clique_number(adjacency: Array, order: Array) -> Array:
    """[N, N, B] -> [B] int32: the independence number of the complement."""
    return independence_number((adjacency == 0) & ~jnp.eye(len(adjacency), dtype=bool)[..., None], order)
