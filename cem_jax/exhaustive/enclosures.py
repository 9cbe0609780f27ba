"""Encloses formulas on a batch, where a search's score only estimates its error.

Where a formula is not defined its ends say nothing, which does no harm: such a graph is no witness.
Formulas come expanded, and the shapes are those of invariants/expressions.py.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from cem_jax import clock, limits
from cem_jax.exhaustive.arithmetic import TINY, Arithmetic, Ends
from cem_jax.folds import namespace
from cem_jax.invariants import aggregates
from cem_jax.invariants.expressions import roots
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import substitute
from cem_jax.notation.records import Call, Expression, Pattern


class Enclosures:
    """Intervals that hold the formulas on one batch. `measures` encloses its invariants; see measured.py."""

    def __init__(self, measures: Any):
        self.measures, self._vertices = measures, measures.batch.vertices
        self.xp = namespace(self._vertices)
        self._arithmetic = Arithmetic(self.xp)
        self._known: dict[Expression, Ends] = {}

    def __call__(self, formula: Expression) -> Ends:
        if formula not in self._known:
            self._known[formula] = self._compute(formula)
        return self._known[formula]

    def _compute(self, formula: Expression) -> Ends:
        arithmetic, invariant = self._arithmetic, vocabulary.invariant_of(formula)
        match formula:
            case Fraction():
                return arithmetic.constant(formula)
            case Pattern() as pattern:
                return self.measures.enclose(formula, pattern)
            case Call("induced_copies", (pattern,)):
                return self.measures.enclose(formula, pattern)
        assert isinstance(formula, Call)
        name, args = formula.name, formula.args
        if invariant and name != invariant.name:  # a variable at one end of an edge
            x = self(Call(invariant.name))
            return x._replace(low=x.low[:, None], high=x.high[:, None]) if name == invariant.ends[0] else x
        if invariant and args:
            argument = self._members(args[0]) if invariant.argument == "S" else self._point(args[0])
            return self.measures.enclose(formula, argument)
        if invariant:
            return self.measures.enclose(formula)
        if name in vocabulary.AGGREGATES:
            return self._aggregate(*vocabulary.AGGREGATES[name], args[0])
        if name in vocabulary.DERIVED:
            return self._on_derived_graph(formula)
        match name, args:
            case "count", (members,):
                count = self._members(members).sum(0)
                return Ends(count, count, True, True)
            case "mean_over", (members, term):
                total = self._sum(self._members(members), self(term))
                return arithmetic.divide(total, self(Call("count", (members,))))
            case "for_all", _:
                return self._for_all(*args)
            case "/", (top, Fraction() as bottom) if bottom in (2, 4, 8) and self(top).whole:
                x = self(top)  # halving a whole number is exact
                return Ends(x.low / int(bottom), x.high / int(bottom), False, x.unsigned)
            case "**", (base, exponent):
                return self._power(self(base), exponent)
        return arithmetic.apply(name, *map(self, args))

    def _point(self, formula: Expression) -> Any:
        """Its value, where that is known exactly."""
        low, high = self(formula)[:2]
        return self.xp.where(low == high, low, np.nan) + 0 * self._vertices[0]

    def _power(self, base: Ends, exponent: Expression) -> Ends:
        arithmetic = self._arithmetic
        if isinstance(exponent, Fraction) and exponent.denominator == 1:
            return arithmetic.whole_power(base, int(exponent))
        if not isinstance(exponent, Fraction):  # it may be whole, and then a negative base has a power
            base = Ends(*(self.xp.where(base.low > 0, end, np.nan) for end in base[:2]))
        return arithmetic.exp(arithmetic.multiply(arithmetic.log(base), self(exponent)))

    def _aggregate(self, over: str, how: str, term: Expression) -> Ends:
        weights, x = self._vertices if over == "vertex" else self.measures.batch.arcs, self(term)
        if how == "sum":
            total = self._sum(weights, x)
            return total if over == "vertex" else Ends(total.low / 2, total.high / 2, False, x.unsigned)
        # A term with a negative number under a root is left out.
        surely = possibly = weights > 0
        for radicand, exponent in roots(term):
            surely = surely & (self(radicand).low >= 0)
            if exponent is None or isinstance(exponent, Fraction):  # any other exponent may be whole
                possibly = possibly & ~(self(radicand).high < 0)
        if how == "max":
            low, high = aggregates.greatest(surely, x.low), aggregates.greatest(possibly, x.high)
        else:
            low, high = -aggregates.greatest(possibly, -x.low), -aggregates.greatest(surely, -x.high)
        return x._replace(low=low, high=high)

    def _sum(self, weights: Any, x: Ends) -> Ends:
        """The weights are 0 or 1, or NaN for a set that is not known."""
        xp, arithmetic, count = self.xp, self._arithmetic, math.prod(weights.shape[:-1])
        size = aggregates.total(weights, xp.maximum(abs(x.low), abs(x.high)))
        error = count * arithmetic.rounding * size + TINY + 0 * weights[(0,) * (weights.ndim - 1)]
        if x.whole:
            error = xp.where(size * arithmetic.rounding < 1, 0 * error, xp.ceil(error))
        low, high = aggregates.total(weights, x.low) - error, aggregates.total(weights, x.high) + error
        return x._replace(low=xp.maximum(low, 0) if x.unsigned else low, high=high)

    def _members(self, vertices: Expression) -> Any:
        """[N, B] zeros and ones; all NaN for a graph in which one vertex is in doubt."""
        assert isinstance(vertices, Call)
        xp, (argument,) = self.xp, vertices.args
        if vertices.name == "where":
            members = xp.where(self._vertices > 0, self._point(argument), 0)
            return members + 0 * members.sum(0)
        inner = self._members(argument)
        adjacent = ((self.measures.batch.arcs > 0) & (inner > 0)).any(1)
        return xp.where(adjacent, 1 - inner if vertices.name == "outer_neighbours" else 1, 0) + 0 * inner

    def _on_derived_graph(self, call: Call) -> Ends:
        members = self._members(call.args[0]) if call.name == "induced" else self._vertices
        x = Enclosures(self.measures.derived(call.name, members > 0))(call.args[-1])
        return x._replace(low=x.low + 0 * members[0], high=x.high + 0 * members[0])

    def _for_all(self, index: Expression, start: Expression, stop: Expression, condition: Expression) -> Ends:
        first, last = self._point(Call("ceil", (start,))), self._point(Call("floor", (stop,)))
        known = np.isfinite(first + last)
        if not known.any() or last[known].max() - first[known].min() > limits.FOR_ALL_VALUES:
            return self._arithmetic.truth(False & known, True | known)
        surely, possibly = known, True | known
        for k in range(int(first[known].min()), int(last[known].max()) + 1):
            clock.poll()
            case, inside = self(substitute(condition, index, Fraction(k))), (first <= k) & (k <= last)
            surely, possibly = surely & (~inside | (case.low == 1)), possibly & ~(inside & (case.high == 0))
        return self._arithmetic.truth(surely, possibly)
