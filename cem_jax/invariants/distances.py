"""Distances between vertices, and the shortest cycle."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax.folds import Index, at, fold, loop, stored, widened
from cem_jax.invariants.batches import Graphs

FAR = 1024  # the distance to a vertex that is not reached
_LONG_AXIS = 64


def distances(graphs: Graphs) -> Array:
    """[N, N, B] int16, by Floyd and Warshall. Short integers halve the memory that each round reads."""
    size, _, batch = graphs.adjacency.shape
    lengths = jnp.where(graphs.adjacency != 0, np.int16(1), np.int16(FAR))
    lengths = jnp.where(jnp.eye(size, dtype=bool)[..., None], np.int16(0), lengths)

    def relaxed(lengths: Array, axis: int) -> Array:
        def through(k: Array, lengths: Array) -> Array:
            row, column = stored([lax.dynamic_index_in_dim(lengths, k, axis + side) for side in (0, 1)])
            return jnp.minimum(lengths, column + row)

        return loop(graphs.order, size, through, lengths)

    if batch < _LONG_AXIS <= size:  # vectorising along the vertices then wastes less than widening
        return relaxed(lengths.transpose(2, 0, 1), 1).transpose(1, 2, 0)
    return relaxed(widened(lengths, _LONG_AXIS), 0)[..., :batch]


def girth(lengths: Array) -> Array:
    """[N, N, B] distances -> [B], infinite for a forest.

    A vertex at distance r from a root closes a cycle of at most 2r edges if two of its neighbours are
    nearer, and 2r + 1 if one is as near. With the root on a shortest cycle, some vertex attains this.
    """

    def votes(j: Index) -> Array:
        """Vertices along axis 0, roots along axis 1: `many` if neighbour j is nearer, 1 if as near."""
        row = at(lengths, j)
        return jnp.where(row[:, None] == 1, jnp.where(row < lengths, many, row == lengths), 0)

    many = np.int32(len(lengths))
    total = fold(lax.add, votes, len(lengths))
    shortest = jnp.where(total > many, 2 * lengths + (total < 2 * many), FAR).min((0, 1))
    return jnp.where(shortest < FAR, shortest.astype(jnp.float32), jnp.inf)


def first_in_component(lengths: Array) -> Array:
    """[N, N, B] distances -> [N, B]: whether the vertex reaches none before it."""
    return ~((lengths < FAR) & np.tri(len(lengths), k=-1, dtype=bool)[..., None]).any(1)


def closing_edges(lengths: Array, k: Array) -> Array:
    """[N, N, B] distances -> [B]: n times `forms.SHORT_CYCLES`."""
    limit = jnp.minimum(k, FAR)

    def short(j: Index) -> Array:
        """Vertices along axis 0, roots along axis 1: whether its edge to j lies on so short a walk."""
        row = at(lengths, j)
        return ((row[:, None] == 1) & (row + lengths + 1 < limit)).astype(jnp.int16)

    in_tree = (lengths > 0) & (2 * lengths < limit)
    return (fold(lax.add, short, len(lengths)) - 2 * in_tree).sum((0, 1), jnp.int32) / 2
