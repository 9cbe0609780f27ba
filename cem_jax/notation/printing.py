"""Writes an expression as text that parses back to it."""

from decimal import Decimal
from fractions import Fraction

from cem_jax.notation.records import Expression, Pattern
from cem_jax.notation.vocabulary import COMPARISONS

# From the loosest to the tightest.
_LEVELS = (("or",), ("and",), ("not",), COMPARISONS, ("+", "-"), ("*", "/", "%"), ("neg",), ("**",))
_PRECEDENCE = {name: level for level, names in enumerate(_LEVELS) for name in names}
_ATOM = len(_LEVELS)


def show(expression: Expression) -> str:
    return _show(expression, 0)


def _show(expression: Expression, least: int) -> str:
    """The text, in brackets if it binds less tightly than `least`."""
    if isinstance(expression, Pattern):
        return f"copies({expression.name})"
    if isinstance(expression, Fraction):
        text = str(expression)
        if expression.denominator > 9 and 10**12 % expression.denominator == 0:
            text = f"{Decimal(f'{expression * 10**12}e-12'):f}".rstrip("0")
        level = _PRECEDENCE["/"] if "/" in text else _PRECEDENCE["neg"] if expression < 0 else _ATOM
    else:
        name, args = expression.name, expression.args
        level = _PRECEDENCE.get(name, _ATOM)
        if name == "induced_copies":
            text = "induced_" + show(args[0])
        elif level == _ATOM:
            text = f"{name}({', '.join(map(show, args))})" if args else name.removeprefix("$")
        elif name in ("neg", "not"):
            text = ("-" if name == "neg" else "not ") + _show(args[0], level)
        elif name in ("and", "or", *COMPARISONS):
            text = f" {name} ".join(_show(argument, level + 1) for argument in args)
        elif name == "**":
            text = f"{_show(args[0], _ATOM)}**{_show(args[1], level)}"
        else:
            symbol = f" {name} " if name in "+-%" else name
            text = _show(args[0], level) + symbol + _show(args[1], level + 1)
    return f"({text})" if level < least else text
