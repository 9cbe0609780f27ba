"""Calls the user's own functions for the check. Their values are trusted only as far as rounding allows."""

import math
from fractions import Fraction

import numpy as np

from cem_jax.checks.intervals import Interval, Undefined, apply, around, point
from cem_jax.checks.rounding import invariant_error
from cem_jax.errors import InputError
from cem_jax.functions import Function, Number, call
from cem_jax.notation import vocabulary
from cem_jax.notation.graph6 import to_graph6
from cem_jax.notation.records import GraphProblem, Own

REJECTED = ", but your check rejects the graph"


def functions_in(problem: GraphProblem) -> list[Function]:
    """The subject, if it is a function, and the user's invariants that the formulas name."""
    found = [problem.subject] if isinstance(problem.subject, Function) else []
    found += [own.function for own in vocabulary.own_in(problem.subject, *problem.constraints)]
    return list(dict.fromkeys(found))


def rejects(problem: GraphProblem, matrix: np.ndarray) -> bool:
    """Whether the `check` of one of the user's functions does."""
    return any(function.check and not function.check(matrix.copy()) for function in functions_in(problem))


def returned(function: Function, matrix: np.ndarray, directed: bool, two_sides: bool = False) -> list[Number]:
    """Whatever goes wrong in the function becomes a message about it."""
    try:
        sides = call(function, matrix, directed)
        if len(sides) == 2 and not two_sides:
            raise ValueError("it returned two numbers, and only a claim has two sides")
    except Exception as error:
        shown = matrix.astype(int).tolist() if directed else to_graph6(matrix.astype(int))
        raise InputError(
            f"Your function {function.name} raised {error!r}, on the graph {shown}\n"
            "For a graph that should not count, return -inf (inf when minimizing)."
        ) from error
    return sides


def own_value(own: Own, matrix: np.ndarray, directed: bool) -> Interval:
    if not len(matrix):
        raise Undefined(f"{own.name} is not asked about a graph with no vertices")
    (value,) = returned(own.function, matrix, directed)
    if abs(value) == math.inf:
        raise Undefined(f"{own.name} is infinite")
    error = invariant_error(own.function, matrix, directed, value)
    return apply("+", point(Fraction(value)), around(0, error))
