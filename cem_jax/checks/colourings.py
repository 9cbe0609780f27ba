"""The exact check of a Ramsey colouring."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from cem_jax.checks.matrices import matrix_fault
from cem_jax.checks.subgraphs import find_copy
from cem_jax.checks.verdict import Verdict
from cem_jax.notation.ramsey_records import compare
from cem_jax.notation.records import Pattern


def check_colouring(matrix: np.ndarray, patterns: Sequence[Pattern], names: Sequence[object] = ()) -> Verdict:
    """Whether colour i of the matrix [n, n] avoids the i-th pattern. The vertices may have `names`."""
    matrix = np.asarray(matrix)
    if fault := matrix_fault(matrix, len(patterns)):
        return Verdict(None, None, f"not a colouring with {len(patterns)} colours: {fault}")
    n = len(matrix)
    graphs = [(matrix == colour) & ~np.eye(n, dtype=bool) for colour in range(len(patterns))]
    # Small patterns first: they are the quickest to settle, and one copy ends the check.
    for colour, pattern in sorted(enumerate(patterns), key=lambda item: item[1].order):
        if (copy := find_copy(graphs[colour], pattern)) is not None:
            vertices = ", ".join(str(names[vertex] if names else vertex) for vertex in copy)
            counted = "colours" if names else "all"
            cause = f"colour {colour} has a {pattern.name} on vertices {vertices} ({counted} counted from 0)"
            return Verdict(None, None, cause)
    figures = {"vertices": str(n)}
    for colour, (pattern, graph) in enumerate(zip(patterns, graphs)):
        degrees = sorted(Counter(graph.sum(axis=1).tolist()).items())
        spectrum = ", ".join(f"{degree} (x{count})" for degree, count in degrees)
        figures[f"colour {colour}"] = f"no {pattern.name}; {graph.sum() // 2} edges; degrees {spectrum}"
    if comparison := compare(patterns, n):
        figures["comparison"] = comparison
    return Verdict("exact", 0, f"R({','.join(pattern.name for pattern in patterns)}) >= {n + 1}", figures)


def order_that_holds(matrix: np.ndarray, patterns: tuple[Pattern, ...]) -> tuple[Pattern, ...] | None:
    """Matches colours to patterns. The caches keep this from costing one check for each permutation."""

    @cache
    def avoids(colour: int, pattern: Pattern) -> bool:
        return find_copy(matrix == colour, pattern) is None

    @cache
    def assign(left: tuple[Pattern, ...]) -> tuple[Pattern, ...] | None:
        for index, pattern in enumerate(left):
            if avoids(len(patterns) - len(left), pattern):
                rest = assign(left[:index] + left[index + 1 :])
                if rest is not None:
                    return (pattern, *rest)
        return None if left else ()

    return assign(patterns)
