"""The best bounds on Ramsey numbers known to us.

ramsey_records.csv was compiled by a model in January 2027 from abstracts, public witness files and pages that
quote revision 18 of Radziszowski's survey "Small Ramsey Numbers", not from the survey itself. Their source is
`second-hand`, or `DS1.18` with the survey's key for the original work. V3R1T4S is
github.com/elder-plinius/V3R1T4S. Nothing after November 2026 was seen. Some lower bounds are unrefereed and
some merely follow by monotonicity, so to pass one is not to set a record.
"""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import networkx as nx

from cem_jax.notation.patterns import parse_pattern
from cem_jax.notation.records import Pattern


@dataclass(frozen=True)
class Record:
    """lower <= R(graphs) <= upper, so a colouring of lower - 1 vertices exists.

    `status` is `exact`, `likely exact` or `open`. `tier` is `core` where the graphs are cheap to count and
    `lower` is at most 41, and `benchmark` for the classical records that the search is measured on. Other
    rows are `stretch` if they are small, else `large`.
    """

    graphs: tuple[str, ...]
    lower: int
    upper: int | None
    status: str
    tier: str
    source: str


@cache
def records() -> tuple[Record, ...]:
    """Every row of the table."""
    lines = (files("cem_jax.notation") / "ramsey_records.csv").read_text(encoding="utf-8").splitlines()
    return tuple(
        Record(tuple(graphs.split()), int(lower), int(upper) if upper else None, status, tier, source)
        for graphs, lower, upper, status, tier, source in csv.reader(lines[1:])
    )


def known_bounds(patterns: Sequence[Pattern]) -> Record | None:
    """The row for these graphs, in any order and under any of their names."""
    return _by_key().get(_key(patterns))


def compare(patterns: Sequence[Pattern], n: int) -> str | None:
    """A sentence on how a colouring of n vertices compares with the table; None if it has no such row."""
    record = known_bounds(patterns)
    if record is None:
        return None
    number = f"R({','.join(pattern.name for pattern in patterns)})"
    source = f"(source: {record.source})"
    if record.upper is not None and n >= record.upper:
        return (
            f"This contradicts the listed upper bound {number} <= {record.upper} {source}. "
            "Confirm the colouring with another program before relying on either."
        )
    gap = n + 1 - record.lower
    verb = "matches" if gap == 0 else f"is {abs(gap)} {'above' if gap > 0 else 'below'}"
    relation = "=" if record.lower == record.upper else ">="
    return f"This {verb} the best bound known to us, {number} {relation} {record.lower} {source}."


_named = cache(parse_pattern)


@cache
def _by_key() -> dict[tuple[str, ...], Record]:
    return {_key(map(_named, record.graphs)): record for record in reversed(records())}


def _key(patterns: Iterable[Pattern]) -> tuple[str, ...]:
    return tuple(sorted(map(_listed_name, patterns)))


@cache
def _listed_name(pattern: Pattern) -> str:
    """The first name in the table of a graph isomorphic to this one, else its own."""
    alike = _by_size().get((pattern.order, len(pattern.edges)), ())
    return next((listed.name for listed in alike if _isomorphic(listed, pattern)), pattern.name)


@cache
def _by_size() -> dict[tuple[int, int], list[Pattern]]:
    """The table's graphs, by their numbers of vertices and edges."""
    sized = defaultdict(list)
    for pattern in map(_named, dict.fromkeys(name for record in records() for name in record.graphs)):
        sized[pattern.order, len(pattern.edges)].append(pattern)
    return sized


def _isomorphic(one: Pattern, other: Pattern) -> bool:
    if one.edges == other.edges:
        return True
    if _degrees(one) != _degrees(other):
        return False
    return nx.is_isomorphic(nx.Graph(one.edges), nx.Graph(other.edges))


def _degrees(pattern: Pattern) -> list[int]:
    return sorted(sum(vertex in edge for edge in pattern.edges) for vertex in range(pattern.order))
