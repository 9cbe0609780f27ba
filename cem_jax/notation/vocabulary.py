"""The names of the claim language, and what each takes. docs/claims.md defines them."""

from collections.abc import Iterator

from cem_jax.functions import Function
from cem_jax.notation.invariants import INVARIANTS, Cost, Invariant
from cem_jax.notation.records import Call, Comparison, Expression, Own, Pattern

FUNCTIONS = ("sqrt", "abs", "floor", "ceil", "exp", "log", "cos", "sin", "tan")
EXTREMES = ("min", "max")
COMPARISONS = ("<", "<=", "==", "!=", ">=", ">")
LOGIC = (*COMPARISONS, "and", "or", "not", "for_all")  # worth 1 or 0
SETS = ("where", "neighbours", "outer_neighbours")
DERIVED = ("induced", "complement", "square")  # their last argument is taken on another graph
_OWN_NANOSECONDS = 1e5  # a guess at the cost of a user's function

_AT_VERTICES = [invariant for invariant in INVARIANTS.values() if invariant.scope == "vertex"]
# Each variable's invariant, and the end of an edge at which it is taken: 0, 1, or None at a vertex.
VARIABLES: dict[str, tuple[Invariant, int | None]] = {
    **{invariant.name: (invariant, None) for invariant in _AT_VERTICES},
    **{name: (invariant, end) for invariant in _AT_VERTICES for end, name in enumerate(invariant.ends)},
}
# Each aggregate's range and operation.
AGGREGATES = {f"{over}_{how}": (over, how) for over in ("vertex", "edge") for how in ("sum", "max", "min")}
BINDERS = (*AGGREGATES, "where", "mean_over")  # their last argument may use variables

BARE_NAMES = {"pi", *VARIABLES, *(name for name, invariant in INVARIANTS.items() if not invariant.argument)}
NAMES = sorted(
    {*BARE_NAMES, *FUNCTIONS, *EXTREMES, *INVARIANTS, *BINDERS, *SETS, *DERIVED, "count", "for_all"}
)


def variables_of(binder: str) -> tuple[str, ...]:
    """The variables that the binder's last argument may use."""
    at_vertices = not binder.startswith("edge_")
    return tuple(name for name, (_, end) in VARIABLES.items() if (end is None) == at_vertices)


def variables_in(name: str, position: int, outer: tuple[str, ...]) -> tuple[str, ...]:
    """The variables that this argument of a call may use, given those that the call itself may."""
    if name in BINDERS and (name, position) != ("mean_over", 0):
        return variables_of(name)
    return () if name in (*DERIVED, "for_all") else outer


def is_set(expression: Expression) -> bool:
    return isinstance(expression, Call) and expression.name in SETS


def is_index(expression: Expression) -> bool:
    """Whether this is the name that a `for_all` binds."""
    return isinstance(expression, Call) and expression.name.startswith("$")


def is_condition(expression: Expression) -> bool:
    """Whether this is worth 1 or 0, for true or false."""
    if not isinstance(expression, Call):
        return False
    if expression.name in DERIVED:
        return is_condition(expression.args[-1])
    invariant = invariant_of(expression)
    return invariant.scope == "predicate" if invariant else expression.name in LOGIC


def joined_by(connective: str, expression: Expression) -> tuple[Expression, ...]:
    """The parts of an `and`, or of an `or`. Anything else is its own only part."""
    if isinstance(expression, Call) and expression.name == connective:
        return expression.args
    return (expression,)


def invariant_of(part: Expression) -> Invariant | None:
    """The record of the invariant that this part names; None for numbers, arithmetic and aggregates."""
    if isinstance(part, Pattern):
        return INVARIANTS["copies"]
    if not isinstance(part, Call):
        return None
    if isinstance(part, Own):
        cost = (Cost(part.name, _OWN_NANOSECONDS, 0),)
        return Invariant(part.name, "The user's own", digraphs=True, cost=cost, whole=False)
    return VARIABLES[part.name][0] if part.name in VARIABLES else INVARIANTS.get(part.name)


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression and all that it holds."""
    yield expression
    if isinstance(expression, Call) and expression.name != "induced_copies":
        for argument in expression.args:
            yield from parts(argument)


def invariants_in(*expressions: Expression) -> list[Invariant]:
    named = (invariant_of(part) for expression in expressions for part in parts(expression))
    return list(dict.fromkeys(filter(None, named)))


def free_variables(expression: Expression) -> frozenset[str]:
    """The variables that the expression takes from an aggregate, `where` or `mean_over` around it."""
    if not isinstance(expression, Call) or expression.name in BINDERS:
        return frozenset()
    if expression.name in VARIABLES:
        return frozenset([expression.name])
    return frozenset().union(*map(free_variables, expression.args))


def free_indices(expression: Expression) -> frozenset[Expression]:
    """The indices that the expression takes from a `for_all` around it."""
    if not isinstance(expression, Call):
        return frozenset()
    if is_index(expression):
        return frozenset([expression])
    inside = frozenset().union(*map(free_indices, expression.args))
    return inside - {expression.args[0]} if expression.name == "for_all" else inside


def formulas_of(stated: Comparison | Expression | Function) -> tuple[Expression, ...]:
    """The sides of a comparison, or the formula itself. A user's function has none."""
    if isinstance(stated, Comparison):
        return stated.left, stated.right
    return () if isinstance(stated, Function) else (stated,)


def own_in(*stated: Comparison | Expression | Function) -> list[Own]:
    """The user's invariants that these name, each once."""
    formulas = (formula for one in stated for formula in formulas_of(one))
    return list(dict.fromkeys(part for side in formulas for part in parts(side) if isinstance(part, Own)))
