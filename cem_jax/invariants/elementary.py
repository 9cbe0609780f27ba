"""`log`, `exp` and powers that are right to a few roundings on any device.

A TPU's own err by up to thousands (JAX's docs/accuracy.md). That would take a graph that meets a bound with
equality for a counterexample, and shift a `floor`. So an accelerator sums series instead.
"""

import math
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend
from cem_jax.folds import namespace

# The first term left out of each is below 1e-8.
_ATANH = [1 / (2 * k + 1) for k in range(5)]  # atanh(s) / s in powers of s**2, for |s| < 0.18
_EXP2 = [math.log(2) ** k / math.factorial(k) for k in range(8)]  # 2**x, for |x| <= 1/2
_BEYOND = 200  # a power of two that a float32 rounds to infinity, and whose inverse it rounds to 0


def _by_series(*arrays: Any) -> bool:
    return namespace(*arrays) is jnp and backend.tracing().wide


def log(x: Any) -> Any:
    """The natural logarithm of positive numbers."""
    if not _by_series(x):
        return namespace(x).log(x)
    return sum(_log2(x)) * math.log(2)


def exp(x: Any) -> Any:
    if not _by_series(x):
        return namespace(x).exp(x)
    return _exp2_of_product(x, 23 / 16, math.log2(math.e) - 23 / 16)


def power(x: Any, y: Any) -> Any:
    if not _by_series(x, y):
        return x**y
    size = jnp.where(x == 0, jnp.where(y > 0, 0, jnp.inf), _exp2_of_product(y, *_log2(jnp.abs(x))))
    sign = jnp.where(y % 2 == 0, 1, jnp.where(y % 2 == 1, -1, jnp.nan))
    return jnp.where((y == 0) | (x == 1), 1, jnp.where(x < 0, sign * size, size))


def _log2(x: Array) -> tuple[Array, Array]:
    """The nearest whole number, and the rest."""
    mantissa, exponent = jnp.frexp(x)
    low = mantissa < math.sqrt(0.5)
    mantissa = jnp.where(low, 2 * mantissa, mantissa)
    s = (mantissa - 1) / (mantissa + 1)
    rest = s * _polynomial(_ATANH, s * s) * (2 / math.log(2))
    return (exponent - low).astype(x.dtype), jnp.where(jnp.isinf(x), x, rest)


def _exp2_of_product(y: Array, short: Any, rest: Any) -> Array:
    """2 ** (y (short + rest)), where `short` has at most 12 bits.

    So has the head of y. Their product is exact, and a large exponent costs the result no digits.
    """
    head = lax.bitcast_convert_type(lax.bitcast_convert_type(y, jnp.int32) & -(2**12), jnp.float32)
    rough = y * (short + rest)
    whole = jnp.round(jnp.clip(rough, -_BEYOND, _BEYOND))
    fraction = (head * short - whole) + ((y - head) * short + y * rest)
    mantissa = jnp.where(jnp.abs(rough) > _BEYOND, 1, _polynomial(_EXP2, fraction))
    exponent = whole.astype(jnp.int32)
    return mantissa * _two_to(exponent // 2) * _two_to(exponent - exponent // 2)


def _two_to(exponent: Array) -> Array:
    """For exponents from -126 to 127. `jnp.ldexp` would use the device's own power."""
    return lax.bitcast_convert_type((exponent + 127) << 23, jnp.float32)


def _polynomial(coefficients: list[float], x: Array) -> Array:
    return jnp.polyval(np.array(coefficients[::-1], np.float32), x)
