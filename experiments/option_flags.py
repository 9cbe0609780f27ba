"""Makes flags of the library's options."""

import dataclasses
import textwrap
from collections.abc import Iterable
from typing import Any

from absl import flags

from cem_jax.notation import vocabulary
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.settings import boolean
from experiments.command import HELP_WIDTH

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
    def names(scope: str) -> str:
        return " ".join(invariant.spelling for invariant in INVARIANTS.values() if invariant.scope == scope)

    paragraphs = (
        f"Invariants: {names('graph')} {names('predicate')}",
        f"At a vertex, inside {' '.join(vocabulary.BINDERS)}: {names('vertex')}",
        "Sets, graphs: where(d>2) neighbours(S) outer_neighbours(S) count(S) mean_over(S,d) "
        "induced(S,f) complement(f) square(f)",
        f"Operators: + - * / % ** |x| {' '.join(vocabulary.COMPARISONS)} and or not "
        "for_all(k,a,b,c) " + " ".join((*vocabulary.FUNCTIONS, *vocabulary.EXTREMES)),
    )
    return "\n".join(textwrap.fill(text, HELP_WIDTH, subsequent_indent="  ") for text in paragraphs)
