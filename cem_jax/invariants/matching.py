"""The matching number, as half the rank of a Tutte matrix (Lovász, 1979)."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

_PRIME = 32749  # three products of residues fit in a uint32
_DRAWS = 2


def matching_number(adjacency: Array) -> Array:
    """[N, N, B] -> [B] int32.

    Never too large, and exact on forests. It is too small only if each of two fixed random matrices loses
    rank by accident modulo the prime, which befalls about one graph in a billion.
    """
    size, _, batch = adjacency.shape
    upper = np.triu(np.random.default_rng(0).integers(1, _PRIME, (_DRAWS, size, size)), 1)
    entries = ((upper - upper.swapaxes(1, 2)) % _PRIME).astype(np.uint32)
    places = np.arange(size, dtype=np.uint32)[:, None]

    def pivots(matrix: Array) -> Array:
        """[draws, B]: the largest entry, its row and its column, as bit fields."""
        return (matrix << 16 | places[:, None] << 8 | places).max((1, 2))

    def eliminate(state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        """The Schur complement of a pivot and its mirror image, times the pivot so as not to divide."""
        matrix, pivot, pairs = state
        value = (pivot >> 16)[:, None, None]
        first, second = (
            jnp.take_along_axis(matrix, (row & 255)[:, None, None], 1, mode="promise_in_bounds")
            for row in (pivot >> 8, pivot)
        )
        matrix = value * matrix + second.swapaxes(1, 2) * first + (_PRIME - first.swapaxes(1, 2)) * second
        matrix = lax.rem(matrix, np.uint32(_PRIME))
        return matrix, pivots(matrix), pairs + (pivot >> 16 != 0)

    matrix = jnp.where(adjacency != 0, entries[..., None], np.uint32(0))
    start = matrix, pivots(matrix), jnp.zeros((_DRAWS, batch), jnp.int32)
    return lax.while_loop(lambda state: (state[1] >> 16).any(), eliminate, start)[2].max(0)
