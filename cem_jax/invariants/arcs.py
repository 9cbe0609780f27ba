"""The host's evaluator, which also has derived graphs, `for_all` and the user's own invariants.

It takes a term over edges only on the arcs that are there. That equals the device's way, on all pairs of
vertices, which in NumPy is several times slower.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from cem_jax import clock, limits
from cem_jax.invariants.expressions import Evaluator
from cem_jax.invariants.host import ArcList
from cem_jax.notation import vocabulary
from cem_jax.notation.records import Call, Expression, Own, Pattern

_SMALL = 1e-2  # rounding errors reach this only among terms above 25,000


class HostEvaluator(Evaluator):
    """Beside what all measures have, these have an `arc_list`, and their `graphs` as a HostGraphs.

    The user's own invariants are taken only on the graphs that are `wanted`, and are NaN on the rest.
    """

    measures: Any

    def __init__(self, measures: Any, wanted: Any = True):
        super().__init__(measures)
        self._wanted = wanted
        self._indices: dict[Expression, Any] = {}  # of the `for_all`s around
        self._derived: dict[tuple, HostEvaluator] = {}

    def only(self, wanted: Any) -> "HostEvaluator":
        """Knows what this one does, and calls the user's functions on no other graphs than these."""
        other = HostEvaluator(self.measures, wanted)
        other._known = dict(self._known)
        return other

    def _on(self, graphs: Any, indices: dict[Expression, Any]) -> "HostEvaluator":
        other = HostEvaluator(graphs, self._wanted)
        other._indices = indices
        other._known.update(indices.items())
        return other

    def _compute(self, expression: Call | Pattern) -> Any:
        match expression:
            case Own():
                return self.measures.graphs.own(expression, self._wanted)
            case Call("induced_copies", (Pattern() as pattern,)):
                return self.measures.measure(vocabulary.invariant_of(expression), pattern)
            case Call("for_all"):
                return self.each(expression, lambda condition, value: (value(condition),), (1,))[0].min(0)
            case Call(name, args) if name in vocabulary.DERIVED:
                other, undefined = self.derived(expression)
                return other(args[-1]) + undefined
        return super()._compute(expression)

    def error(self, expression: Expression, rounding: float | None = None) -> Any:
        if isinstance(expression, Call) and expression.name in vocabulary.DERIVED:
            return self.derived(expression)[0].error(expression.args[-1], rounding)
        return super().error(expression, rounding)

    def derived(self, call: Call) -> tuple["HostEvaluator", Any]:
        """The evaluator on the other graphs, and what to add to its values: NaN where there is none."""
        key, graphs = (call.name, *call.args[:-1]), self.measures.graphs
        members = self(call.args[0]) if call.name == "induced" else None
        if key not in self._derived:
            other = graphs.derived(call.name) if members is None else graphs.induced(members > 0)
            self._derived[key] = self._on(other, self._indices)
        return self._derived[key], 0 if members is None else 0 * members[0]

    def each(self, call: Call, compute: Callable[..., tuple], neutral: tuple) -> np.ndarray:
        """[len(neutral), K, B]: `compute(condition, evaluator)` at each index of a `for_all`.

        Beyond a graph's own range the values are `neutral`, and if it has no range they are NaN.
        """
        index, low, high, condition = call.args
        graphs = self.measures.graphs
        first = np.ceil(self._snapped(low)) + np.zeros_like(graphs.n)
        count = np.floor(self._snapped(high)) - first + 1
        count = np.where(count <= limits.FOR_ALL_VALUES, count, np.nan)
        steps = np.arange(np.fmax.reduce(count, initial=1))[:, None]
        values = np.empty((len(neutral), len(steps), len(first)))
        for rows in [slice(None)] if _broadcasts(index, condition) else range(len(steps)):
            clock.poll()
            value = self._on(graphs, self._indices | {index: first + steps[rows]})
            for own, part in zip(values, compute(condition, value)):
                own[rows] = part
        return np.where(steps < count, values, np.reshape(neutral, (-1, 1, 1)) + 0 * count)

    @cached_property
    def _on_arcs(self) -> "_ArcEvaluator":
        return _ArcEvaluator(self, self.measures.arc_list)

    def over_edges(self, how: str, term: Expression) -> Any:
        arcs, count = self._on_arcs, self.measures.vertices.shape[-1]
        graphs = arcs.listed.graph
        terms = np.broadcast_to(arcs(term), graphs.shape)
        if how == "sum":
            return np.bincount(graphs, arcs.listed.weight * terms, count)
        for negative in arcs.negative_roots(term):
            terms = np.where(negative, -np.inf if how == "max" else np.inf, terms)
        extremes = np.full(count, -np.inf if how == "max" else np.inf)
        (np.maximum if how == "max" else np.minimum).at(extremes, graphs, terms)
        return np.where(np.isinf(extremes), np.nan, extremes)


class _ArcEvaluator(Evaluator):
    """Values are [E], one for each arc of the whole batch. What needs only one end is taken from `whole`."""

    def __init__(self, whole: Evaluator, listed: ArcList):
        super().__init__(whole.measures)
        self._whole, self.listed = whole, listed

    def spread(self, values: Any) -> Any:
        """The value at each arc, of values whose shape is [], [B], [N, B], [N, 1, B] or [N, N, B]."""
        if np.ndim(values) == 0:
            return values
        graph, tail, head, _ = self.listed
        if values.ndim < 3:
            places = graph if values.ndim == 1 else head
        else:
            places = tail if values.shape[1] == 1 else (tail - graph) * len(values) + head
        return values.take(places, mode="wrap")  # which skips a check of the bounds

    def without_noise(self, expression: Expression) -> Any:
        """Works out the error only on the few arcs where the value is small."""
        values = self(expression)
        small = np.flatnonzero((np.abs(values) < _SMALL) & (values != 0))
        if len(small):
            values = values.copy()
            graph, tail, head, _ = self.listed
            few = _ArcEvaluator(self._whole, ArcList(graph[small], tail[small], head[small], 1))
            values[small] = Evaluator.without_noise(few, expression)
        return values

    def _compute(self, expression: Call | Pattern) -> Any:
        if _joins_ends(expression):
            return super()._compute(expression)
        return self.spread(self._whole(expression))

    def error(self, expression: Expression, rounding: float | None = None) -> Any:
        if _joins_ends(expression):
            return super().error(expression, rounding)
        return self.spread(self._whole.error(expression, rounding))


@lru_cache(4096)
def _joins_ends(expression: Expression) -> bool:
    """Whether it is arithmetic on variables at both ends of the edge."""
    ends = {vocabulary.VARIABLES[name][1] for name in vocabulary.free_variables(expression)}
    return len(ends) > 1 and vocabulary.invariant_of(expression) is None


@lru_cache(4096)
def _broadcasts(index: Expression, condition: Expression) -> bool:
    """Whether all values of the index can lie along one axis, as no part that uses it needs that axis."""
    return not any(
        isinstance(part, Call)
        and part.name in (*vocabulary.BINDERS, "for_all")
        and index in vocabulary.free_indices(part)
        for part in vocabulary.parts(condition)
    )
