"""The host's evaluator. It takes a term over edges only on the arcs that are there.

That equals the device's way, on all pairs of vertices, which in NumPy is several times slower.
"""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from cem_jax.invariants.expressions import Evaluator
from cem_jax.notation import vocabulary
from cem_jax.notation.records import Call, Expression, Pattern

_SMALL = 1e-2  # rounding errors reach this only among terms above 25,000


class HostEvaluator(Evaluator):
    @cached_property
    def _on_arcs(self) -> "_ArcEvaluator":
        return _ArcEvaluator(self, np.flatnonzero(self.measures.arcs > 0))

    def over_edges(self, how: str, term: Expression) -> Any:
        arcs, count = self._on_arcs, self.measures.vertices.shape[-1]
        terms, graphs = np.broadcast_to(arcs(term), arcs.graph.shape), arcs.graph
        if how == "sum":
            return np.bincount(graphs, arcs.spread(self.measures.arcs) * terms, count)
        for negative in arcs.negative_roots(term):
            terms = np.where(negative, -np.inf if how == "max" else np.inf, terms)
        extremes = np.full(count, -np.inf if how == "max" else np.inf)
        (np.maximum if how == "max" else np.minimum).at(extremes, graphs, terms)
        return np.where(np.isinf(extremes), np.nan, extremes)


class _ArcEvaluator(Evaluator):
    """Values are [E], one for each arc of the whole batch. What needs only one end is taken from `whole`."""

    def __init__(self, whole: Evaluator, places: np.ndarray):
        """`places` are those of the arcs in the flattened [N, N, B]."""
        super().__init__(whole.measures)
        self._whole, self._places, (size, count) = whole, places, whole.measures.vertices.shape
        tail = places // (size * count)
        self._at_head = places - tail * (size * count)
        self.graph = self._at_head - self._at_head // count * count
        self._at_tail = tail * count + self.graph

    def spread(self, values: Any) -> Any:
        """From [], [B], [N, B], [N, 1, B] or [N, N, B]."""
        if np.ndim(values) == 0:
            return values
        by_shape = (self.graph, self._at_head, self._places if values.shape[1:2] != (1,) else self._at_tail)
        return values.take(by_shape[values.ndim - 1], mode="wrap")  # which skips a check of the bounds

    def without_noise(self, expression: Expression) -> Any:
        """Works out the error only on the few arcs where the value is small."""
        values = self(expression)
        small = np.flatnonzero((np.abs(values) < _SMALL) & (values != 0))
        if len(small):
            values = values.copy()
            few = _ArcEvaluator(self._whole, self._places[small])
            values[small] = Evaluator.without_noise(few, expression)
        return values

    def _compute(self, expression: Call | Pattern) -> Any:
        return (
            super()._compute(expression) if _joins_ends(expression) else self.spread(self._whole(expression))
        )

    def error(self, expression: Expression, rounding: float | None = None) -> Any:
        if _joins_ends(expression):
            return super().error(expression, rounding)
        return self.spread(self._whole.error(expression, rounding))


@lru_cache(4096)
def _joins_ends(expression: Expression) -> bool:
    """Whether it is arithmetic on variables at both ends of the edge."""
    ends = {vocabulary.VARIABLES[name][1] for name in vocabulary.free_variables(expression)}
    return len(ends) > 1 and vocabulary.invariant_of(expression) is None
