"""How far a graph is from being connected."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend
from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.bits import bit_rows, cardinality, pack, unpack


def unreached(batch: Graphs, directed: bool = False) -> Array:
    """[B] float32: the vertices that vertex 0 does not reach.

    In a digraph the vertices that do not reach vertex 0 are added, so 0 means strongly connected.
    """
    rows = bit_rows(batch.adjacency)
    first = jnp.zeros_like(rows[:, 0]).at[0].set(1)
    reached = _reached_by_squaring if backend.tracing().wide else _reached
    missed = batch.order - reached(rows, first)
    if directed:
        missed += batch.order - reached(pack(batch.adjacency), first)
    return missed.astype(jnp.float32)


def _reached(rows: Array, start: Array) -> Array:
    """[W, N, B], [W, B] -> [B]: breadth-first search, until no graph of the batch gains a vertex."""

    def grow(state: tuple[Array, Array]) -> tuple[Array, Array]:
        seen = state[0]
        found = jnp.where(unpack(seen, rows.shape[1]), rows, np.uint32(0))
        grown = seen | lax.reduce(found, np.uint32(0), lax.bitwise_or, (1,))
        return grown, (grown != seen).any()

    return cardinality(lax.while_loop(lambda state: state[1], grow, (start, jnp.bool_(True)))[0])


def _reached_by_squaring(rows: Array, start: Array) -> Array:
    """The same from vertex 0, in a fixed number of rounds, each of which doubles the length of the walks."""
    size = rows.shape[1]

    def square(_: Array, rows: Array) -> Array:
        onward = jnp.where(unpack(rows, size), rows[:, :, None], np.uint32(0))
        return rows | lax.reduce(onward, np.uint32(0), lax.bitwise_or, (1,))

    return cardinality(start | lax.fori_loop(0, (size - 1).bit_length(), square, rows)[:, 0])
