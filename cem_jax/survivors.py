"""What the result of a claim that survived says of each order."""

import contextlib
import itertools
from dataclasses import replace

import numpy as np

from cem_jax import clock
from cem_jax.checks.isomorphism import fingerprint
from cem_jax.checks.rulings import decide, has_equality
from cem_jax.checks.verdict import Verdict
from cem_jax.coverage import OrderReport
from cem_jax.engine.plan import ANY_SCORE
from cem_jax.engine.search import Search
from cem_jax.notation.graph6 import to_graph6
from cem_jax.notation.records import GraphProblem
from cem_jax.spaces.quotients import QuotientSpace
from cem_jax.spaces.space import Decoder

_CHECKS, _CHECKED_ORDER = 16, 32  # the smallest graphs that seem to meet the claim with equality are checked
_LISTED_ORDER = 64  # beyond which only the margin shows equality


def order_of(space: Decoder, word: np.ndarray) -> int:
    """Without building the graph, which from a quotient may be large."""
    return int(space.quotient(word)[1].sum()) if isinstance(space, QuotientSpace) else space.order


def order_reports(problem: GraphProblem, search: Search) -> list[OrderReport]:
    """The checks are dropped if they outlast the short grace of a clock."""
    assert search.survey
    reports, checks = [], 0
    with clock.running(0):
        for n, seen in sorted(search.survey.sightings.items()):
            if n not in search.plan.orders:
                continue
            listed = has_equality(problem) and not problem.graphs.directed and n <= _LISTED_ORDER
            graphs = itertools.islice(seen.tight_graphs(), (None if checks < _CHECKS else 1) if listed else 0)
            equal, seem_equal = list[str](), list[str]()
            for matrix in {fingerprint(matrix): matrix for matrix in graphs if len(matrix) == n}.values():
                kind = "undecided"
                if n <= _CHECKED_ORDER and (checks := checks + 1) <= _CHECKS:
                    with contextlib.suppress(clock.Expired):
                        kind = decide(problem, matrix).kind
                if kind in ("equal", "undecided"):
                    (equal if kind == "equal" else seem_equal).append(to_graph6(matrix))
            score = float(search.plan.scale.value(seen.score)) + 0.0 if seen.score > ANY_SCORE else None
            reports.append(OrderReport(n, tuple(seen.spaces), score, equal or (), seem_equal or ()))
    return reports


def settled(problem: GraphProblem, matrix: np.ndarray, verdict: Verdict) -> Verdict:
    """The best graph often has equal irrational sides, which the check alone leaves undecided."""
    if verdict.score == 0 and "undecided" in verdict.statement and len(matrix) <= _CHECKED_ORDER:
        with clock.running(0), contextlib.suppress(clock.Expired):
            if decide(problem, matrix).kind == "equal":
                return replace(verdict, statement="the claim holds with equality")
    return verdict
