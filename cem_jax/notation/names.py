"""Names that the vocabulary lacks: misspellings, and the user's own invariants."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from cem_jax.errors import InputError
from cem_jax.notation import vocabulary
from cem_jax.notation.tokens import KEYWORDS

# The lengths from which a name may have one slip, and two. Short names lie too close to each other.
_SLIP_LENGTHS = (4, 12)


def unknown_name_hint(name: str, defined: Iterable[str]) -> str:
    """Another invariant is never offered, since the user might take it for theirs."""
    slips, nearest = min(
        (_slips(name.lower(), known.lower()), known) for known in (*vocabulary.NAMES, *defined)
    )
    if slips <= sum(len(name) >= length for length in _SLIP_LENGTHS) and not _is_variant(name, nearest):
        return f"Did you mean {nearest}?"
    return "docs/claims.md lists the names. To define one, see search(invariants={...}) in docs/library.md."


def _is_variant(typed: str, known: str) -> bool:
    """An added number, word, prefix or suffix makes another name: log2, is_cochordal, sinh."""
    words, stems = _words(typed), _words(known)
    extended = (word != stem and stem in word for word, stem in zip(words, stems))
    return (
        re.findall("[0-9]", typed) != re.findall("[0-9]", known) or len(words) > len(stems) or any(extended)
    )


def _words(name: str) -> list[str]:
    """The name's words, less plurals and doubled letters, which are mere slips."""
    return [word.removesuffix("s") for word in re.sub(r"(.)\1+", r"\1", name.lower()).split("_")]


def _slips(typed: str, known: str) -> int:
    """About how many letters are wrong, missing, extra or out of place."""
    shared = sum(block.size for block in SequenceMatcher(None, typed, known).get_matching_blocks())
    return max(len(typed), len(known)) - shared


def check_own_names(names: Iterable[str]) -> None:
    for name in names:
        if not isinstance(name, str) or not re.fullmatch("[A-Za-z_][A-Za-z_0-9]*", name):
            raise InputError(
                f"{name!r:.40} cannot name an invariant: use a to z and _, and digits after the first."
            )
        if name in (*vocabulary.NAMES, *KEYWORDS, "neg"):  # the last is the syntax tree's name for -x
            raise InputError(f"{name} already has a meaning in formulas. Call yours, say, my_{name}.")
