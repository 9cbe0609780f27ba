"""Decides whether a graph refutes a claim or reaches a target. Whatever is not proved is no witness."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cem_jax.checks import decimals
from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.intervals import Interval, Undecided, Undefined
from cem_jax.checks.invariants import Invariants
from cem_jax.checks.matrices import matrix_fault
from cem_jax.checks.verdict import Verdict
from cem_jax.notation.claims import show
from cem_jax.notation.records import Comparison, Expression, Question

# The signs of left - right for which each comparison holds.
_SIGNS = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class _Finding(NamedTuple):
    holds: bool | None  # None if neither it nor its negation is proved
    margin: float | None  # by which the comparison fails
    statement: str


def check_question(matrix: np.ndarray, question: Question) -> Verdict:
    """A witness is simple, connected if asked, meets the constraints, and refutes or reaches the goal."""
    matrix = np.asarray(matrix)
    if fault := matrix_fault(matrix, 2, question.directed):
        return Verdict(None, None, fault)
    graph = Invariants(matrix.astype(np.int64), question.directed)
    evaluate = Evaluation(graph)
    if isinstance(question.goal, Comparison):
        verdict = _check_claim(evaluate, question.goal)
    else:
        verdict = _check_objective(evaluate, question.goal, question)
    if obstacle := _obstacle(evaluate, question):
        verdict = Verdict(None, verdict.score, obstacle)
    elif verdict.found and question.directed:
        verdict = replace(verdict, statement=f"{verdict.statement}, in a digraph")
    if verdict.found and isinstance(question.goal, Comparison) and not graph.connected:
        verdict = replace(verdict, statement=f"{verdict.statement} (not connected)")
    figures = {show(part): decimals.enclosure(value) for part, value in evaluate.known.items()}
    scope = f"{'connected' if question.connected else 'all'} {'digraphs' if question.directed else 'graphs'}"
    return replace(verdict, figures={"n": str(graph.n), "among": scope, **figures})


def _obstacle(evaluate: Evaluation, question: Question) -> str | None:
    """Why the graph is not among those that the question is about."""
    if question.connected and not evaluate.graph.connected:
        return f"the graph is not {'strongly ' if question.directed else ''}connected"
    for constraint in question.constraints:
        finding = _compare(evaluate, constraint)
        if not finding.holds:
            outcome = "is not proved" if finding.holds is None else "fails"
            return f"the constraint {constraint.text} {outcome}: {finding.statement}"
    return None


def _check_claim(evaluate: Evaluation, claim: Comparison) -> Verdict:
    holds, margin, statement = _compare(evaluate, claim)
    if holds is False:
        return Verdict("exact", margin, statement)
    return Verdict(None, margin, f"the claim {'holds' if holds else 'is not refuted'}: {statement}")


def _check_objective(evaluate: Evaluation, objective: Expression, question: Question) -> Verdict:
    try:
        (value,) = _values(evaluate, objective)
    except (Undefined, Undecided) as error:
        return Verdict(None, None, f"the objective is {_reason(error)}")
    if math.isinf(value.middle):
        return Verdict(None, float(value.middle), "the objective is infinite")
    if question.target is None:
        return Verdict("exact", float(value.middle), f"{show(objective)} = {decimals.rounded(value)}")
    goal = Comparison(objective, ">=" if question.sign > 0 else "<=", question.target)
    holds, _, statement = _compare(evaluate, goal)
    if holds:
        return Verdict("exact", float(value.middle), statement)
    return Verdict(None, float(value.middle), f"the target is not reached: {statement}")


def _values(evaluate: Evaluation, *expressions: Expression) -> list[Interval]:
    if not evaluate.sharp:
        try:
            return list(map(evaluate, expressions))
        except Undecided:
            evaluate.sharpen()
    return list(map(evaluate, expressions))


def _reason(error: Exception) -> str:
    return f"{'undefined' if isinstance(error, Undefined) else 'undecided'} ({error})"


def _compare(evaluate: Evaluation, comparison: Comparison) -> _Finding:
    try:
        left, right = _values(evaluate, comparison.left, comparison.right)
    except (Undefined, Undecided) as error:
        return _Finding(None, None, _reason(error))
    above, below = left.high > right.low, left.low < right.high
    equal = left.low <= right.high and right.low <= left.high
    possible = {sign for sign, can in ((1, above), (0, equal), (-1, below)) if can}
    if len(possible) > 1 and not evaluate.sharp:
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
    return _Finding(holds, margin + 0.0, statement)  # adding 0.0 turns -0.0 into 0.0
