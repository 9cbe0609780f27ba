"""Evaluates formulas on a batch: in 32 bits inside a compiled program, or in 64 bits with NumPy.

Formulas come expanded (notation/definitions.py). A condition is 1 or 0, and a set is [N, B] of those.
What is undefined is NaN.
"""

import copy
import math
import operator
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, Protocol

import numpy as np
from jax import Array

from cem_jax.folds import namespace
from cem_jax.invariants import aggregates, elementary
from cem_jax.invariants.forms import SHORT_CYCLES
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import is_whole
from cem_jax.notation.invariants import Invariant
from cem_jax.notation.records import Call, Expression, Pattern

ROUNDING_32, ROUNDING_64 = 4e-7, 1e-15  # the relative error of a few operations
SAFETY = 8  # values within this many times their estimated error are taken to be equal
_NEAR_INTEGER = 25  # roundings, which allow for the error of a small graph's eigenvalues
_OPERATORS: dict[str, Callable[..., Array]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
}
COMPARE: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


_CLOSED = {*vocabulary.BINDERS, *vocabulary.DERIVED, "for_all"}  # whose arguments are no part of a term


class Measures(Protocol):
    """The invariants of a batch: [B] for a graph and [N, B] at vertices."""

    directed: bool
    rounding: float  # the relative error of the invariants that are not whole
    vertices: Any  # [N, B]: how many vertices each row stands for; 0 for padding

    @property
    def arcs(self) -> Any:
        """[N, N, B]: likewise, an edge being two arcs."""

    def measure(self, invariant: Invariant, *args: Any) -> Any: ...

    def unreached(self) -> Any:
        """[B]: how far each graph is from being connected."""

    def oversize(self) -> Any:
        """[B]: how far each graph is above the permitted order."""


