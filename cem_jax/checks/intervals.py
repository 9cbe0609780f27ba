"""Rigorous arithmetic on intervals with rational ends. An exact number is an interval of one point."""

import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple

import flint

_PRECISION = 160  # bits
_EXACT_BITS = 8192  # longer fractions are rounded outward, so that no formula can make them grow without end
_LARGEST = 2**1000  # below float64's largest
_WIDE = Fraction(1, 10**4)  # a width that shows in the four decimals that are printed


class Undefined(Exception):
    """The value provably does not exist."""


class NegativeRoot(Undefined):
    """A root of a negative number, which alone an extreme may leave out."""


class Undecided(Exception):
    """The arithmetic cannot enclose the value, or cannot tell whether it exists."""


class Interval(NamedTuple):
    """The ends are Fractions. The exceptions are INFINITY and its negative, whose ends are floats."""

    low: Any
    high: Any

    @property
    def exact(self) -> bool:
        return self.low == self.high

    @property
    def infinite(self) -> bool:
        return isinstance(self.low, float)

    @property
    def middle(self) -> Any:
        return (self.low + self.high) / 2

    @property
    def wide(self) -> bool:
        """Whether its middle cannot stand for it, as when a floor or an NP-hard value is undecided."""
        return not self.infinite and self.high - self.low > _WIDE

    @property
    def vague(self) -> bool:
        """Whether it is wide even beside its size, which rounding alone cannot make it."""
        return self.wide and self.high - self.low > _WIDE * abs(self.middle)

    def holds_integer(self) -> bool:
        return not self.infinite and math.ceil(self.low) <= self.high


def point(value: int | Fraction) -> Interval:
    number = Fraction(value)
    return Interval(number, number)


def around(centre: float, radius: float) -> Interval:
    return Interval(Fraction(centre) - Fraction(radius), Fraction(centre) + Fraction(radius))


ZERO, ONE, INFINITY = point(0), point(1), Interval(math.inf, math.inf)
MAYBE = Interval(ZERO.low, ONE.low)  # a condition that is defined, but neither proved nor refuted
# The signs of left - right for which each comparison holds.
SIGNS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


def apply(name: str, *args: Interval) -> Interval:
    """An operator or function of the claim language."""
    if name not in _ORDER_ONLY and any(x.infinite for x in args):
        return _at_infinity(name, args)
    return _shorten(_OPERATIONS[name](*args))


def total(terms: Iterable[Interval]) -> Interval:
    return reduce(lambda x, y: apply("+", x, y), terms, ZERO)


def possible_signs(x: Interval, y: Interval) -> set[int]:
    """The signs that x - y can have."""
    can_be = {1: x.high > y.low, 0: x.low <= y.high and y.low <= x.high, -1: x.low < y.high}
    return {sign for sign, can in can_be.items() if can}


def _truth(comparison: str, x: Interval, y: Interval) -> Interval:
    possible, wanted = possible_signs(x, y), SIGNS[comparison]
    return ONE if possible <= wanted else MAYBE if possible & wanted else ZERO


