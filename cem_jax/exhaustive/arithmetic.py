"""Interval arithmetic on arrays: in 32 bits inside a compiled program, or in 64 bits with NumPy.

A value, if it is defined, lies between its two ends. An end is NaN where it is not known.
"""

import math
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from cem_jax.notation import vocabulary

TINY = 1e-30  # above whatever underflow can lose
_ELEMENTARY = 8  # times the error of arithmetic, for exp, log and cos


class Ends(NamedTuple):
    low: Any
    high: Any
    whole: bool = False  # whether the value and both ends are known to be whole numbers
    unsigned: bool = False  # whether none of the three is negative


class Arithmetic:
    """Operations on `Ends`. Each moves its result outward by 8 units of roundoff, unless that is exact."""

    def __init__(self, xp: Any):
        self.xp, self.dtype = xp, np.float64 if xp is np else np.float32
        self.rounding = 4 * float(np.finfo(self.dtype).eps)
        self._whole_below = 2.0 ** np.finfo(self.dtype).nmant

    def constant(self, number: Fraction) -> Ends:
        rounded = self.dtype(float(number))
        value, exact = self.xp.asarray(rounded), np.isfinite(rounded) and Fraction(float(rounded)) == number
        ends = Ends(value, value, exact and number.denominator == 1, number >= 0)
        return ends if exact else self.outward(ends)

    def outward(self, x: Ends, exact: Any = False, times: float = 1) -> Ends:
        xp, error = self.xp, times * self.rounding
        low, high = x.low - (error * abs(x.low) + TINY), x.high + (error * abs(x.high) + TINY)
        if x.whole:
            low = xp.where(abs(x.low) < self._whole_below, x.low, xp.floor(low))
            high = xp.where(abs(x.high) < self._whole_below, x.high, xp.ceil(high))
        elif exact is not False:
            low, high = xp.where(exact, x.low, low), xp.where(exact, x.high, high)
        return x._replace(low=xp.maximum(low, 0) if x.unsigned else low, high=high)

    def _tests_exactness(self, *args: Ends) -> bool:
        """So that ties of fractions need no check. A compiler might rewrite the tests, so only NumPy does."""
        return self.xp is np and all(np.ndim(x.low) <= 1 for x in args)

    def add(self, x: Ends, y: Ends) -> Ends:
        total = Ends(x.low + y.low, x.high + y.high, x.whole and y.whole, x.unsigned and y.unsigned)
        exact = self._tests_exactness(x, y) and (
            _points(x, y) & (total.low - x.low == y.low) & (total.low - y.low == x.low)
        )
        return self.outward(total, exact)

    def multiply(self, x: Ends, y: Ends) -> Ends:
        if x.unsigned and y.unsigned:
            low, high = x.low * y.low, x.high * y.high
        else:
            low, high = self._hull([a * b for a in x[:2] for b in y[:2]])
        exact = self._tests_exactness(x, y) and _points(x, y) & _short(x.low) & _short(y.low)
        return self.outward(Ends(low, high, x.whole and y.whole, x.unsigned and y.unsigned), exact)

    def divide(self, x: Ends, y: Ends) -> Ends:
        bottom = [self.xp.where((y.low > 0) | (y.high < 0), end, np.nan) for end in y[:2]]
        if x.unsigned and y.unsigned:
            low, high = x.low / bottom[1], x.high / bottom[0]
        else:
            low, high = self._hull([a / b for a in x[:2] for b in bottom])
        exact = self._tests_exactness(x, y) and (
            _points(x, y) & _short(low) & _short(y.low) & (low * y.low == x.low)
        )
        return self.outward(Ends(low, high, False, x.unsigned and y.unsigned), exact)

    def _hull(self, corners: list[Any]) -> tuple[Any, Any]:
        return reduce(self.xp.minimum, corners), reduce(self.xp.maximum, corners)

    def absolute(self, x: Ends) -> Ends:
        if x.unsigned:
            return x
        maximum = self.xp.maximum
        return Ends(maximum(maximum(x.low, -x.high), 0), maximum(x.high, -x.low), x.whole, True)

    def root(self, x: Ends) -> Ends:
        low, high = (self.xp.sqrt(self.xp.maximum(end, 0)) for end in x[:2])
        exact = self._tests_exactness(x) and _points(x) & _short(low) & (low * low == x.low)
        return self.outward(Ends(low, high, False, True), exact)

    def whole_power(self, x: Ends, exponent: int) -> Ends:
        if exponent < 0:
            return self.divide(self.constant(Fraction(1)), self.whole_power(x, -exponent))
        if exponent <= 1:
            return x if exponent else self.constant(Fraction(1))
        half = self.whole_power(self.absolute(x), exponent // 2)
        square = self.multiply(half, half)
        return self.multiply(square, x) if exponent % 2 else square

    def exp(self, x: Ends) -> Ends:
        return self.outward(Ends(self.xp.exp(x.low), self.xp.exp(x.high), False, True), times=_ELEMENTARY)

    def log(self, x: Ends) -> Ends:
        xp, error = self.xp, self.rounding  # near 1, the error need not be small beside the result
        low, high = xp.log(xp.maximum(x.low, 0)) - error, xp.log(xp.maximum(x.high, TINY)) + error
        return self.outward(Ends(low, high), times=_ELEMENTARY)

    def wave(self, name: str, x: Ends) -> Ends:
        """The sine or the cosine, whose slope is at most 1."""
        value = getattr(self.xp, name)(x.low)
        radius = x.high - x.low + _ELEMENTARY * self.rounding * (1 + abs(x.low) + abs(x.high))
        return Ends(value - radius, value + radius)

    def truth(self, surely: Any, possibly: Any) -> Ends:
        return Ends(self.xp.asarray(surely, self.dtype), self.xp.asarray(possibly, self.dtype), True, True)

    def compare(self, operator: str, x: Ends, y: Ends) -> Ends:
        if operator in (">", ">="):
            return self.compare(operator.replace(">", "<"), y, x)
        if operator == "<":
            return self.truth(x.high < y.low, ~(x.low >= y.high))
        if operator == "<=":
            return self.truth(x.high <= y.low, ~(x.low > y.high))
        same, apart = (x.high <= y.low) & (y.high <= x.low), (x.low > y.high) | (y.low > x.high)
        return self.truth(same, ~apart) if operator == "==" else self.truth(apart, ~same)

    def extreme(self, name: str, *args: Ends) -> Ends:
        choose = self.xp.minimum if name == "min" else self.xp.maximum
        low, high = (reduce(choose, ends) for ends in list(zip(*args))[:2])
        return Ends(low, high, all(x.whole for x in args), all(x.unsigned for x in args))

    def apply(self, name: str, *args: Ends) -> Ends:
        if name == "pi":
            return self.outward(self.constant(Fraction(math.pi)))
        x, y = args[0], args[-1]
        match name:
            case "neg":
                return Ends(-x.high, -x.low, x.whole)
            case "-":
                return self.add(x, self.apply("neg", y))
            case "%":
                return self.apply("-", x, self.multiply(y, self.apply("floor", self.divide(x, y))))
            case "floor" | "ceil":
                rounded = getattr(self.xp, name)
                return Ends(rounded(x.low), rounded(x.high), True, x.unsigned)
            case "min" | "max" | "and" | "or":
                return self.extreme("min" if name in ("min", "and") else "max", *args)
            case "not":
                return Ends(1 - x.high, 1 - x.low, True, True)
            case "cos" | "sin":
                return self.wave(name, x)
            case "tan":
                return self.divide(self.wave("sin", x), self.wave("cos", x))
        if name in vocabulary.COMPARISONS:
            return self.compare(name, x, y)
        named = {"+": "add", "*": "multiply", "/": "divide", "abs": "absolute", "sqrt": "root"}
        return getattr(self, named.get(name, name))(*args)


def _points(*args: Ends) -> Any:
    return reduce(np.logical_and, (x.low == x.high for x in args))


def _short(values: Any) -> Any:
    """Whether they fit 32 bits, so that 64 hold the product of two."""
    return np.float32(values) == values
