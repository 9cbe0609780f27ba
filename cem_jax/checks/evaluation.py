"""Encloses the value of an expression on one graph."""

from contextlib import suppress
from fractions import Fraction

from cem_jax.checks.intervals import Interval, Undefined, apply, point, total
from cem_jax.checks.invariants import Invariants
from cem_jax.checks.subgraphs import count_copies
from cem_jax.checks.terms import Terms, contenders, distinct_terms
from cem_jax.notation import vocabulary
from cem_jax.notation.claims import parse_expression
from cem_jax.notation.records import Call, Expression, Pattern

_DEFINITIONS = {
    "randic": parse_expression("edge_sum(1/sqrt(di*dj))"),
    "harmonic": parse_expression("edge_sum(2/(di + dj))"),
}
_NAMED = {*vocabulary.INVARIANTS, *vocabulary.EIGENVALUES, *vocabulary.AGGREGATES}


class Evaluation:
    """Calling it may raise Undefined or Undecided. `known` holds the invariants met so far."""

    def __init__(self, graph: Invariants):
        self.graph = graph
        self.sharp = False
        self.known: dict[Expression, Interval] = {}

    def sharpen(self) -> None:
        """From now on prove integer eigenvalues exactly, which is slow and seldom needed."""
        self.sharp = True
        self.known = {part: value for part, value in self.known.items() if value.exact}

    def __call__(self, expression: Expression, term: tuple[Terms, int] | None = None) -> Interval:
        if isinstance(expression, Fraction):
            return point(expression)
        if isinstance(expression, Call) and expression.name not in _NAMED:
            if term and expression.name in vocabulary.VARIABLES:
                return _variable(expression.name, *term)
            return apply(expression.name, *(self(argument, term) for argument in expression.args))
        if term and vocabulary.free_variables(expression):  # an eigenvalue whose index varies with the term
            return self._invariant(expression, term)
        if expression not in self.known:
            self.known[expression] = self._invariant(expression, None)
        return self.known[expression]

    def _invariant(self, expression: Pattern | Call, term: tuple[Terms, int] | None) -> Interval:
        if isinstance(expression, Pattern):
            return point(int(count_copies(self.graph.adjacency, expression)))
        call = _DEFINITIONS.get(expression.name, expression)
        assert isinstance(call, Call)
        if call.name in vocabulary.AGGREGATES:
            return self._aggregate(call.name, call.args[0])
        if call.name in vocabulary.EIGENVALUES:
            return self.graph.eigenvalue(call.name, self(call.args[0], term), self.sharp)
        return self.graph.value(call.name, self.sharp)

    def _aggregate(self, name: str, formula: Expression) -> Interval:
        over, operation = name.split("_")
        terms = distinct_terms(self.graph, over == "edge", formula)
        if operation == "sum":
            repeats = 2 if over == "edge" and not self.graph.directed else 1
            return total(
                apply("*", point(Fraction(count, repeats)), self(formula, (terms, index)))
                for index, count in enumerate(terms.counts.tolist())
            )
        values = []
        for index in contenders(formula, terms, operation == "max", self):
            with suppress(Undefined):
                values.append(self(formula, (terms, index)))
        if not values:
            raise Undefined(f"{name} has no defined term")
        return apply(operation, *values)


def _variable(name: str, terms: Terms, index: int) -> Interval:
    numerator, denominator = (int(array[index]) for array in terms.variables[name])
    if not denominator:
        raise Undefined("a vertex with no neighbours has no mean degree of neighbours")
    return point(Fraction(numerator, denominator))
