"""Sums and extremes over vertices or edges. Weights are [N, B] or [N, N, B], and terms broadcast to them."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax.folds import stored

_NO_TERM = np.int32(-(2**31))  # the key of a NaN, and below that of every number


def total(weights: Array, terms: Array) -> Array:
    """[B], NaN if a term that counts is NaN."""
    return jnp.where(weights > 0, weights * terms, 0).sum(tuple(range(weights.ndim - 1)))


def greatest(weights: Array, terms: Array) -> Array:
    """[B]: the largest term that counts and is not NaN, or NaN if there is none.

    Equals `nanmax`. It compares integers in the same order, because older JAX does not vectorise a maximum
    of floats on a CPU, and is then eight times slower.
    """
    keys = _ordered(lax.bitcast_convert_type(terms, jnp.int32))
    keys = jnp.where((weights > 0) & ~jnp.isnan(terms), keys, _NO_TERM)
    while keys.ndim > 1:
        keys = stored(keys).max(0)
    return lax.bitcast_convert_type(_ordered(keys), jnp.float32)


def _ordered(bits: Array) -> Array:
    """Reverses the order of the negative floats' bit patterns. It is its own inverse."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)
