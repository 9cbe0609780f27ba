"""Splits a formula into tokens, reading the symbols of printed mathematics as their plain spellings."""

import re
from typing import NamedTuple

from cem_jax import limits
from cem_jax.errors import InputError

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SPELLINGS = {
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("−–", "-"),
    **dict.fromkeys("×·⋅∗", "*"),
    **dict.fromkeys("÷∕", "/"),
    "≠": "!=",
    "=": "==",
    "^": "**",
    "π": "pi",
    "∧": "and",
    "∨": "or",
    "¬": "not",
}
KEYWORDS = ("and", "or", "not", "mod")
ARROWS = ("=>", "==>", "->", "<=>", "<->", "⇒", "⟹", "→", "⇔")  # read only to be refused clearly
_TOKEN = re.compile(
    r"""(?P<copies>(?:induced_)?copies\s*\([^()]*\))
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?)
      | (?P<name>[a-z_][a-z_0-9]*|π)
      | (?P<superscript>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)
      | (?P<symbol>\*\*|<[=-]>|==?>|->|[<>=!]=|\S)""",
    re.VERBOSE | re.IGNORECASE,
)


class Token(NamedTuple):
    kind: str  # copies, number, name, superscript, symbol or end
    text: str
    position: int


def mistake(text: str, position: int, cause: str) -> InputError:
    """An error that quotes the formula around the position."""
    start, stop = max(0, position - 30), position + 30
    excerpt = ("..." if start else "") + text[start:stop] + ("..." if stop < len(text) else "")
    return InputError(f"At position {position + 1} of {excerpt!r}: {cause}")


def tokenize(text: str) -> list[Token]:
    if len(text) > limits.CLAIM_LENGTH:
        raise InputError(f"The formula has {len(text)} characters; the limit is {limits.CLAIM_LENGTH}.")
    tokens = []
    for match in _TOKEN.finditer(text):
        spelling = _SPELLINGS.get(match[0], match[0])
        if match.lastgroup == "superscript":
            spelling = spelling.translate(_SUPERSCRIPTS)
        kind = "symbol" if match[0] in KEYWORDS else str(match.lastgroup)
        tokens.append(Token(kind, spelling, match.start()))
    return [*tokens, Token("end", "", len(text))]
