"""Random numbers for inner loops: a keyed hash of a counter, where a key is two uint32.

Threefry is itself a loop on a CPU, which costs more than a whole step of local search and adds a fifth of
a second of compilation at each use. These numbers are also the same on every backend and JAX version.
"""

import math

import jax.numpy as jnp
import numpy as np
from jax import Array

Shape = tuple[int, ...]


def _mix(x: Array) -> Array:
    """MurmurHash3's finaliser, a bijection of 32-bit words."""
    x = (x ^ (x >> 16)) * np.uint32(0x85EBCA6B)
    x = (x ^ (x >> 13)) * np.uint32(0xC2B2AE35)
    return x ^ (x >> 16)


def model_keys(seed: int, models: int, *stream: int) -> np.ndarray:
    """[M, 2]: the key of each model, which does not depend on how many models there are."""
    return np.random.default_rng([seed, *stream]).integers(2**32, size=(models, 2), dtype=np.uint32)


def fold(key: Array, counter: Array | int) -> Array:
    """A new key for each counter."""
    return _mix(key + jnp.asarray(counter).astype(jnp.uint32) * np.uint32(0x9E3779B9))


def uniform(key: Array, stream: int, shape: Shape = ()) -> Array:
    """Floats strictly between 0 and 1. The streams of one key are independent."""
    counter = jnp.arange(math.prod(shape), dtype=jnp.uint32).reshape(shape)
    bits = _mix(_mix(counter ^ key[0]) + (key[1] + np.uint32(stream * 0x9E3779B9 % 2**32)))
    return ((bits >> 9).astype(jnp.int32).astype(jnp.float32) + 0.5) / 2**23


def below(key: Array, stream: int, bound: Array | int, shape: Shape = ()) -> Array:
    """Integers from 0 to `bound` - 1."""
    return (uniform(key, stream, shape) * bound).astype(jnp.int32)
