"""Writes intervals as decimals."""

import math
from decimal import Decimal
from fractions import Fraction

from cem_jax.checks.intervals import Interval


def places_to_separate(x: Interval, y: Interval) -> int:
    """Four decimal places, or as many more as show that the two differ."""
    gap = 1 if x.infinite or y.infinite else max(x.low - y.high, y.low - x.high)
    return next((places for places in range(4, 60) if gap <= 0 or gap * 10**places >= 2), 60)


def rounded(x: Interval, places: int = 4) -> str:
    """One decimal if it is proved to so many places, and otherwise the bounds."""
    if x.infinite or (x.exact and x.low.denominator == 1):
        return _in_full(x)
    if (x.high - x.low) * 10**places > 1:
        return enclosure(x, places)
    return _decimal(round(x.middle * 10**places), places)


def enclosure(x: Interval, places: int = 12) -> str:
    """A short fraction exactly; otherwise bounds, rounded outward."""
    if x.infinite or (x.exact and Fraction(x.low).denominator < 10**places):
        return _in_full(x)
    if x.low.denominator == x.high.denominator == 1:
        return f"[{x.low}, {x.high}]"
    low, high = math.floor(x.low * 10**places), math.ceil(x.high * 10**places)
    return f"[{_decimal(low, places)}, {_decimal(high, places)}]"


def _in_full(x: Interval) -> str:
    """`str` refuses a whole number of over 4,300 digits, and `Decimal` does not."""
    return str(x.low if x.infinite or x.low.denominator > 1 else Decimal(int(x.low)))


def _decimal(units: int, places: int) -> str:
    return f"{Decimal(f'{units}e-{places}'):f}"
