"""Checks graphs that were found anywhere, with the checks that a search applies to its own."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np

from cem_jax import clock
from cem_jax.checks.colourings import check_colouring, order_that_holds
from cem_jax.checks.problems import check
from cem_jax.checks.verdict import Verdict
from cem_jax.errors import InputError
from cem_jax.files.reading import as_matrices
from cem_jax.notation.records import ColouringProblem, Pattern, Problem
from cem_jax.options import Invariants, ProblemOptions, Subject
from cem_jax.settings import Settings

Named = tuple[np.ndarray, Sequence[object]]  # a matrix, and its vertices' names if it has any
OUT_OF_TIME = Verdict(None, None, "undecided: the time limit ended the check")


def verify(
    graphs: Any,
    *,
    avoid: str | Iterable[Any] | None = None,
    conj: int | str | None = None,
    claim: Subject = None,
    maximize: Subject = None,
    minimize: Subject = None,
    subject_to: str | Iterable[str] = (),
    target: str | float | None = None,
    connected: bool | None = None,
    space: str = "auto",
    sides: str | Sequence[int] | None = None,
    directed: bool = False,
    invariants: Invariants = None,
    time_limit: float | None = None,
) -> list[Verdict]:
    """One verdict for each graph. `graphs` is a path, a matrix, a networkx graph, or a list of those.

    Give one of `avoid` (the graph that each colour avoids, in any order), `conj` (the number of a Laplacian
    bound), `claim`, `maximize` and `minimize`. `invariants` gives names to your own functions. A graph
    whose check takes over `time_limit` seconds is left undecided, and does not count as found.

    >>> verify(nx.cycle_graph(5), avoid="K3,K3")[0].statement
    'R(K3,K3) >= 6'
    """
    stated = {name: value for name, value in locals().items() if name not in ("graphs", "time_limit")}
    problem, seconds = one_problem(**stated), allowed_seconds(time_limit)
    return [judge(problem, *graph, seconds) for graph in named_graphs(graphs, problem)]


def one_problem(directed: bool, **stated: Any) -> Problem:
    if directed and stated["space"] not in ("auto", "digraphs"):
        raise InputError(f"--directed does not go with --space={stated['space']}.")
    if directed:
        stated["space"] = "digraphs"
    problem, *others = ProblemOptions(**stated).problems()
    if others:
        raise InputError("A graph is verified against one bound at a time, as in --conj=41.")
    return problem


def allowed_seconds(time_limit: Any) -> float:
    return Settings(time_limit=time_limit).time_limit or math.inf


def named_graphs(graphs: Any, problem: Problem) -> Iterator[Named]:
    several = isinstance(graphs, Iterator) or (
        isinstance(graphs, list | tuple) and any(isinstance(graph, nx.Graph) for graph in graphs)
    )
    for graph in (list(graphs) or [[]]) if several else [graphs]:
        if isinstance(problem, ColouringProblem):
            matrices = as_matrices(graph)
        else:
            matrices = as_matrices(graph, problem.graphs.directed, plain=True)
        names = list(graph) if isinstance(graph, nx.Graph) else ()
        yield from ((matrix, names) for matrix in matrices)


def judge(
    problem: Problem, matrix: np.ndarray, names: Sequence[object], seconds: float = math.inf
) -> Verdict:
    """With no limit of its own, it obeys the clock of any search that it is called from."""
    if seconds < math.inf:
        with clock.running(seconds), contextlib.suppress(clock.Expired):
            return judge(problem, matrix, names)
        return OUT_OF_TIME
    if isinstance(problem, ColouringProblem):
        return _in_any_order(matrix, problem.patterns, names)
    return check(problem, matrix)


def _in_any_order(matrix: np.ndarray, patterns: tuple[Pattern, ...], names: Sequence[object]) -> Verdict:
    verdict = check_colouring(matrix, patterns, names)
    if not verdict.found and matrix.max() < len(patterns) and len(set(patterns)) > 1:
        order = order_that_holds(matrix, patterns)
        if order is None:
            return replace(verdict, statement=f"{verdict.statement}; no other order of the colours holds")
        verdict = check_colouring(matrix, order)
        held = ", ".join(f"colour {colour} has no {pattern.name}" for colour, pattern in enumerate(order))
        verdict = replace(verdict, statement=f"{verdict.statement} (colours in another order: {held})")
    return verdict
