"""Sets of vertices as bits: vertex v is bit v % 32 of word v // 32, and W words hold N vertices."""

import jax.numpy as jnp
import numpy as np
from jax import Array

WORD = 32


def pack(members: Array) -> Array:
    """[N, ...] zeros and ones of any type -> [W, ...] uint32."""
    words = []
    for start in range(0, len(members), WORD):
        part = members[start : start + WORD]
        bits = np.uint32(1) << np.arange(len(part), dtype=np.uint32)
        bits = bits.reshape(-1, *[1] * (part.ndim - 1))
        words.append(jnp.where(part != 0, bits, np.uint32(0)).sum(0, dtype=jnp.uint32))
    return jnp.stack(words)


def bit_rows(adjacency: Array) -> Array:
    """[N, N, B] -> [W, N, B] uint32: entry [:, i] is the set of the j with an edge from i to j."""
    return pack(adjacency.swapaxes(0, 1))
