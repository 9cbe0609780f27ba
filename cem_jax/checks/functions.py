"""Judges a graph by the user's own function. A margin that rounding could explain refutes nothing."""

import math
from fractions import Fraction

import numpy as np

from cem_jax.checks.claims import obstacle
from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.graph import Graph
from cem_jax.checks.own import REJECTED, rejects, returned
from cem_jax.checks.rounding import margin_of, rounding_error
from cem_jax.checks.verdict import Verdict
from cem_jax.functions import Function, Number, as_float
from cem_jax.notation.records import GraphProblem


def check_function(matrix: np.ndarray, problem: GraphProblem, function: Function) -> Verdict:
    hypotheses = Evaluation(Graph(matrix, problem.graphs.directed))
    fault = obstacle(hypotheses, problem)
    figures = {"among": str(problem.graphs), **hypotheses.figures()}
    if fault:
        return Verdict(None, None, fault, figures)
    sides = returned(function, matrix, problem.graphs.directed, two_sides=problem.role == "claim")
    value, shown = margin_of(sides), ", ".join(map(_show, sides))
    statement = f"{function.name} = " + (shown if len(sides) == 1 else f"({shown})")
    if problem.role == "claim":
        found = value > 0
        if found and value <= (error := rounding_error(function, matrix, problem.graphs.directed, sides)):
            found, statement = False, f"{statement}, but rounding could explain up to {error:.1g}"
    else:
        target = -problem.sign * math.inf if problem.target is None else problem.target
        goal = target if type(value) is Fraction else float(target)  # so that the float 0.3 reaches 3/10
        found = problem.sign * value >= problem.sign * goal and problem.sign * value != -math.inf
    if found and rejects(problem, matrix):
        found, statement = False, statement + REJECTED
    return Verdict("float64" if found else None, as_float(value), statement, figures)


def _show(number: Number) -> str:
    return f"{number:.15g}" if isinstance(number, float) else str(number)
