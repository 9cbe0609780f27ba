"""What the result of a claim that survived says of each order."""

import contextlib
import itertools
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cem_jax import clock
from cem_jax.checks.isomorphism import fingerprint
from cem_jax.checks.rulings import decide, has_equality
from cem_jax.checks.verdict import Verdict
from cem_jax.coverage import OrderReport
from cem_jax.engine.plan import ANY_SCORE, Plan
from cem_jax.engine.survey import Survey
from cem_jax.notation.graph6 import to_graph6
from cem_jax.notation.records import GraphProblem
from cem_jax.spaces.quotients import QuotientSpace
from cem_jax.spaces.space import Space

_CHECKS, _CHECKED_ORDER = 16, 32  # the smallest graphs that seem to meet the claim with equality are checked
_LISTED_ORDER = 64  # beyond which only the margin shows equality


def order_of(space: Space, word: np.ndarray) -> int:
    """Without building the graph, which from a quotient may be large."""
    return int(space.quotient(word)[1].sum()) if isinstance(space, QuotientSpace) else space.order


def order_reports(problem: GraphProblem, survey: Survey, plan: Plan) -> tuple[OrderReport, ...]:
    reports, checks = [], 0
    lists_equality = has_equality(problem) and not problem.graphs.directed
    with clock.running(0):  # so the checks are dropped once they outlast the clock's short grace
        for n, seen in sorted(survey.sightings.items()):
            if n not in plan.orders:
                continue
            graphs = seen.tight_graphs() if lists_equality and n <= _LISTED_ORDER else ()
            equal, seem_equal = list[str](), list[str]()
            for matrix in _distinct(itertools.islice(graphs, None if checks < _CHECKS else 1), n):
                checks += n <= _CHECKED_ORDER
                kind = _ruling(problem, matrix) if checks <= _CHECKS else "undecided"
                if kind in ("equal", "undecided"):
                    (equal if kind == "equal" else seem_equal).append(to_graph6(matrix))
            score = float(plan.scale.value(seen.score)) + 0.0 if seen.score > ANY_SCORE else None
            reports.append(OrderReport(n, tuple(seen.spaces), score, equal or (), seem_equal or ()))
    return tuple(reports)


def _distinct(graphs: Iterable[np.ndarray], n: int) -> Iterable[np.ndarray]:
    return {fingerprint(matrix): matrix for matrix in graphs if len(matrix) == n}.values()


def _ruling(problem: GraphProblem, matrix: np.ndarray) -> str:
    """The kind of the exact ruling, if the graph is small and there is time."""
    with contextlib.suppress(clock.Expired):
        if len(matrix) <= _CHECKED_ORDER:
            return decide(problem, matrix).kind
    return "undecided"


def settled(problem: GraphProblem, matrix: np.ndarray, verdict: Verdict) -> Verdict:
    """The best graph often has equal irrational sides, which the check alone leaves undecided."""
    if verdict.score == 0 and "undecided" in verdict.statement:
        with clock.running(0):
            if _ruling(problem, matrix) == "equal":
                return replace(verdict, statement="the claim holds with equality")
    return verdict
