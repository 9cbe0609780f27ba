"""Decides whether a graph refutes a claim or reaches a target. Whatever is not proved is no witness."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cem_jax.checks import decimals
from cem_jax.checks.classes import class_fault, is_connected
from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.intervals import ZERO, Interval, Undecided, Undefined
from cem_jax.checks.invariants import Graph
from cem_jax.checks.verdict import Verdict
from cem_jax.notation.printing import show
from cem_jax.notation.records import Comparison, Expression, GraphProblem

# The signs of left - right for which each comparison holds.
_SIGNS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class _Outcome(NamedTuple):
    holds: bool | None  # None if neither it nor its negation is proved
    margin: float | None  # by which the comparison fails
    statement: str


def check_formula(matrix: np.ndarray, problem: GraphProblem, formula: Comparison | Expression) -> Verdict:
    """A witness lies in the class, meets the constraints, and refutes the claim or reaches the target."""
    graphs = problem.graphs
    evaluate = Evaluation(Graph(matrix, graphs.directed))
    if isinstance(formula, Comparison):
        verdict = _check_claim(evaluate, formula)
    else:
        verdict = _check_objective(evaluate, formula, problem)
    if obstacle := class_fault(matrix, graphs) or _broken_constraint(evaluate, problem):
        verdict = Verdict(None, verdict.score, obstacle)
    if verdict.found:
        apart = problem.role == "claim" and not graphs.connected and not is_connected(matrix, graphs.directed)
        remarks = {
            ", in a tree": graphs.kind == "trees",
            ", in a bipartite graph": graphs.kind == "bipartite",
            ", in a digraph": graphs.directed,
            " (not connected)": apart,
            " (terms with a negative number under a root are left out)": evaluate.left_out,
        }
        verdict = replace(verdict, statement=verdict.statement + "".join(filter(remarks.get, remarks)))
    figures = {show(part): decimals.enclosure(value) for part, value in evaluate.known.items()}
    return replace(verdict, figures={"n": str(len(matrix)), "among": str(graphs), **figures})


def _broken_constraint(evaluate: Evaluation, problem: GraphProblem) -> str | None:
    for constraint in problem.constraints:
        outcome = _compare(evaluate, constraint)
        if not outcome.holds:
            verb = "is not proved" if outcome.holds is None else "fails"
            return f"the constraint {constraint.text} {verb}: {outcome.statement}"
    return None


def _check_claim(evaluate: Evaluation, claim: Comparison) -> Verdict:
    holds, margin, statement = _compare(evaluate, claim)
    # Whoever states a claim about the girth has graphs with a cycle in mind.
    if infinite := [part for part, value in evaluate.known.items() if value.infinite]:
        return Verdict(None, None, f"the claim is not refuted: undefined ({show(infinite[0])} is infinite)")
    if holds is False:
        return Verdict("exact", margin, statement)
    return Verdict(None, margin, f"the claim {'holds' if holds else 'is not refuted'}: {statement}")


def _check_objective(evaluate: Evaluation, objective: Expression, problem: GraphProblem) -> Verdict:
    try:
        (value,) = _values(evaluate, objective)
    except (Undefined, Undecided) as error:
        return Verdict(None, None, f"the objective is {_reason(error)}")
    if math.isinf(value.middle):
        return Verdict(None, float(value.middle), "the objective is infinite")
    if problem.target is None:
        shown = decimals.rounded(value, decimals.places_to_separate(value, ZERO))
        return Verdict("exact", float(value.middle), f"{show(objective)} = {shown}")
    reached = Comparison(objective, ">=" if problem.sign > 0 else "<=", problem.target)
    holds, _, statement = _compare(evaluate, reached)
    if holds:
        return Verdict("exact", float(value.middle), statement)
    return Verdict(None, float(value.middle), f"the target is not reached: {statement}")


def _values(evaluate: Evaluation, *expressions: Expression) -> list[Interval]:
    if not evaluate.graph.sharp:
        try:
            return list(map(evaluate, expressions))
        except Undecided:
            evaluate.sharpen()
    return list(map(evaluate, expressions))


def _reason(error: Exception) -> str:
    return f"{'undefined' if isinstance(error, Undefined) else 'undecided'} ({error})"


def _compare(evaluate: Evaluation, comparison: Comparison) -> _Outcome:
    try:
        left, right = _values(evaluate, comparison.left, comparison.right)
    except (Undefined, Undecided) as error:
        return _Outcome(None, None, _reason(error))
    above, below = left.high > right.low, left.low < right.high
    equal = left.low <= right.high and right.low <= left.high
    possible = {sign for sign, can in ((1, above), (0, equal), (-1, below)) if can}
    if len(possible) > 1 and not evaluate.graph.sharp:
        evaluate.sharpen()
        return _compare(evaluate, comparison)

    wanted = _SIGNS[comparison.operator]
    holds = True if possible <= wanted else None if possible & wanted else False
    difference = 0.0 if equal else float(left.middle - right.middle)
    margin = {"==": abs(difference), "!=": -abs(difference)}.get(
        comparison.operator, difference if -1 in wanted else -difference
    )
    relation = next((symbol for symbol, signs in _SIGNS.items() if signs == possible), "~").replace("==", "=")
    places = decimals.places_to_separate(left, right)
    # A side that is just a number is written once.
    left_parts = dict.fromkeys([show(comparison.left), decimals.rounded(left, places)])
    right_parts = dict.fromkeys([decimals.rounded(right, places), show(comparison.right)])
    statement = f"{' = '.join(left_parts)} {relation} {' = '.join(right_parts)}"
    if relation == "=":
        statement = " = ".join(left_parts | right_parts)
    if holds is None:
        statement = f"undecided, as the sides are equal or too close to separate: {statement}"
    return _Outcome(holds, margin + 0.0, statement)  # adding 0.0 turns -0.0 into 0.0
