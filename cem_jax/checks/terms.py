"""The distinct terms of an aggregate, and a fast screen for those that can be its extreme."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from cem_jax.checks.intervals import Interval, Undecided, Undefined
from cem_jax.checks.invariants import Invariants
from cem_jax.notation.records import Call, Expression
from cem_jax.notation.vocabulary import free_variables


class Terms(NamedTuple):
    """One entry for each class of vertices, or of ordered edges, on which a formula must be constant."""

    counts: np.ndarray
    variables: dict[str, tuple[np.ndarray, np.ndarray]]  # numerators and denominators


def distinct_terms(graph: Invariants, over_edges: bool, formula: Expression) -> Terms:
    needs_means = bool(free_variables(formula) & {"m", "mi", "mj"})
    keys = graph.degrees + needs_means * graph.n * (graph.adjacency @ graph.degrees)
    keys, classes, counts = np.unique(keys, return_inverse=True, return_counts=True)
    sums, degrees = np.divmod(keys, graph.n)
    ends: dict[str, Any] = {"": slice(None)}
    if over_edges:
        i, j = np.nonzero(graph.adjacency)
        pairs, counts = np.unique(classes[i] * len(keys) + classes[j], return_counts=True)
        ends = dict(zip("ij", np.divmod(pairs, len(keys))))
    variables = {}
    for suffix, end in ends.items():
        variables["d" + suffix] = degrees[end], np.ones_like(counts)
        variables["m" + suffix] = sums[end], degrees[end]
    return Terms(counts, variables)


def contenders(
    formula: Expression, terms: Terms, largest: bool, constant: Callable[[Expression], Interval]
) -> np.ndarray:
    """The indices of all terms but those proved to be beaten by another.

    Encloses all terms at once in float64, rounding outward. NaN stands for "unknown, perhaps undefined":
    such a term beats none and is beaten by none. `constant` evaluates the parts that all terms share.
    """

    def enclose(part: Expression) -> tuple[Any, Any]:
        if not isinstance(part, Call) or not free_variables(part):
            try:
                return _outward(*map(np.float64, map(float, constant(part))))
            except (Undefined, Undecided):
                return _UNKNOWN
        if part.name in terms.variables:
            return _outward(np.divide(*terms.variables[part.name]))
        return _operate(part, [enclose(argument) for argument in part.args])

    with np.errstate(all="ignore"):
        low, high = (np.broadcast_to(end, terms.counts.shape) for end in enclose(formula))
    if not largest:
        low, high = -high, -low
    return np.flatnonzero(~(high < np.fmax.reduce(low, initial=-np.inf)))


_UNKNOWN = np.float64(np.nan), np.float64(np.nan)


def _outward(*ends: Any) -> tuple[Any, Any]:
    """The hull of correctly rounded results, widened by a unit. Both ends are NaN unless all are finite."""
    low, high = reduce(np.minimum, ends), reduce(np.maximum, ends)
    poison = (high - low) * 0
    return np.nextafter(low, -np.inf) + poison, np.nextafter(high, np.inf) + poison


def _product(x: tuple[Any, Any], y: tuple[Any, Any]) -> tuple[Any, Any]:
    return _outward(*(a * b for a in x for b in y))


def _operate(call: Call, args: list[tuple[Any, Any]]) -> tuple[Any, Any]:
    x, y = args[0], args[-1]
    match call.name:
        case "+":
            return _outward(x[0] + y[0], x[1] + y[1])
        case "-":
            return _outward(x[0] - y[1], x[1] - y[0])
        case "neg":
            return -x[1], -x[0]
        case "*":
            return _product(x, y)
        case "/":
            poison = np.where((y[0] > 0) | (y[1] < 0), 0, np.nan)
            return _outward(*(a / (b + poison) for a in x for b in y))
        case "sqrt":
            return _outward(*map(np.sqrt, x))
        case "**" if isinstance(exponent := call.args[1], Fraction) and exponent in range(1, 17):
            return reduce(_product, [x] * int(exponent))
    return _UNKNOWN
