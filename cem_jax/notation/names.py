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
    # A prefix makes another invariant, as in achromatic_number.
    prefixed = name.endswith(nearest) and name[0] != nearest[0]
    if slips <= sum(len(name) >= length for length in _SLIP_LENGTHS) and not prefixed:
        return f"Did you mean {nearest}?"
    return "docs/claims.md lists the names. To define one, see search(invariants={...}) in docs/library.md."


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
        if name in vocabulary.NAMES or name in KEYWORDS:
            raise InputError(f"{name} already has a meaning in formulas. Call yours, say, my_{name}.")
