"""The names of the claim language, and what each takes. docs/claims.md defines them."""

from collections.abc import Iterator

from cem_jax.notation.invariants import INVARIANTS, Invariant
from cem_jax.notation.records import Call, Expression, Pattern

FUNCTIONS = ("sqrt", "abs", "floor", "ceil", "log", "cos", "sin")
EXTREMES = ("min", "max")

_AT_VERTICES = [invariant for invariant in INVARIANTS.values() if invariant.scope == "vertex"]
# Each variable's invariant, and the end of an edge at which it is taken: 0, 1, or None at a vertex.
VARIABLES: dict[str, tuple[Invariant, int | None]] = {
    **{invariant.name: (invariant, None) for invariant in _AT_VERTICES},
    **{name: (invariant, end) for invariant in _AT_VERTICES for end, name in enumerate(invariant.ends)},
}
# Each aggregate's range and operation.
AGGREGATES = {f"{over}_{how}": (over, how) for over in ("vertex", "edge") for how in ("sum", "max", "min")}

BARE_NAMES = {"pi", *VARIABLES, *(name for name, invariant in INVARIANTS.items() if not invariant.argument)}
NAMES = sorted({*BARE_NAMES, *FUNCTIONS, *EXTREMES, *INVARIANTS, *AGGREGATES})


def variables_of(aggregate: str) -> tuple[str, ...]:
    """The variables that the aggregate's term may use."""
    at_vertices = AGGREGATES[aggregate][0] == "vertex"
    return tuple(name for name, (_, end) in VARIABLES.items() if (end is None) == at_vertices)


def invariant_of(part: Expression) -> Invariant | None:
    """The record of the invariant that this part names; None for numbers, arithmetic and aggregates."""
    if isinstance(part, Pattern):
        return INVARIANTS["copies"]
    if not isinstance(part, Call):
        return None
    return VARIABLES[part.name][0] if part.name in VARIABLES else INVARIANTS.get(part.name)


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression and all that it holds."""
    yield expression
    if isinstance(expression, Call):
        for argument in expression.args:
            yield from parts(argument)


def invariants_in(*expressions: Expression) -> list[Invariant]:
    named = (invariant_of(part) for expression in expressions for part in parts(expression))
    return list(dict.fromkeys(filter(None, named)))


def free_variables(expression: Expression) -> frozenset[str]:
    """The variables that the expression takes from an aggregate around it."""
    if not isinstance(expression, Call) or expression.name in AGGREGATES:
        return frozenset()
    if expression.name in VARIABLES:
        return frozenset([expression.name])
    return frozenset().union(*map(free_variables, expression.args))
