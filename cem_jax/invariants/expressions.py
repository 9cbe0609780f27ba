"""Evaluates expressions of the claim language on a batch. What is undefined is NaN."""

import copy
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import jax.numpy as jnp
from jax import Array, lax

from cem_jax.invariants import aggregates, arithmetic, subgraphs
from cem_jax.invariants.batches import Graphs, Quotients
from cem_jax.invariants.connectivity import unreached
from cem_jax.invariants.costs import cost
from cem_jax.invariants.definitions import DEFINITIONS, ONE, invariants, quotient_determines
from cem_jax.invariants.measures import GraphMeasures, QuotientMeasures
from cem_jax.notation.records import Call, Expression, Pattern
from cem_jax.notation.vocabulary import AGGREGATES, VARIABLES

__all__ = ["cost", "evaluate", "quotient_determines", "unreached"]


def evaluate(
    choices: Sequence[tuple[Expression, ...]], which: Array, batch: Graphs | Quotients, directed: bool = False
) -> tuple[Array, ...]:
    """The [B] float32 values of the expressions in `choices[which]`. All choices have the same length.

    One program serves every choice. An invariant that several of them name is compiled once, and is
    computed whichever is chosen.
    """
    measures = QuotientMeasures(batch) if isinstance(batch, Quotients) else GraphMeasures(batch, directed)
    shared = _Evaluator(measures, {})
    if len(choices) == 1:
        return shared.results(choices[0])
    for part, count in Counter(part for choice in choices for part in invariants(*choice)).items():
        if count > 1 and part.name not in AGGREGATES:
            shared.value(part)
    return lax.switch(which, [partial(shared.branch, choice) for choice in choices])


class _Evaluator:
    """Values broadcast against each other: [B] for a graph, [N, B] for a vertex, [N, N, B] for an edge."""

    def __init__(self, measures: GraphMeasures | QuotientMeasures, known: dict[Expression, Array]) -> None:
        self.measures, self.known = measures, known

    def results(self, expressions: tuple[Expression, ...]) -> tuple[Array, ...]:
        return tuple(jnp.broadcast_to(self.value(item), self.measures.n.shape) for item in expressions)

    def branch(self, expressions: tuple[Expression, ...]) -> tuple[Array, ...]:
        """Equals `results`, but keeps nothing: what is traced in one branch must not reach another."""
        return _Evaluator(copy.copy(self.measures), dict(self.known)).results(expressions)

    def value(self, expression: Expression) -> Array:
        if expression not in self.known:
            self.known[expression] = self._compute(expression)
        return self.known[expression]

    def _compute(self, expression: Expression) -> Array:
        measures = self.measures
        match expression:
            case Fraction():
                return jnp.float32(float(expression))
            case Call(name) if name in arithmetic.NAMES:
                return arithmetic.apply(expression, self.value)
            case Call(name) if name in VARIABLES:
                values = measures.d if name[0] == "d" else measures.m
                return values[:, None] if name.endswith("i") else values
            case Call(name) if name in DEFINITIONS:
                return self.value(DEFINITIONS[name])
            case Call(name, (term,)) if name in AGGREGATES:
                return self._aggregate(name, self.value(term))
            case Call("n"):
                return measures.n
            case Call("edges"):
                return aggregates.total(measures.vertices, measures.d) / (1 if measures.directed else 2)
            case Call(name, (k,)) if k == ONE:
                return measures.largest_eigenvalue(name.removesuffix("_eigenvalue"))
        if not isinstance(measures, GraphMeasures):
            raise ValueError(f"a quotient does not determine {expression.name}")
        if isinstance(expression, Pattern):
            return subgraphs.copies(expression, measures.graphs).astype(jnp.float32)
        if expression.name == "distance_excess":
            return measures.distance_excess(self.value(expression.args[0]))
        if expression.args:
            index = arithmetic.snap(self.value(expression.args[0]))
            return measures.eigenvalue(expression.name.removesuffix("_eigenvalue"), index)
        return getattr(measures, expression.name)()

    def _aggregate(self, name: str, terms: Array) -> Array:
        over, how = name.split("_")
        weights = self.measures.vertices if over == "vertex" else self.measures.arcs
        if how == "sum":
            twice = over == "edge" and not self.measures.directed
            return aggregates.total(weights, terms) / (2 if twice else 1)
        return aggregates.greatest(weights, terms) if how == "max" else -aggregates.greatest(weights, -terms)
