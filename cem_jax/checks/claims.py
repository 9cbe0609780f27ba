"""Decides whether a graph refutes a claim or reaches a target. Whatever is not proved is no witness."""

from dataclasses import replace

import numpy as np

from cem_jax.checks import decimals
from cem_jax.checks.classes import class_fault, is_connected
from cem_jax.checks.comparisons import compare, reason, sharp_value
from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.graph import Graph
from cem_jax.checks.intervals import ZERO, Undecided, Undefined
from cem_jax.checks.own import REJECTED, functions_in, rejects
from cem_jax.checks.verdict import Verdict
from cem_jax.functions import as_float
from cem_jax.notation.printing import show
from cem_jax.notation.records import Comparison, Expression, GraphProblem


def check_formula(matrix: np.ndarray, problem: GraphProblem, formula: Comparison | Expression) -> Verdict:
    """A witness lies in the class, meets the constraints, and refutes the claim or reaches the target."""
    graph, own = Graph(matrix, problem.graphs.directed), functions_in(problem)
    hypotheses, evaluate = Evaluation(graph), Evaluation(graph)
    fault = obstacle(hypotheses, problem)
    if fault and own:  # the user's function need not accept a graph outside the class
        verdict = Verdict(None, None, fault)
    elif isinstance(formula, Comparison):
        verdict = _check_claim(evaluate, formula)
    else:
        verdict = _check_objective(evaluate, formula, problem)
    if fault:
        verdict = Verdict(None, verdict.score, fault)
    if verdict.found and rejects(problem, matrix):
        verdict = Verdict(None, verdict.score, verdict.statement + REJECTED)
    if verdict.found:
        statement = verdict.statement + _remarks(matrix, problem, evaluate.left_out or hypotheses.left_out)
        verdict = Verdict("float64" if own else "exact", verdict.score, statement)
    figures = evaluate.figures() | hypotheses.figures()
    return replace(verdict, figures={"n": str(len(matrix)), "among": str(problem.graphs), **figures})


def _remarks(matrix: np.ndarray, problem: GraphProblem, left_out: bool) -> str:
    """What a reader of a witness's statement might otherwise take for granted."""
    graphs = problem.graphs
    apart = problem.role == "claim" and not graphs.connected and not is_connected(matrix, graphs.directed)
    remarks = {
        ", in a tree": graphs.kind == "trees",
        ", in a bipartite graph": graphs.kind == "bipartite",
        ", in a digraph": graphs.directed,
        " (not connected)": apart,
        " (terms with a negative number under a root are left out)": left_out,
    }
    return "".join(remark for remark, applies in remarks.items() if applies)


def obstacle(evaluate: Evaluation, problem: GraphProblem) -> str | None:
    """Why the graph is not proved to lie in the class and meet the constraints; None if it is."""
    if fault := class_fault(evaluate.graph.adjacency, problem.graphs):
        return fault
    for constraint in problem.constraints:
        outcome = compare(evaluate, constraint)
        if not outcome.holds:
            verb = "is not proved" if outcome.holds is None else "fails"
            return f"the constraint {constraint.text} {verb}: {outcome.statement}"
    return None


def _check_claim(evaluate: Evaluation, claim: Comparison) -> Verdict:
    holds, margin, statement = compare(evaluate, claim)
    # Whoever states a claim about the girth has graphs with a cycle in mind.
    if infinite := [part for part, value in evaluate.known.items() if value.infinite]:
        return Verdict(None, None, f"the claim is not refuted: undefined ({show(infinite[0])} is infinite)")
    if holds is False:
        return Verdict("exact", margin, statement)
    return Verdict(None, margin, f"the claim {'holds' if holds else 'is not refuted'}: {statement}")


def _check_objective(evaluate: Evaluation, objective: Expression, problem: GraphProblem) -> Verdict:
    try:
        value = sharp_value(evaluate, objective)
    except (Undefined, Undecided) as error:
        return Verdict(None, None, f"the objective is {reason(error)}")
    if value.infinite:
        return Verdict(None, value.middle, "the objective is infinite")
    proved = value.low if problem.sign > 0 else value.high
    score = as_float(proved if value.wide else value.middle)
    if problem.target is None:
        if value.vague:
            return Verdict(None, None, f"the objective is undecided: it lies in {decimals.rounded(value)}")
        shown = decimals.rounded(value, decimals.places_to_separate(value, ZERO))
        return Verdict("exact", score, f"{show(objective)} = {shown}")
    reached = Comparison(objective, ">=" if problem.sign > 0 else "<=", problem.target)
    holds, _, statement = compare(evaluate, reached)
    if holds:
        return Verdict("exact", score, statement)
    return Verdict(None, score, f"the target is not reached: {statement}")