class Evaluator:
    """Values broadcast against each other: [B] for a graph, [N, B] for a vertex, [N, N, B] for an edge."""

    def __init__(self, measures: Measures):
        self.measures = measures
        self.xp = namespace(measures.vertices)
        self.rounding = ROUNDING_64 if self.xp is np else ROUNDING_32
        self._known: dict[Hashable, Any] = {}

    def __call__(self, expression: Expression) -> Array:
        if type(expression) is Fraction:  # which is several times quicker than `isinstance`
            return self.xp.asarray(float(expression), self.measures.vertices.dtype)
        if (value := self._known.get(expression)) is None:
            value = self._known[expression] = self._compute(expression)  # type: ignore[arg-type]
        return value

    def kept(self, function: Callable[..., Any], *args: Expression) -> Any:
        """`function(*args, self)`, worked out once."""
        if (value := self._known.get((function, args))) is None:
            value = self._known[function, args] = function(*args, self)
        return value

    def gap(self, left: Expression, right: Expression) -> Array:
        """`left - right`, but exactly 0 where only rounding errors part the two."""
        return self.kept(_gap, left, right)

    def branch(self) -> "Evaluator":
        """Knows what this one does, and tells it nothing, as a branch of `lax.switch` must not."""
        other = Evaluator(copy.copy(self.measures))
        other._known = dict(self._known)
        return other

    def _compute(self, expression: Call | Pattern) -> Array:
        invariant = vocabulary.invariant_of(expression)
        if isinstance(expression, Pattern):
            assert invariant
            return self.measures.measure(invariant, expression)
        if expression.name in vocabulary.AGGREGATES:
            return self._aggregate(*vocabulary.AGGREGATES[expression.name], expression.args[0])
        if invariant is None:
            return self._operation(expression)
        end = vocabulary.VARIABLES[expression.name][1] if invariant.scope == "vertex" else None
        if end is not None:
            values = self(Call(invariant.name))
            return values[:, None] if end == 0 else values
        return self.measures.measure(invariant, *map(self._snapped, expression.args))

    def _members(self, call: Call) -> Array:
        """A set, which is undefined as a whole if it is at any vertex."""
        vertices, inner = self.measures.vertices, self(call.args[0])
        if call.name == "where":
            return self.xp.where(vertices > 0, inner, 0) + 0 * aggregates.total(vertices, inner)
        adjacent = ((self.measures.arcs > 0) & (inner > 0)).any(1)
        return self.xp.where(adjacent, 1 - inner if call.name == "outer_neighbours" else 1, 0) + 0 * inner

    def _aggregate(self, over: str, how: str, term: Expression) -> Array:
        if over == "vertex":
            return self._reduce(self.measures.vertices, how, term)
        twice = how == "sum" and not self.measures.directed
        return self.over_edges(how, term) / 2 if twice else self.over_edges(how, term)

    def over_edges(self, how: str, term: Expression) -> Array:
        """The sum, max or min over the arcs."""
        return self._reduce(self.measures.arcs, how, term)

    def _reduce(self, weights: Array, how: str, term: Expression) -> Array:
        if how == "sum":
            return aggregates.total(weights, self(term))
        counts = reduce(operator.and_, (~negative for negative in self.negative_roots(term)), weights > 0)
        if how == "max":
            return aggregates.greatest(counts, self(term))
        return -aggregates.greatest(counts, -self(term))

    def negative_roots(self, term: Expression) -> list[Array]:
        """For each root in the term, where it is taken of a negative number. An extreme leaves those out."""
        negatives = []
        for radicand, exponent in roots(term):
            negative = self._settled(radicand) < 0
            negatives.append(negative if exponent is None else negative & (self._snapped(exponent) % 1 > 0))
        return negatives

    def _operation(self, call: Call) -> Array:
        xp = self.xp
        match call.name, call.args:
            case "/", (top, Fraction() as bottom) if bottom:
                return self(top) / self(bottom)
            case "/", (top, bottom):
                divisor = self._settled(bottom)
                return self(top) / xp.where(divisor == 0, xp.nan, divisor)
            case "sqrt", (radicand,):
                return xp.sqrt(self._settled(radicand))
            case "log", (argument,):
                x = self._settled(argument)
                return xp.where(x > 0, elementary.log(x), xp.nan)
            case "exp", (argument,):
                return elementary.exp(self(argument))
            case "**", (base, Fraction() as power) if power.denominator == 1 and 0 < power <= 64:
                return self(base) ** int(power)
            case "**", (base, exponent):
                x, y = self._settled(base), self(exponent)
                undefined = (x == 0) & (y < 0) | xp.isnan(x) | xp.isnan(y)
                return xp.where(
                    undefined, xp.nan, elementary.power(x, xp.where(x < 0, self._snapped(exponent), y))
                )
            case "floor" | "ceil", (argument,):
                return getattr(xp, call.name)(self._snapped(argument))
            case "min" | "max", args:
                return reduce(xp.minimum if call.name == "min" else xp.maximum, map(self, args))
            case "pi", _:
                return self(Fraction(math.pi))
            case "%", (top, bottom):
                return self._settled(_remainder(top, bottom))
            case "settled", (argument,):  # a name that only `_settled` writes
                return self.without_noise(argument)
            case SHORT_CYCLES.name, (k,):
                return self.measures.measure(SHORT_CYCLES, self._snapped(k))
            case "count", (members,):
                return aggregates.total(self.measures.vertices, self(members))
            case "mean_over", (members, term):
                weights = self.measures.vertices * self(members)
                return aggregates.total(weights, self(term)) / weights.sum(0)
        if call.name in vocabulary.SETS:
            return self._members(call)
        if call.name in vocabulary.LOGIC:
            return self._logic(call)
        return (_OPERATORS.get(call.name) or getattr(xp, call.name))(*map(self, call.args))

    def _logic(self, call: Call) -> Array:
        xp = self.xp
        match call.name, call.args:
            case "not", (condition,):
                return 1 - self(condition)
            case "and" | "or", conditions:
                return reduce(xp.minimum if call.name == "and" else xp.maximum, map(self, conditions))
        gap = self.gap(*call.args)
        return xp.where(xp.isnan(gap), gap, COMPARE[call.name](gap, 0))

    def _snapped(self, expression: Expression) -> Array:
        """The value, or the nearest integer where only rounding errors part the two."""
        x = self(expression)
        if vocabulary.is_set(expression) or vocabulary.is_index(expression):
            return x
        nearest = self.xp.round(x)
        exact = self.xp is np and _exact_inputs(expression)
        slack = 0 if exact else _NEAR_INTEGER * self.measures.rounding
        return self.xp.where(self.xp.abs(x - nearest) <= slack + self.error(expression), nearest, x)

    def _settled(self, expression: Expression) -> Array:
        """The value, but exactly 0 where its terms cancel up to rounding errors."""
        return self(Call("settled", (expression,)) if _may_cancel(expression) else expression)

    def without_noise(self, expression: Expression) -> Array:
        return self.xp.where(self.xp.abs(self(expression)) < self.error(expression), 0, self(expression))

    def error(self, expression: Expression, rounding: float | None = None) -> Array:
        """About how far rounding can have moved the value, if the arithmetic has this relative error."""
        rounding = rounding or self.rounding
        match expression:
            case Call("+" | "-" | "neg" | "abs", args):
                return reduce(operator.add, (self.error(argument, rounding) for argument in args))
            case Call("%", (top, bottom)):
                return self.error(_remainder(top, bottom), rounding)
            case Call("*", (left, right)) if _may_cancel(expression):
                size, other = self.xp.abs(self(left)), self.xp.abs(self(right))
                return self.xp.maximum(self.error(left, rounding) * other, self.error(right, rounding) * size)
            case Call("/", (top, bottom)) if _may_cancel(top):
                own = self._rounding(bottom, rounding) * self.xp.abs(self(top))
                return self.xp.maximum(self.error(top, rounding), own) / self.xp.abs(self(bottom))
        return self._rounding(expression, rounding) * self.xp.abs(self(expression))

    def _rounding(self, expression: Expression, rounding: float) -> float:
        """Whatever the arithmetic, an invariant that is not whole comes with an error of its own."""
        return rounding if _exact_inputs(expression) else max(rounding, self.measures.rounding)


