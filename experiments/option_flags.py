"""Makes flags of the library's options."""

import dataclasses
import textwrap
from collections.abc import Iterable
from typing import Any

from absl import flags

from cem_jax.notation import vocabulary
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.settings import boolean

STATING = ("claim", "maximize", "minimize", "subject_to", "target", "connected")  # a claim or an objective


def define(record: type, names: Iterable[str]) -> list[flags.FlagHolder]:
    """Values stay text, since the options read that themselves."""
    fields = {field.name: field for field in dataclasses.fields(record)}
    holders: list[flags.FlagHolder] = []
    for field in map(fields.__getitem__, names):
        name, text = field.name, field.metadata["help"]
        default: Any = field.default
        if field.metadata["read"] is boolean:
            holders.append(flags.DEFINE_bool(name, default, text))
        elif name == "subject_to":
            holders.append(flags.DEFINE_multi_string(name, [], text))
        else:
            shown = ",".join(map(str, default)) if isinstance(default, tuple) else default
            holders.append(flags.DEFINE_string(name, None if shown is None else str(shown), text))
    return holders


def given(holders: Iterable[flags.FlagHolder]) -> dict[str, Any]:
    return {holder.name: holder.value for holder in holders if holder.present}


def vocabulary_help() -> str:
    names = [invariant.spelling for invariant in INVARIANTS.values() if invariant.scope != "vertex"]
    variables = [invariant.name for invariant in INVARIANTS.values() if invariant.scope == "vertex"]
    text = f"Invariants: {' '.join(names)}; and {' '.join(vocabulary.AGGREGATES)} of: {' '.join(variables)}"
    return textwrap.fill(text, 100, subsequent_indent="  ")
