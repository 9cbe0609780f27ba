"""Encloses the value of an expression on one graph."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from cem_jax import clock, limits
from cem_jax.checks import decimals
from cem_jax.checks.intervals import Interval, NegativeRoot, Undecided, Undefined, apply, point, total
from cem_jax.checks.invariants import Graph  # from there, so that every exact form is attached
from cem_jax.checks.own import own_value
from cem_jax.checks.terms import Term, Terms, contenders, distinct_terms
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import definition, substitute
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.printing import show
from cem_jax.notation.records import Call, Expression, Own, Pattern

# What is reported beside the verdict, and worked out once.
_FIGURES = {*INVARIANTS, *vocabulary.AGGREGATES, "count", "mean_over"}


class Evaluation:
    """Call it with an expression, to get an Interval, or else Undefined or Undecided raised.

    `known` holds the invariants met so far.
    """

    def __init__(self, graph: Graph):
        self.graph = graph
        self.known: dict[Expression, Interval] = {}
        self.left_out = False  # whether an extreme has left out a term with a negative number under a root
        self.sharp = False  # whether `known` has been cleared of what the graph can now give exactly
        self._derived: dict[Call, Evaluation] = {}
        self._ranges: set[Call] = set()  # the `for_all`s met so far
        self._cases = 0  # and how many values they range over

    def sharpen(self) -> None:
        """From now on prove integer eigenvalues exactly, and give NP-hard values their full time."""
        self.sharp = self.graph.sharp = True
        self.known = {part: value for part, value in self.known.items() if value.exact or type(part) is Own}
        for inner in self._derived.values():
            inner.sharpen()

    def figures(self) -> dict[str, str]:
        return {show(part): decimals.enclosure(value) for part, value in self.known.items()}

    def __call__(self, expression: Expression, term: Term = None) -> Interval:
        if isinstance(expression, Fraction):
            return point(expression)
        if isinstance(expression, Call) and not isinstance(expression, Own):
            name, args = expression.name, expression.args
            if term and name in vocabulary.VARIABLES:
                return _variable(name, *term)
            if name in vocabulary.DERIVED:
                return self._on_derived_graph(expression)
            if name == "for_all":
                return apply("and", *(self(case) for _, case in self.cases(expression)))
            if name not in _FIGURES:
                return apply(name, *[self(argument, term) for argument in args])
            if term and vocabulary.free_variables(expression):  # as when an eigenvalue's index varies
                return self._figure(expression, term)
        if expression not in self.known:
            self.known[expression] = self._figure(expression, None)
        return self.known[expression]

    def cases(self, for_all: Call) -> Iterator[tuple[int, Expression]]:
        """Each value of the index, with the condition for it."""
        index, first, last, condition = for_all.args
        start, stop = apply("ceil", self(first)), apply("floor", self(last))
        if start.infinite or stop.infinite:
            raise Undefined("the range of a for_all is infinite")
        if not (start.exact and stop.exact):
            raise Undecided("an end of a for_all's range cannot be told from an integer")
        if for_all not in self._ranges:
            self._ranges.add(for_all)
            self._cases += max(1, stop.low - start.low + 1)
        if self._cases > limits.FOR_ALL_VALUES:
            raise Undecided(f"for_all ranges over more than {limits.FOR_ALL_VALUES:,} values")
        for value in range(int(start.low), int(stop.low) + 1):
            clock.poll()
            yield value, substitute(condition, index, Fraction(value))

    def _figure(self, expression: Pattern | Call, term: Term) -> Interval:
        graph = self.graph
        match expression:
            case Pattern():
                return graph.value("copies", expression)
            case Own():
                return own_value(expression, graph.adjacency, graph.directed)
            case Call("induced_copies", (pattern,)):
                return graph.value("induced_copies", pattern)
            case Call("count", (vertices,)):
                return point(int(self._members(vertices).sum()))
            case Call("mean_over", (vertices, formula)):
                if not (members := self._members(vertices)).any():
                    raise Undefined("a mean over an empty set")
                return self._sum(formula, distinct_terms(graph, False, formula, members), int(members.sum()))
            case Call(name, (formula,)) if name in vocabulary.AGGREGATES:
                return self._aggregate(name, formula)
        name, args = expression.name, expression.args
        if INVARIANTS[name].formula:
            return Evaluation(graph)(definition(name))  # apart, so that its parts are not reported
        if INVARIANTS[name].argument == "S":
            return graph.value(name, self._members(args[0]))
        return graph.value(name, *[self(argument, term) for argument in args])

    def _aggregate(self, name: str, formula: Expression) -> Interval:
        over, operation = vocabulary.AGGREGATES[name]
        terms = distinct_terms(self.graph, over == "edge", formula)
        if operation == "sum":
            return self._sum(formula, terms, 2 if over == "edge" and not self.graph.directed else 1)
        values = []
        for index in contenders(formula, terms, operation, self):
            clock.poll()
            try:
                values.append(self(formula, (terms, index)))
            except NegativeRoot:
                self.left_out = True
        if not values:
            raise Undefined(f"{name} has no defined term")
        return apply(operation, *values)

    def _sum(self, formula: Expression, terms: Terms, divisor: int) -> Interval:
        weights = (point(Fraction(count, divisor)) for count in terms.counts.tolist())
        return total(apply("*", *pair) for pair in zip(weights, self._each(formula, terms)))

    def _each(self, formula: Expression, terms: Terms) -> list[Interval]:
        values = []
        for index in range(len(terms.counts)):
            clock.poll()
            try:
                values.append(self(formula, (terms, index)))
            except NegativeRoot as error:  # which no extreme further out may now leave out
                raise Undefined(str(error)) from None
        return values

    def _members(self, vertices: Expression) -> np.ndarray:
        """A set, as booleans [n]."""
        assert isinstance(vertices, Call)
        (argument,) = vertices.args
        if vertices.name == "where":
            terms = distinct_terms(self.graph, False, argument)
            truths = self._each(argument, terms)
            if not all(truth.exact for truth in truths):
                raise Undecided(f"at some vertex, the sides in {show(vertices)} are too close to separate")
            return np.array([truth.low for truth in truths], bool)[terms.classes]
        inner = self._members(argument)
        near = self.graph.adjacency[inner].any(axis=0)
        return near & ~inner if vertices.name == "outer_neighbours" else near

    def _on_derived_graph(self, call: Call) -> Interval:
        *sets, formula = call.args
        key = Call(call.name, tuple(sets))
        if key not in self._derived:
            self._derived[key] = Evaluation(getattr(self.graph, call.name)(*map(self._members, sets)))
        inner = self._derived[key]
        inner._cases = self._cases
        value = inner(formula)
        self._cases = inner._cases
        self.known |= {Call(call.name, (*sets, part)): figure for part, figure in inner.known.items()}
        self.left_out |= inner.left_out
        return value


def _variable(name: str, terms: Terms, index: int) -> Interval:
    numerator, denominator = (int(array[index]) for array in terms.variables[name])
    if not denominator:
        raise Undefined(f"{name} has no value at some vertex")
    return point(Fraction(numerator, denominator))
