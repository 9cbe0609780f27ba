"""The kinds of names in an expression."""

from collections.abc import Iterator
from fractions import Fraction

from cem_jax.invariants import arithmetic
from cem_jax.notation.records import Call, Expression, Pattern

ONE = Fraction(1)
LOCALS = frozenset({"d", "m", "di", "mi", "dj", "mj"})
AGGREGATES = frozenset(f"{over}_{how}" for over in ("vertex", "edge") for how in ("sum", "max", "min"))

_D, _DI, _DJ = Call("d"), Call("di"), Call("dj")
DEFINITIONS = {
    "min_degree": Call("vertex_min", (_D,)),
    "max_degree": Call("vertex_max", (_D,)),
    "average_degree": Call("/", (Call("vertex_sum", (_D,)), Call("n"))),
    "randic": Call("edge_sum", (Call("/", (ONE, Call("sqrt", (Call("*", (_DI, _DJ)),)))),)),
    "harmonic": Call("edge_sum", (Call("/", (Fraction(2), Call("+", (_DI, _DJ)))),)),
}

_OF_QUOTIENTS = {"n", "edges", *DEFINITIONS, *AGGREGATES}
_QUOTIENT_ROOTS = {Call(f"{matrix}_eigenvalue", (ONE,)) for matrix in ("adjacency", "laplacian", "signless")}


def invariants(expression: Expression) -> Iterator[Call | Pattern]:
    """Every invariant in an expression, those inside aggregates and indices included."""
    if isinstance(expression, Pattern):
        yield expression
    elif isinstance(expression, Call):
        if expression.name not in arithmetic.NAMES | LOCALS:
            yield expression
        for argument in expression.args:
            yield from invariants(argument)


def quotient_determines(expression: Expression) -> bool:
    """Whether the expression can be evaluated on `Quotients`."""
    return all(
        isinstance(part, Call) and (part.name in _OF_QUOTIENTS or part in _QUOTIENT_ROOTS)
        for part in invariants(expression)
    )
