"""Sets of vertices as bits: vertex v is bit v % 32 of word v // 32, and W words hold N vertices."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend
from cem_jax.folds import Index, at, fold, stored

WORD = 32


def pack(members: Array) -> Array:
    """[N, ...] numbers -> [W, ...] uint32: the set of the places that are not zero."""
    words = []
    for start in range(0, len(members), WORD):
        part = members[start : start + WORD]
        bits = np.uint32(1) << np.arange(len(part), dtype=np.uint32)
        bits = bits.reshape(-1, *[1] * (part.ndim - 1))
        words.append(lax.reduce(jnp.where(part != 0, bits, np.uint32(0)), np.uint32(0), lax.bitwise_or, (0,)))
    return jnp.stack(words)


def unpack(sets: Array, size: int) -> Array:
    """[W, ...] -> [N, ...] bool."""
    bits = np.uint32(1) << np.arange(min(WORD, size), dtype=np.uint32).reshape(-1, *[1] * (sets.ndim - 1))
    return (sets[:, None] & bits != 0).reshape(-1, *sets.shape[1:])[:size]


def bit_rows(adjacency: Array) -> Array:
    """[N, N, B] -> [W, N, B] uint32: entry [:, i] is the set of the j with an edge from i to j."""
    return stored(pack(adjacency.swapaxes(0, 1)))


def contains(sets: Array, vertex: Index) -> Array:
    """[W, ...] -> [...] bool."""
    bit = np.uint32(1 << vertex % WORD) if isinstance(vertex, int) else 1 << jnp.uint32(vertex % WORD)
    return lax.ne(lax.bitwise_and(at(sets, vertex // WORD), bit), np.uint32(0))


def cardinality(sets: Array) -> Array:
    """[W, ...] -> [...] int32."""
    return fold(lax.add, lambda word: lax.population_count(at(sets, word)), len(sets)).astype(jnp.int32)


def neighbour_sums(rows: Array, values: Array) -> Array:
    """[W, N, B], [N, B] -> [N, B]. Equals the adjacency matrix times `values`, reading 1/32 of the memory."""
    # Tied to `values`, or XLA lifts each of the N bit tests out of the caller's loop as a kernel of its own.
    rows, values = stored((rows, values))
    if backend.tracing().wide:
        return jnp.where(unpack(rows, len(values)), values[:, None], 0).sum(0)
    zero = jnp.zeros_like(values)

    def term(j: Index) -> Array:
        return lax.select(contains(rows, j), lax.broadcast(at(values, j), [len(values)]), zero)

    return fold(lax.add, term, len(values))
