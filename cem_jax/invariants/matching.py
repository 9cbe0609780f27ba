"""The matching number: leaves first, and for the rest half the rank of a Tutte matrix (Lovász, 1979)."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax.folds import settle, stored
from cem_jax.invariants.bits import bit_rows, cardinality, pack, unpack

_PRIME = 32749  # three products of residues fit in a uint32
_DRAWS = 2


def matching_number(adjacency: Array) -> Array:
    """[N, N, B] -> [B] int32.

    Never too large, and exact on forests. It is too small only if each of two fixed random matrices loses
    rank by accident modulo the prime, which befalls about one graph in a billion.
    """
    pairs, left = _match_leaves(adjacency)
    return pairs + _half_rank((adjacency != 0) & left[:, None] & left)


def _match_leaves(adjacency: Array) -> tuple[Array, Array]:
    """Matches leaves while there are any, as some largest matching does. This alone settles a forest.

    Returns the number of pairs [B], and the vertices left [N, B].
    """
    size, _, batch = adjacency.shape
    rows = bit_rows(adjacency)

    def strip(state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        pairs, left, _ = state
        neighbours = rows & left[:, None]
        leaves = stored(unpack(left, size) & (cardinality(neighbours) == 1))
        # A stem is a leaf's neighbour. Each makes one pair, except that a lone edge has two stems.
        stems = lax.reduce(jnp.where(leaves, neighbours, np.uint32(0)), np.uint32(0), lax.bitwise_or, (1,))
        pairs += cardinality(stems) - cardinality(stems & pack(leaves)) // 2
        return pairs, left & ~stems, stems.any()

    start = jnp.zeros(batch, jnp.int32), pack(jnp.ones((size, batch))), jnp.bool_(True)
    pairs, left, _ = settle(lambda state: state[2], strip, start, most=size // 2)
    return pairs, unpack(left, size)


def _half_rank(adjacency: Array) -> Array:
    size, _, batch = adjacency.shape
    upper = np.triu(np.random.default_rng(0).integers(1, _PRIME, (_DRAWS, size, size)), 1)
    entries = ((upper - upper.swapaxes(1, 2)) % _PRIME).astype(np.uint32)
    places = np.arange(size, dtype=np.uint32)[:, None]

    def pivots(matrix: Array) -> Array:
        """[draws, B]: the largest entry, its row and its column, as bit fields."""
        return (stored((matrix << 16 | places[:, None] << 8).max(1)) | places).max(1)

    def eliminate(state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        """The Schur complement of a pivot and its mirror image, times the pivot so as not to divide."""
        matrix, pivot, pairs = state
        value = (pivot >> 16)[:, None, None]
        first, second = stored(
            [
                jnp.where(places[:, None] == (row & 255)[:, None, None], matrix, 0).max(1, keepdims=True)
                for row in (pivot >> 8, pivot)
            ]
        )
        matrix = value * matrix + second.swapaxes(1, 2) * first + (_PRIME - first.swapaxes(1, 2)) * second
        matrix = lax.rem(matrix, np.uint32(_PRIME))
        return matrix, pivots(matrix), pairs + (pivot >> 16 != 0)

    matrix = jnp.where(adjacency, entries[..., None], np.uint32(0))
    start = matrix, pivots(matrix), jnp.zeros((_DRAWS, batch), jnp.int32)
    # Even on an accelerator a round costs more than asking whether it is needed, and a forest needs none.
    return lax.while_loop(lambda state: (state[1] >> 16).any(), eliminate, start)[2].max(0)