def roots(term: Expression) -> list[tuple[Expression, Expression | None]]:
    """What a term may take a root of, each with the exponent of its power, or None under `sqrt`."""
    if not isinstance(term, Call) or term.name in _CLOSED:
        return []
    inner = [root for argument in term.args for root in roots(argument)]
    match term:
        case Call("sqrt", (radicand,)):
            return [*inner, (radicand, None)]
        case Call("**", (base, exponent)) if not (isinstance(exponent, Fraction) and exponent % 1 == 0):
            return [*inner, (base, exponent)]
    return inner


def _gap(left: Expression, right: Expression, value: Evaluator) -> Array:
    difference, whole = _difference(left, right)
    first, second = value(left), value(right)
    gap, equal = first - second, first == second  # two infinite girths are equal too
    if not (whole and value.xp is np):
        equal |= abs(gap) < SAFETY * value.error(difference)
    return value.xp.where(equal, 0, gap)


@lru_cache(4096)
def _difference(left: Expression, right: Expression) -> tuple[Expression, bool]:
    """Their difference, and whether it is whole, and so exact in 64 bits."""
    difference = Call("-", (left, right))
    return difference, is_whole(difference)


def _remainder(top: Expression, bottom: Expression) -> Expression:
    return Call("-", (top, Call("*", (bottom, Call("floor", (Call("/", (top, bottom)),))))))


@lru_cache(4096)
def _exact_inputs(expression: Expression) -> bool:
    return all(invariant.whole for invariant in vocabulary.invariants_in(expression))


@lru_cache(4096)
def _may_cancel(expression: Expression) -> bool:
    match expression:
        case Call("+" | "-" | "%"):
            return True
        case Call("*" | "/" | "neg", args):
            return any(map(_may_cancel, args))
    return False
