"""What each operator and function takes: numbers, sets of vertices, or conditions."""

from fractions import Fraction

from cem_jax import limits
from cem_jax.errors import InputError
from cem_jax.notation import vocabulary
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.printing import show
from cem_jax.notation.records import Call, Expression, Own

SET_FOR_NUMBER = "a set of vertices stands where a number belongs; its size is count(...)."

# In the letters of docs/claims.md: S is a set, c a condition, and any other a number.
_PARAMETERS = {
    **dict.fromkeys((*vocabulary.FUNCTIONS, *vocabulary.AGGREGATES, "complement", "square"), "f"),
    **dict.fromkeys(("count", "neighbours", "outer_neighbours"), "S"),
    **dict.fromkeys(("mean_over", "induced"), "Sf"),
    **{name: known.argument for name, known in INVARIANTS.items() if known.argument in ("k", "S")},
    "where": "c",
    "for_all": "kabc",
}
_COUNTS = {1: "one argument", 2: "two arguments", 4: "four arguments"}


def checked_call(name: str, args: tuple[Expression, ...]) -> Call:
    """Raises an InputError, to which the parser adds the position, if the arguments do not fit."""
    if name == "not" and isinstance(args[0], Own):
        return Call("==", (args[0], Fraction(0)))
    if name in vocabulary.EXTREMES and len(args) < 2:
        raise InputError(f"{name} takes two or more arguments; see also vertex_{name}.")
    parameters = _PARAMETERS.get(name, ("c" if name in ("and", "or", "not") else "f") * len(args))
    if len(args) != len(parameters):
        raise InputError(f"{name} takes {_COUNTS[len(parameters)]}: {name}({', '.join(parameters)}).")
    call = Call(name, tuple(_checked(name, *pair) for pair in zip(parameters, args)))
    _check_constants(call)
    return call


def as_condition(expression: Expression) -> Expression | None:
    """The expression as a condition, or None. The user's own invariant may serve as a predicate."""
    if isinstance(expression, Own):
        return Call("==", (expression, Fraction(1)))
    return expression if vocabulary.is_condition(expression) else None


def is_unclear_chain(links: list[Expression]) -> bool:
    """Whether it may well mean more than its links: `is_tree == n > 3`, `n < 3 == 1` or `a != b != c`."""
    equations = [link for link in links if isinstance(link, Call) and link.name in ("==", "!=")]
    return (
        any(vocabulary.is_condition(side) for call in equations for side in call.args)
        or any(all(isinstance(side, Fraction) for side in call.args) for call in equations)
        or sum(call.name == "!=" for call in equations) > 1
    )


def _checked(name: str, parameter: str, argument: Expression) -> Expression:
    if parameter == "c":
        if (condition := as_condition(argument)) is None:
            raise InputError(f"{name} needs a comparison or a predicate, not {show(argument)[:40]}.")
        return condition
    if parameter == "S" and not vocabulary.is_set(argument):
        raise InputError(f"{name} needs a set of vertices, such as where(d == 2), not {show(argument)[:40]}.")
    if parameter != "S" and vocabulary.is_set(argument):
        raise InputError(SET_FOR_NUMBER)
    return argument


def _check_constants(call: Call) -> None:
    match call:
        case Call("for_all", (_, Fraction() as first, Fraction() as last, _)):
            if last - first >= limits.FOR_ALL_VALUES:
                raise InputError(f"for_all may range over {limits.FOR_ALL_VALUES:,} values at most.")
        case Call(name, (Fraction() as k,)) if name in INVARIANTS and INVARIANTS[name].first:
            if not k or k % 1:
                raise InputError("eigenvalues count from 1, the largest, or from -1, the smallest.")
