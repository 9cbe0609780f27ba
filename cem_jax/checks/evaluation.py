"""Encloses the value of an expression on one graph."""

from fractions import Fraction

from cem_jax import clock
from cem_jax.checks.intervals import Interval, NegativeRoot, Undefined, apply, point, total
from cem_jax.checks.invariants import Graph
from cem_jax.checks.terms import Terms, contenders, distinct_terms
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import definition
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.records import Call, Expression, Pattern


class Evaluation:
    """Calling it may raise Undefined or Undecided. `known` holds the invariants met so far."""

    def __init__(self, graph: Graph):
        self.graph = graph
        self.known: dict[Expression, Interval] = {}
        self.left_out = False  # whether an extreme has left out a term with a negative number under a root

    def sharpen(self) -> None:
        """From now on prove integer eigenvalues exactly."""
        self.graph.sharp = True
        self.known = {part: value for part, value in self.known.items() if value.exact}

    def __call__(self, expression: Expression, term: tuple[Terms, int] | None = None) -> Interval:
        if isinstance(expression, Fraction):
            return point(expression)
        if isinstance(expression, Call) and term and expression.name in vocabulary.VARIABLES:
            return _variable(expression.name, *term)
        if isinstance(expression, Call) and not (
            expression.name in INVARIANTS or expression.name in vocabulary.AGGREGATES
        ):
            return apply(expression.name, *(self(argument, term) for argument in expression.args))
        if term and vocabulary.free_variables(expression):  # an eigenvalue whose index varies with the term
            return self._invariant(expression, term)
        if expression not in self.known:
            self.known[expression] = self._invariant(expression, None)
        return self.known[expression]

    def _invariant(self, expression: Pattern | Call, term: tuple[Terms, int] | None) -> Interval:
        if isinstance(expression, Pattern):
            return self.graph.value("copies", expression)
        name, args = expression.name, expression.args
        if name in vocabulary.AGGREGATES:
            return self._aggregate(name, args[0])
        if INVARIANTS[name].formula:
            return Evaluation(self.graph)(definition(name))  # apart, so that its parts are not reported
        return self.graph.value(name, *(self(argument, term) for argument in args))

    def _aggregate(self, name: str, formula: Expression) -> Interval:
        over, operation = vocabulary.AGGREGATES[name]
        terms = distinct_terms(self.graph, over == "edge", formula)
        summing = operation == "sum"
        values = []
        for index in range(len(terms.counts)) if summing else contenders(formula, terms, operation, self):
            clock.poll()
            try:
                values.append(self(formula, (terms, index)))
            except NegativeRoot as error:
                if summing:
                    raise Undefined(str(error)) from None
                self.left_out = True
        if summing:
            repeats = 2 if over == "edge" and not self.graph.directed else 1
            weights = (point(Fraction(count, repeats)) for count in terms.counts.tolist())
            return total(apply("*", weight, value) for weight, value in zip(weights, values))
        if not values:
            raise Undefined(f"{name} has no defined term")
        return apply(operation, *values)


def _variable(name: str, terms: Terms, index: int) -> Interval:
    numerator, denominator = (int(array[index]) for array in terms.variables[name])
    if not denominator:
        raise Undefined(f"{name} has no value at some vertex")
    return point(Fraction(numerator, denominator))
