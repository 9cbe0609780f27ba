"""Writes an expression as text that parses back to it."""

from decimal import Decimal
from fractions import Fraction

from cem_jax.notation.records import Expression, Pattern

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "neg": 3, "**": 4}
_ATOM = 5


def show(expression: Expression) -> str:
    return _show(expression, 0)


def _show(expression: Expression, least: int) -> str:
    """In brackets if it binds less tightly than `least`."""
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
        if level == _ATOM:
            text = f"{name}({', '.join(map(show, args))})" if args else name
        elif name == "neg":
            text = "-" + _show(args[0], level)
        elif name == "**":
            text = f"{_show(args[0], _ATOM)}**{_show(args[1], level)}"
        else:
            symbol = f" {name} " if name in "+-" else name
            text = _show(args[0], level) + symbol + _show(args[1], level + 1)
    return f"({text})" if level < least else text
