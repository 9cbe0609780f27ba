"""Arithmetic on a formula's constants: `2/3` and `-1` become numbers, and `9**9**9` is refused."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from cem_jax.notation.records import Call, Expression, Pattern

LARGEST = 10**38  # the scores are float32
_BITS = 4096  # of a denominator

_RATIONAL: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
    "**": operator.pow,
    "neg": operator.neg,
}
_REAL: dict[str, Callable[..., Any]] = {
    **_RATIONAL,
    **{name: getattr(math, name) for name in ("sqrt", "floor", "ceil", "exp", "log", "cos", "sin", "tan")},
    "**": math.pow,
    "pi": lambda: math.pi,
    "abs": abs,
    "min": min,
    "max": max,
}


def read_number(text: str) -> Fraction:
    """A decimal, exactly. Raises OverflowError if it is out of range."""
    if abs(int(text.lower().partition("e")[2] or 0)) > _BITS:
        raise OverflowError
    return _in_range(Fraction(text))


def fold(call: Call) -> Expression:
    """The call, or its value if that is plainly rational. Raises OverflowError or ZeroDivisionError."""
    numbers = [argument for argument in call.args if isinstance(argument, Fraction)]
    if call.name in ("**", "exp") and abs(_estimate(call)) > LARGEST:
        raise OverflowError
    if call.name not in _RATIONAL or len(numbers) < len(call.args):
        return call
    if call.name == "**":
        base, exponent = numbers
        bits = max(base.numerator.bit_length(), base.denominator.bit_length())
        if exponent.denominator != 1 or abs(exponent) * bits > _BITS:
            return call
    return _in_range(_RATIONAL[call.name](*numbers))


def _in_range(number: Fraction) -> Fraction:
    if abs(number) > LARGEST or number.denominator.bit_length() > _BITS:
        raise OverflowError
    return number


def _estimate(expression: Expression) -> float:
    """The value of a constant expression; NaN if it is undefined or depends on the graph."""
    if isinstance(expression, Fraction):
        return float(expression)
    if isinstance(expression, Pattern) or expression.name not in _REAL:
        return math.nan
    values = [_estimate(argument) for argument in expression.args]
    try:
        return math.nan if any(map(math.isnan, values)) else float(_REAL[expression.name](*values))
    except (ValueError, ZeroDivisionError):
        return math.nan
