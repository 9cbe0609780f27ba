"""The arithmetic of the claim language in float32. What is undefined is NaN."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

import jax.numpy as jnp
from jax import Array

from cem_jax.notation.records import Call, Expression

Value = Callable[[Expression], Array]

_ROUNDING = 4e-7  # the relative error of a few float32 operations
_NEAR_INTEGER = 1e-5  # allows for the error of a small graph's eigenvalues

_PLAIN: dict[str, Callable[..., Array]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "abs": jnp.abs,
    "cos": jnp.cos,
    "sin": jnp.sin,
    "pi": lambda: jnp.float32(math.pi),
    "min": lambda *values: reduce(jnp.minimum, values),
    "max": lambda *values: reduce(jnp.maximum, values),
    "floor": lambda x: jnp.floor(snap(x)),
    "ceil": lambda x: jnp.ceil(snap(x)),
}
NAMES = frozenset({*_PLAIN, "/", "**", "sqrt", "log"})


def apply(call: Call, value: Value) -> Array:
    """One operation of NAMES, on the arguments that `value` evaluates."""
    match call.name, call.args:
        case "/", (top, Fraction() as bottom) if bottom:
            return value(top) / value(bottom)
        case "/", (top, bottom):
            divisor = _settled(bottom, value)
            return value(top) / jnp.where(divisor == 0, jnp.nan, divisor)
        case "sqrt", (radicand,):
            return jnp.sqrt(_settled(radicand, value))
        case "log", (argument,):
            x = _settled(argument, value)
            return jnp.where(x > 0, jnp.log(x), jnp.nan)
        case "**", (base, Fraction() as power) if power.denominator == 1 and 0 < power <= 64:
            return value(base) ** int(power)
        case "**", (base, exponent):
            x, y = _settled(base, value), value(exponent)
            undefined = (x == 0) & (y < 0) | jnp.isnan(x) | jnp.isnan(y)
            return jnp.where(undefined, jnp.nan, x ** jnp.where(x < 0, snap(y), y))
    return _PLAIN[call.name](*map(value, call.args))


def snap(x: Array) -> Array:
    """The nearest integer where only rounding errors part x from it, and x elsewhere."""
    nearest = jnp.round(x)
    return jnp.where(jnp.abs(x - nearest) <= _NEAR_INTEGER + _ROUNDING * jnp.abs(x), nearest, x)


def _settled(expression: Expression, value: Value) -> Array:
    """The value, but exactly 0 where its terms cancel up to rounding errors."""
    x = value(expression)
    if not _may_cancel(expression):
        return x
    return jnp.where(jnp.abs(x) < _ROUNDING * _magnitude(expression, value), 0, x)


def _may_cancel(expression: Expression) -> bool:
    match expression:
        case Call("+" | "-"):
            return True
        case Call("*" | "/" | "neg", args):
            return any(map(_may_cancel, args))
    return False


def _magnitude(expression: Expression, value: Value) -> Array:
    """What the value would be if no terms cancelled. Its rounding error is in proportion to this."""
    match expression:
        case Call("+" | "-", (left, right)):
            return _magnitude(left, value) + _magnitude(right, value)
        case Call("*", (left, right)) if _may_cancel(expression):
            return _magnitude(left, value) * _magnitude(right, value)
        case Call("/", (top, bottom)) if _may_cancel(top):
            return _magnitude(top, value) / jnp.abs(value(bottom))
        case Call("neg", (argument,)):
            return _magnitude(argument, value)
    return jnp.abs(value(expression))
