"""Sums and extremes over vertices or edges. Weights are [N, B] or [N, N, B], and terms broadcast to them."""

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend
from cem_jax.folds import namespace, stored

_NO_TERM, _UNDEFINED = np.int32(-(2**31)), np.int32(2**31 - 1)  # the least and greatest keys; both are NaN


def total(weights: Array, terms: Array) -> Array:
    """[B], NaN if a term that counts is NaN."""
    return namespace(weights).where(weights > 0, weights * terms, 0).sum(tuple(range(weights.ndim - 1)))


def greatest(counts: Array, terms: Array) -> Array:
    """[B]: the largest of the terms that count, or NaN if one of them is NaN or there is none.

    The device compares integers in the same order, because older JAX does not vectorise a maximum of floats
    on a CPU, and is then eight times slower.
    """
    if namespace(counts, terms) is np:
        largest = np.where(counts, terms, -np.inf).max(tuple(range(counts.ndim - 1)))
        return np.where(largest > -np.inf, largest, np.nan)  # type: ignore[return-value]
    keys = _ordered(lax.bitcast_convert_type(terms, jnp.int32))
    keys = jnp.where(counts, jnp.where(jnp.isnan(terms), _UNDEFINED, keys), _NO_TERM)
    if backend.tracing().wide and keys.ndim == 3:  # storing every edge's term would cost more than the rest
        keys = keys.max(0)
    while keys.ndim > 1:
        keys = stored(keys).max(0)
    return lax.bitcast_convert_type(_ordered(keys), jnp.float32)


def _ordered(bits: Array) -> Array:
    """Reverses the order of the negative floats' bit patterns. It is its own inverse."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)
