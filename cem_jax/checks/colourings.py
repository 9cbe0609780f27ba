"""The exact check of a Ramsey colouring."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from cem_jax.checks.matrices import matrix_fault
from cem_jax.checks.subgraphs import Copy, Impatient, find_copy, find_hard_copy, glance
from cem_jax.checks.verdict import Verdict
from cem_jax.notation.ramsey_records import compare
from cem_jax.notation.records import Pattern

_LISTED_DEGREES = 10  # of more, only the range is given


def check_colouring(matrix: np.ndarray, patterns: Sequence[Pattern], names: Sequence[object] = ()) -> Verdict:
    """Whether colour i of the matrix [n, n] avoids the i-th pattern. The vertices may have `names`."""
    matrix = np.asarray(matrix)
    if fault := matrix_fault(matrix, len(patterns)):
        return Verdict(None, None, f"not a colouring with {len(patterns)} colours: {fault}")
    n = len(matrix)
    graphs = [(matrix == colour) & ~np.eye(n, dtype=bool) for colour in range(len(patterns))]
    if forbidden := _forbidden_copy(graphs, patterns):
        colour, copy = forbidden
        vertices = ", ".join(str(names[vertex] if names else vertex) for vertex in copy)
        counted = "colours" if names else "all"
        cause = f"colour {colour} has a {patterns[colour].name} on vertices {vertices}"
        return Verdict(None, None, f"{cause} ({counted} counted from 0)")
    figures = {"vertices": str(n)}
    for colour, (pattern, graph) in enumerate(zip(patterns, graphs)):
        degrees = sorted(Counter(graph.sum(axis=1).tolist()).items())
        spectrum = ", ".join(f"{degree} (x{count})" for degree, count in degrees)
        spectrum = spectrum if len(degrees) <= _LISTED_DEGREES else f"{degrees[0][0]} to {degrees[-1][0]}"
        figures[f"colour {colour}"] = f"no {pattern.name}; {graph.sum() // 2} edges; degrees {spectrum}"
    if comparison := compare(patterns, n):
        figures["comparison"] = comparison
    return Verdict("exact", 0, f"R({','.join(pattern.name for pattern in patterns)}) >= {n + 1}", figures)


def order_that_holds(matrix: np.ndarray, patterns: tuple[Pattern, ...]) -> tuple[Pattern, ...] | None:
    """Matches colours to patterns. The caches keep this from costing one check for each permutation."""
    places = _smallest_first(patterns)

    @cache
    def avoids(colour: int, pattern: Pattern) -> bool:
        return find_copy(matrix == colour, pattern) is None

    @cache
    def assign(colours: frozenset[int]) -> dict[int, Pattern] | None:
        if not colours:
            return {}
        place = places[-len(colours)]
        for colour in sorted(colours, key=lambda colour: (colour != place, colour)):  # the given order first
            if avoids(colour, patterns[place]) and (rest := assign(colours - {colour})) is not None:
                return rest | {colour: patterns[place]}
        return None

    held = assign(frozenset(places))
    return None if held is None else tuple(held[colour] for colour in sorted(held))


def _smallest_first(patterns: Sequence[Pattern]) -> list[int]:
    """Small patterns are the quickest to settle, and one copy ends a check."""
    return sorted(range(len(patterns)), key=lambda colour: patterns[colour].order)


def _forbidden_copy(graphs: list[np.ndarray], patterns: Sequence[Pattern]) -> tuple[int, Copy] | None:
    """A glance at every colour comes first, so that a plain fault never waits for another colour's proof."""
    unsettled = []
    for colour in _smallest_first(patterns):
        try:
            if copy := glance(graphs[colour], patterns[colour]):
                return colour, copy
        except Impatient:
            unsettled.append(colour)
    for colour in unsettled:
        if copy := find_hard_copy(graphs[colour], patterns[colour]):
            return colour, copy
    return None
