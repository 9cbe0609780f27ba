"""The invariants that are defined by others, and those that a quotient determines."""

from fractions import Fraction

from cem_jax.invariants import arithmetic
from cem_jax.notation.records import Call, Expression, Pattern
from cem_jax.notation.vocabulary import AGGREGATES, EIGENVALUES, VARIABLES, walk

ONE = Fraction(1)

_D, _DI, _DJ = Call("d"), Call("di"), Call("dj")
DEFINITIONS = {
    "min_degree": Call("vertex_min", (_D,)),
    "max_degree": Call("vertex_max", (_D,)),
    "average_degree": Call("/", (Call("vertex_sum", (_D,)), Call("n"))),
    "randic": Call("edge_sum", (Call("/", (ONE, Call("sqrt", (Call("*", (_DI, _DJ)),)))),)),
    "harmonic": Call("edge_sum", (Call("/", (Fraction(2), Call("+", (_DI, _DJ)))),)),
}

_OF_QUOTIENTS = {"n", "edges", *DEFINITIONS, *AGGREGATES, *VARIABLES}
_QUOTIENT_ROOTS = {Call(name, (ONE,)) for name in EIGENVALUES if name != "distance_eigenvalue"}


def invariants(*expressions: Expression) -> list[Call | Pattern]:
    """The parts that are not arithmetic, each once, those inside aggregates and indices included."""
    parts = dict.fromkeys(part for expression in expressions for part in walk(expression))
    return [part for part in parts if not isinstance(part, Fraction) and part.name not in arithmetic.NAMES]


def quotient_determines(expression: Expression) -> bool:
    """Whether the expression can be evaluated on `Quotients`."""
    return all(
        isinstance(part, Call) and (part.name in _OF_QUOTIENTS or part in _QUOTIENT_ROOTS)
        for part in invariants(expression)
    )
