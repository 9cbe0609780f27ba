"""Checks graphs that were found anywhere, with the checks that a search applies to its own."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cem_jax.checks.claims import check_question
from cem_jax.checks.colourings import check_colouring, order_that_holds
from cem_jax.checks.verdict import Verdict
from cem_jax.errors import InputError
from cem_jax.files.reading import as_matrices
from cem_jax.notation.bounds import bounds, parse_bounds
from cem_jax.notation.claims import parse_question
from cem_jax.notation.patterns import parse_patterns
from cem_jax.notation.records import Pattern


def verify(
    graphs: Any,
    *,
    avoid: str | Sequence[str] | None = None,
    conj: int | str | None = None,
    claim: str | None = None,
    maximize: str | None = None,
    minimize: str | None = None,
    subject_to: str | Iterable[str] = (),
    target: str | float | None = None,
    connected: bool | None = None,
    directed: bool = False,
) -> list[Verdict]:
    """One verdict for each graph. `graphs` is a path, a matrix, a networkx graph, or a list of those.

    Give one of `avoid` (the graph that each colour avoids, in any order), `conj` (the number of a Laplacian
    bound), `claim`, `maximize` and `minimize`.

    >>> import networkx as nx
    >>> verify(nx.cycle_graph(5), avoid="K3,K3")[0].statement
    'R(K3,K3) >= 6'
    """
    if sum(goal is not None for goal in (avoid, conj, claim, maximize, minimize)) != 1:
        raise InputError("Give exactly one of --graphs (avoid), --conj, --claim, --maximize and --minimize.")
    # These options would change the statement that the user means to publish.
    if avoid is not None and (subject_to or target is not None or connected or directed):
        raise InputError("--subject_to, --target, --connected and --directed do not apply to a colouring.")
    if conj is not None and (connected is False or directed):
        raise InputError(
            "The Laplacian bounds are about connected, undirected graphs; use --claim for others."
        )

    if avoid is not None:
        patterns = parse_patterns(avoid if isinstance(avoid, str) else ",".join(avoid))
        if len(patterns) < 2:
            raise InputError("Name one graph for each colour, at least two, as in --graphs=B4,B5.")
        return [_verify_colouring(matrix, patterns) for matrix in as_matrices(graphs)]
    question = parse_question(
        claim=claim if conj is None else _claim_of(conj),
        maximize=maximize,
        minimize=minimize,
        subject_to=subject_to,
        target=target,
        connected=connected,
        directed=directed,
    )
    return [check_question(matrix, question) for matrix in as_matrices(graphs, directed, plain=True)]


def _claim_of(conj: int | str) -> str:
    numbers = parse_bounds(str(conj))
    if len(numbers) != 1:
        raise InputError("A graph is verified against one bound at a time, as in --conj=41.")
    return bounds()[numbers[0]].claim


def _verify_colouring(matrix: np.ndarray, patterns: tuple[Pattern, ...]) -> Verdict:
    verdict = check_colouring(matrix, patterns)
    if not verdict.found and matrix.max() < len(patterns) and len(set(patterns)) > 1:
        order = order_that_holds(matrix, patterns)
        if order is None:
            return replace(verdict, statement=f"{verdict.statement}; no other order of the colours holds")
        verdict = check_colouring(matrix, order)
        held = ", ".join(f"colour {colour} has no {pattern.name}" for colour, pattern in enumerate(order))
        verdict = replace(verdict, statement=f"{verdict.statement} (colours in another order: {held})")
    return verdict