def _shorten(x: Interval) -> Interval:
    if x.infinite:
        return x
    if max((abs(end.numerator) | end.denominator).bit_length() for end in x) < 1000:
        return x
    if max(-x.low, x.high) > _LARGEST:
        raise Undecided("a number is too large")
    if max(end.denominator.bit_length() for end in x) <= _EXACT_BITS:
        return x
    grid = 2 ** (_EXACT_BITS // 4)
    return Interval(Fraction(math.floor(x.low * grid), grid), Fraction(math.ceil(x.high * grid), grid))


def _hull(*ends: Any) -> Interval:
    return Interval(min(ends), max(ends))


def _multiply(x: Interval, y: Interval) -> Interval:
    if x.exact and y.exact:
        return point(x.low * y.low)
    return _hull(*(a * b for a in x for b in y))


def _divide(x: Interval, y: Interval) -> Interval:
    if y == ZERO:
        raise Undefined("a division by zero")
    if y.low <= 0 <= y.high:
        raise Undecided("a divisor cannot be told from zero")
    return _multiply(x, Interval(1 / y.high, 1 / y.low))


def _absolute(x: Interval) -> Interval:
    return _hull(*map(abs, x)) if x.low >= 0 or x.high <= 0 else Interval(ZERO.low, max(-x.low, x.high))


def _require_nonnegative(x: Interval) -> None:
    if x.high < 0:
        raise NegativeRoot("a negative number under a root")
    if x.low < 0:
        raise Undecided("a number under a root cannot be told from zero")


def _square_root(x: Interval) -> Interval:
    _require_nonnegative(x)

    def bound(end: Fraction, upper: bool) -> Fraction:
        square = end.numerator * end.denominator << 2 * _PRECISION
        root = math.isqrt(square)
        return Fraction(root + (upper and root * root < square), end.denominator << _PRECISION)

    return Interval(bound(x.low, False), bound(x.high, True))


def _enclose(function: Callable[[Any], Any], x: Fraction) -> Interval:
    """The function's value at x, by Arb's ball arithmetic, whose error bounds are proved."""
    with flint.ctx.workprec(_PRECISION):
        ball = function(flint.arb(flint.fmpq(x.numerator, x.denominator)))
        middle, radius = (int(top) * Fraction(2) ** int(power) for top, power in _parts(ball))
    return Interval(middle - radius, middle + radius)


def _parts(ball: Any) -> list[tuple[Any, Any]]:
    if not ball.is_finite():
        raise Undecided("a number is too large")
    return [ball.mid().man_exp(), ball.rad().man_exp()]


def _increasing(function: Callable[[Any], Any], x: Interval) -> Interval:
    return Interval(_enclose(function, x.low).low, _enclose(function, x.high).high)


def _wave(function: Callable[[Any], Any], x: Interval) -> Interval:
    """The sine or cosine, whose slope is at most 1."""
    (low, high), radius = _enclose(function, x.middle), (x.high - x.low) / 2
    return Interval(max(low - radius, -ONE.low), min(high + radius, ONE.low))


def _logarithm(x: Interval) -> Interval:
    if x.high <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    if x.low <= 0:
        raise Undecided("a number under a logarithm cannot be told from zero")
    return _increasing(flint.arb.log, x)


def _exponential(x: Interval) -> Interval:
    limit = Fraction(_EXACT_BITS)
    if x.high > limit:
        raise Undecided("a number is too large")
    value = _increasing(flint.arb.exp, Interval(*(max(end, -limit) for end in x)))
    return value if x.low >= -limit else Interval(ZERO.low, value.high)


def _remainder(x: Interval, y: Interval) -> Interval:
    return apply("-", x, _multiply(y, apply("floor", _divide(x, y))))


def _power(x: Interval, y: Interval) -> Interval:
    if y.exact and y.low.denominator == 1:
        return _integer_power(x, int(y.low))
    if x.low < 0 and y.holds_integer():
        raise Undecided("an exponent cannot be told from an integer")
    _require_nonnegative(x)
    if x.exact and x.low and y.exact and y.low.denominator <= 64:
        # A perfect power has an exact root. The guess need not be rigorous, since it is tested.
        ends = (x.low.numerator, x.low.denominator)
        roots = (_positive_power(point(end), point(Fraction(1, y.low.denominator))) for end in ends)
        guess = Fraction(*(round(root.middle) for root in roots))
        if guess**y.low.denominator == x.low:
            return _integer_power(point(guess), y.low.numerator)
    return _positive_power(x, y)


def _integer_power(x: Interval, exponent: int) -> Interval:
    if exponent < 0:
        return _integer_power(_divide(ONE, x), -exponent)
    if exponent % 2 == 0:
        x = _absolute(x)

    def raised(end: Fraction) -> Interval:
        if exponent * (abs(end.numerator) | end.denominator).bit_length() <= 2 * _EXACT_BITS:
            return point(end**exponent)
        size = _positive_power(point(abs(end)), point(exponent))
        return size if end >= 0 else apply("neg", size)

    return Interval(raised(x.low).low, raised(x.high).high)


def _positive_power(x: Interval, y: Interval) -> Interval:
    """x to the power y, where x >= 0."""
    if x.low == 0:
        if y.low <= 0:
            raise Undefined("a division by zero") if x.exact and y.high < 0 else Undecided("a power of zero")
        return x if x.exact else Interval(x.low, _positive_power(point(x.high), y).high)
    return _exponential(_multiply(_logarithm(x), y))


def _at_infinity(name: str, args: tuple[Interval, ...]) -> Interval:
    """The limit, where there is one, as the girth of a forest grows."""
    if name in ("floor", "ceil"):
        return args[0]
    if name == "exp":
        return INFINITY if args[0] == INFINITY else ZERO
    if name in ("sqrt", "log") and args[0] == INFINITY:
        return INFINITY
    if name not in _BINARY:
        raise Undefined(f"{name} of an infinite number")

    def stand_in(end: Any) -> float:
        # Beside infinity, a finite number matters only by where it lies among -1, 0 and 1.
        if isinstance(end, float) or end in (-1, 0, 1):
            return float(end)
        return (2.0 if abs(end) > 1 else 0.5) * (1 if end > 0 else -1)

    if name == "**" and args[0].low < 0:
        raise Undecided("a negative base beside an infinite number")
    try:
        values = [_BINARY[name](stand_in(a), stand_in(b)) for a in args[0] for b in args[1]]
    except ZeroDivisionError:
        values = [math.nan]
    if all(map(math.isnan, values)) and (name in "+-" or all(x.exact for x in args)):
        raise Undefined("a form such as infinity minus infinity")
    if any(value != values[0] for value in values):
        raise Undecided("a sign beside an infinite number is unknown")
    return Interval(values[0], values[0]) if math.isinf(values[0]) else point(int(values[0]))


_ORDER_ONLY = ("neg", "abs", "min", "max", *SIGNS)
_BINARY: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}
_OPERATIONS: dict[str, Callable[..., Interval]] = {
    "+": lambda x, y: Interval(x.low + y.low, x.high + y.high),
    "-": lambda x, y: Interval(x.low - y.high, x.high - y.low),
    "*": _multiply,
    "/": _divide,
    "%": _remainder,
    "**": _power,
    "neg": lambda x: Interval(-x.high, -x.low),
    "sqrt": _square_root,
    "abs": _absolute,
    "min": lambda *xs: Interval(min(x.low for x in xs), min(x.high for x in xs)),
    "max": lambda *xs: Interval(max(x.low for x in xs), max(x.high for x in xs)),
    "floor": lambda x: Interval(*(Fraction(math.floor(end)) for end in x)),
    "ceil": lambda x: Interval(*(Fraction(math.ceil(end)) for end in x)),
    "exp": _exponential,
    "log": _logarithm,
    "cos": lambda x: _wave(flint.arb.cos, x),
    "sin": lambda x: _wave(flint.arb.sin, x),
    "tan": lambda x: _divide(apply("sin", x), apply("cos", x)),
    "pi": lambda: _enclose(lambda _: flint.arb.pi(), ZERO.low),
    **{name: partial(_truth, name) for name in SIGNS},
    "and": lambda *xs: apply("min", ONE, *xs),
    "or": lambda *xs: apply("max", ZERO, *xs),
    "not": lambda x: apply("-", ONE, x),
}
