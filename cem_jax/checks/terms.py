"""The distinct terms of an aggregate, and a fast screen for those that can be its extreme."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from cem_jax.checks.graph import Graph
from cem_jax.checks.intervals import Interval, Undecided, Undefined
from cem_jax.notation.records import Call, Expression
from cem_jax.notation.vocabulary import VARIABLES, free_variables


class Terms(NamedTuple):
    """One entry for each class of vertices, or of ordered edges, on which a formula must be constant."""

    counts: np.ndarray
    variables: dict[str, tuple[np.ndarray, np.ndarray]]  # numerators and denominators
    classes: np.ndarray  # of the vertices


Term = tuple[Terms, int] | None  # one of them, by its index; None outside an aggregate


def distinct_terms(graph: Graph, over_edges: bool, formula: Expression, among: Any = slice(None)) -> Terms:
    """Vertices are alike when they agree in every variable that the formula names.

    Terms at vertices may be limited to those `among` a set.
    """
    names = sorted(free_variables(formula))
    ratios = {name: graph.at_vertices(VARIABLES[name][0].name) for name in names}
    rows = np.array([np.zeros(graph.n, int), *(row for pair in ratios.values() for row in pair)])
    _, places, classes, counts = np.unique(
        rows[:, among], return_index=True, return_inverse=True, return_counts=True, axis=1
    )
    vertices, classes = np.arange(graph.n)[among][places], classes.ravel()
    ends: dict[int | None, np.ndarray] = {None: vertices}
    if over_edges:
        i, j = classes[np.array(np.nonzero(graph.adjacency))]
        pairs, counts = np.unique(i * len(vertices) + j, return_counts=True)
        ends = {0: vertices[pairs // len(vertices)], 1: vertices[pairs % len(vertices)]}
    at = {name: ends[VARIABLES[name][1]] for name in names}
    variables = {name: (top[at[name]], bottom[at[name]]) for name, (top, bottom) in ratios.items()}
    return Terms(counts, variables, classes)


def contenders(
    formula: Expression, terms: Terms, extreme: str, constant: Callable[[Expression], Interval]
) -> np.ndarray:
    """The indices of all terms but those proved to be beaten by another.

    Encloses all terms at once in float64, rounding outward. NaN stands for "unknown, perhaps undefined":
    such a term beats none and is beaten by none. `constant` evaluates the parts that all terms share.
    """

    def enclose(part: Expression) -> tuple[Any, Any]:
        if not isinstance(part, Call) or not free_variables(part):
            try:
                return _outward(*map(np.float64, map(float, constant(part))))
            except (Undefined, Undecided, OverflowError):
                return _UNKNOWN
        if part.name in terms.variables:
            return _outward(np.divide(*terms.variables[part.name]))
        return _operate(part, [enclose(argument) for argument in part.args])

    with np.errstate(all="ignore"):
        low, high = (np.broadcast_to(end, terms.counts.shape) for end in enclose(formula))
    if extreme == "min":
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
