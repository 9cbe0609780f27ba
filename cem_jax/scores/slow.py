"""A score that is paid for graph by graph: the user's Python, or NP-hard invariants at a large order."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cem_jax.invariants import calls, own
from cem_jax.invariants.arcs import HostEvaluator
from cem_jax.invariants.host import HostGraphs
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import expand
from cem_jax.notation.records import Comparison, GraphProblem
from cem_jax.rows import from_bits
from cem_jax.scores.formulas import FormulaScore, limits_of
from cem_jax.scores.functions import PythonScore
from cem_jax.scores.score import Score, Scores, SlowScore


@dataclass(frozen=True)
class _Paid(SlowScore):
    limits: FormulaScore  # the class, and the constraints that cost little
    callers: list[calls.Caller]
    pay: Callable[[HostGraphs], Scores]

    @np.errstate(all="ignore")
    def violation(self, graphs: np.ndarray, orders: np.ndarray) -> np.ndarray:
        return self.limits.violation(HostEvaluator(self._on_host(graphs, orders)))

    def keys(self, graphs: np.ndarray, orders: np.ndarray) -> list[bytes]:
        return calls.keys(graphs, orders, any(caller.labelled for caller in self.callers))

    @np.errstate(all="ignore")
    def __call__(self, graphs: np.ndarray, orders: np.ndarray) -> tuple[np.ndarray, float]:
        scores = self.pay(batch := self._on_host(graphs, orders))
        return scores.finite().walled(), batch.work.mean() + 1e9 * sum(own.wait for own in self.callers)

    def _on_host(self, graphs: np.ndarray, orders: np.ndarray) -> HostGraphs:
        directed = self.limits.problem.graphs.directed
        return HostGraphs(from_bits(graphs), orders, lenient=self.limits.lenient, directed=directed)


def slow_score(score: Score) -> _Paid | None:
    """None for a score that names neither a function in Python nor an NP-hard invariant."""
    if isinstance(score, PythonScore):
        callers = [score.caller, *_callers(score.problem)]
        return _Paid(_cheap_limits(score.problem, lenient=True), callers, score.of_graphs)
    if not isinstance(score, FormulaScore):
        return None
    callers = _callers(score.problem)
    if not callers and not any(invariant.budgeted for invariant in score.invariants):
        return None

    def work_out(batch: HostGraphs) -> Scores:
        value = HostEvaluator(batch)
        return Scores(score.conclusion(value), score.violation(value))

    return _Paid(_cheap_limits(score.problem, score.lenient), callers, work_out)


def _cheap_limits(problem: GraphProblem, lenient: bool) -> FormulaScore:
    def cheap(limit: Comparison) -> bool:
        invariants = vocabulary.invariants_in(*map(expand, (limit.left, limit.right)))
        return not vocabulary.own_in(limit) and not any(invariant.budgeted for invariant in invariants)

    kept = tuple(filter(cheap, problem.constraints))
    return limits_of(replace(problem, constraints=kept), lenient)


def _callers(problem: GraphProblem) -> list[calls.Caller]:
    named = vocabulary.own_in(problem.subject, *problem.constraints)
    return [own.caller(part.function, problem.graphs.directed) for part in named]
