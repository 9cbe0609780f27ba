"""Judges a graph by the user's own function. A margin that rounding could explain refutes nothing."""

import math
from fractions import Fraction

import numpy as np

from cem_jax.checks.classes import class_fault
from cem_jax.checks.rounding import rounding_error
from cem_jax.checks.verdict import Verdict
from cem_jax.errors import InputError
from cem_jax.functions import Function, Number, as_float, call
from cem_jax.notation.graph6 import to_graph6
from cem_jax.notation.records import GraphProblem


def check_function(matrix: np.ndarray, problem: GraphProblem, function: Function) -> Verdict:
    figures = {"among": str(problem.graphs)}
    if fault := class_fault(matrix, problem.graphs):
        return Verdict(None, None, fault, figures)
    sides = _sides(function, matrix, problem)
    value, shown = _difference(sides), ", ".join(map(_show, sides))
    statement = f"{function.name} = " + (shown if len(sides) == 1 else f"({shown})")
    if problem.role == "claim":
        found = value > 0
        if found and value <= (error := rounding_error(function, matrix, problem.graphs.directed, sides)):
            found, statement = False, f"{statement}, but rounding could explain up to {error:.1g}"
    else:
        target = -problem.sign * math.inf if problem.target is None else problem.target
        reached = problem.sign * value >= problem.sign * (
            target if type(value) is Fraction else float(target)
        )
        found = reached and problem.sign * value != -math.inf
    if found and function.check and not function.check(matrix.copy()):
        found, statement = False, f"{statement}, but your check rejects the graph"
    return Verdict("float64" if found else None, as_float(value), statement, figures)


def _sides(function: Function, matrix: np.ndarray, problem: GraphProblem) -> list[Number]:
    """Whatever goes wrong in the function becomes a message about it."""
    directed = problem.graphs.directed
    try:
        sides = call(function, matrix, directed)
        if len(sides) == 2 and problem.role != "claim":
            raise ValueError("it returned two numbers, and only a claim has two sides")
    except Exception as error:
        shown = matrix.astype(int).tolist() if directed else to_graph6(matrix.astype(int))
        raise InputError(
            f"Your function {function.name} raised {error!r}, on the graph {shown}\n"
            "For a graph that should not count, return -inf (inf when minimizing)."
        ) from error
    return sides


def _difference(sides: list[Number]) -> Number:
    return sides[0] - sum(sides[1:])


def _show(number: Number) -> str:
    return f"{number:.15g}" if isinstance(number, float) else str(number)
