"""Decides a graph either way. A check says only what is proved a witness; a proof needs the converse too."""

import math
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from cem_jax.checks.algebraic import proved_equal
from cem_jax.checks.classes import class_fault
from cem_jax.checks.comparisons import compare, sharp_value, values
from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.graph import Graph
from cem_jax.checks.intervals import (
    ONE,
    SIGNS,
    ZERO,
    Interval,
    Undecided,
    Undefined,
    apply,
    around,
    point,
    possible_signs,
)
from cem_jax.checks.own import functions_in, rejects, returned
from cem_jax.checks.problems import check
from cem_jax.checks.rounding import LEAST_MARGIN, RELATIVE_ERROR, is_count, margin_of
from cem_jax.functions import Function
from cem_jax.notation.records import Comparison, Expression, GraphProblem


class Ruling(NamedTuple):
    """A graph is `outside` if it is not in the class, breaks a constraint, or leaves a formula undefined.

    It `holds` if it meets the claim or misses the target, and is `equal` if it meets a bound with equality.
    Where an objective has no target, every graph inside is a `witness`.
    """

    kind: Literal["outside", "holds", "equal", "witness", "undecided"]
    margin: Interval | None = None  # of violation; or the objective's value, negated if it is minimized


_OUTSIDE = Ruling("outside")


def as_claim(problem: GraphProblem) -> Comparison | None:
    """What a witness refutes, where that is a formula: the claim, or that the target is not reached."""
    if isinstance(problem.subject, Comparison):
        return problem.subject
    if isinstance(problem.subject, Function) or problem.target is None:
        return None
    return Comparison(problem.subject, "<" if problem.sign > 0 else ">", problem.target)


def is_open_ended(problem: GraphProblem) -> bool:
    return problem.role != "claim" and problem.target is None


def has_equality(problem: GraphProblem) -> bool:
    """Whether it is a bound, which a graph can meet with equality."""
    if isinstance(problem.subject, Comparison):
        return problem.subject.operator in ("<=", ">=")
    return problem.role == "claim"


def decide(problem: GraphProblem, matrix: np.ndarray) -> Ruling:
    if class_fault(matrix, problem.graphs):
        return _OUTSIDE
    graph, doubtful = Graph(matrix, problem.graphs.directed), False
    for constraint in problem.constraints:
        kind = _on_comparison(Evaluation(graph), constraint).kind
        if kind in ("outside", "witness"):
            return _OUTSIDE
        doubtful |= kind == "undecided"
    if doubtful and functions_in(problem):  # the user's function need not accept the graph
        return Ruling("undecided")
    ruling = _on_subject(problem, graph)
    if ruling.kind == "witness" and rejects(problem, matrix):
        return _OUTSIDE
    if ruling.kind == "witness" and not check(problem, matrix).found:
        return ruling._replace(kind="undecided")
    return Ruling("holds") if doubtful and ruling.kind in ("holds", "equal") else ruling


def same_value(problem: GraphProblem, one: np.ndarray, other: np.ndarray) -> bool:
    """Whether an objective is proved to be equal on two graphs."""
    objective = problem.subject
    if isinstance(objective, Function | Comparison):
        return False
    first, second = (Evaluation(Graph(matrix, problem.graphs.directed)) for matrix in (one, other))
    for evaluate in (first, second):
        evaluate.sharpen()
    return proved_equal((first, objective), (second, objective))


def _on_subject(problem: GraphProblem, graph: Graph) -> Ruling:
    subject, evaluate = problem.subject, Evaluation(graph)
    if isinstance(subject, Function):
        return _on_function(problem, subject, graph)
    if isinstance(subject, Comparison):
        ruling = _on_comparison(evaluate, subject)
        return _OUTSIDE if any(value.infinite for value in evaluate.known.values()) else ruling
    ruling, claim = _on_objective(evaluate, subject, problem.sign), as_claim(problem)
    return _on_comparison(evaluate, claim) if claim and ruling != _OUTSIDE else ruling


def _on_comparison(evaluate: Evaluation, claim: Comparison) -> Ruling:
    holds = compare(evaluate, claim).holds
    try:
        left, right = values(evaluate, claim.left, claim.right)
        signs = possible_signs(left, right)
        if holds is None and proved_equal((evaluate, claim.left), (evaluate, claim.right)):
            holds, signs = 0 in SIGNS[claim.operator], {0}
    except Undefined:
        return _OUTSIDE
    except Undecided:
        return Ruling("undecided")
    margin = None if left.infinite or right.infinite else _margin(claim.operator, left, right)
    if signs == {0}:
        return Ruling("equal" if holds else "witness", ZERO)
    return Ruling("undecided" if holds is None else "holds" if holds else "witness", margin)


def _margin(operator: str, left: Interval, right: Interval) -> Interval:
    gap = Interval(left.low - right.high, left.high - right.low)
    if operator in ("==", "!="):
        gap = Interval(max(gap.low, -gap.high, ZERO.low), max(gap.high, -gap.low))
    return gap if operator in ("<", "<=", "==") else Interval(-gap.high, -gap.low)


def _on_objective(evaluate: Evaluation, objective: Expression, sign: int) -> Ruling:
    try:
        value = sharp_value(evaluate, objective)
    except Undefined:
        return _OUTSIDE
    except Undecided:
        return Ruling("undecided")
    if value.infinite:
        return _OUTSIDE
    return Ruling("undecided" if value.vague else "witness", value if sign > 0 else apply("neg", value))


def _on_function(problem: GraphProblem, function: Function, graph: Graph) -> Ruling:
    """The function's whole numbers and fractions are trusted, and any other value only up to rounding."""
    claim = problem.role == "claim"
    sides = returned(function, graph.adjacency, graph.directed, two_sides=claim)
    if math.inf in map(abs, sides):
        return _OUTSIDE if problem.sign * margin_of(sides) < 0 else Ruling("witness")
    rounded = [abs(float(side)) for side in sides if not is_count(side)]
    error = max(LEAST_MARGIN, RELATIVE_ERROR * sum(rounded)) if rounded else 0
    value = Fraction(sides[0]) - sum(Fraction(side) for side in sides[1:]) - (problem.target or 0)
    margin = apply("+", point(problem.sign * value), around(0, error))
    if is_open_ended(problem):
        return Ruling("witness", margin)
    if apply("<=" if claim else "<", margin, ZERO) == ONE:
        return Ruling("equal" if margin == ZERO and len(sides) == 2 else "holds", margin)
    return Ruling("witness", margin)  # if the check agrees
