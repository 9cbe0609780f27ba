"""Rewrites a formula in primitive invariants, so that special cases follow its meaning, not its spelling."""

from fractions import Fraction
from functools import cache

from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.parser import parse_formula
from cem_jax.notation.records import Call, Expression, Own
from cem_jax.notation.vocabulary import AGGREGATES, DERIVED, LOGIC, invariant_of, is_index

_ALWAYS_WHOLE = {"floor", "ceil", "count", *LOGIC}
_KEEP_WHOLE = {"+", "-", "*", "%", "neg", "abs", "min", "max", *AGGREGATES} - {"edge_sum"}


def specialise(call: Call) -> Call:
    """`spectral_radius` for `adjacency_eigenvalue(1)`, and the like; any other call as it is."""
    invariant = INVARIANTS.get(call.name)
    return Call(invariant.first) if invariant and invariant.first and call.args == (1,) else call


@cache
def definition(name: str) -> Expression:
    return parse_formula(INVARIANTS[name].formula)


def expand(expression: Expression) -> Expression:
    """The same value, with every invariant that has a formula replaced by it.

    >>> expand(parse_formula("max_degree + 1")) == parse_formula("vertex_max(d) + 1")
    True
    """
    if not isinstance(expression, Call) or isinstance(expression, Own):
        return expression
    if expression.name in INVARIANTS and INVARIANTS[expression.name].formula:
        return expand(definition(expression.name))
    return specialise(Call(expression.name, tuple(map(expand, expression.args))))


def substitute(expression: Expression, index: Expression, value: Fraction) -> Expression:
    """The expression with this value in place of a `for_all`'s index."""
    if not isinstance(expression, Call) or not expression.args:
        return value if expression == index else expression
    return Call(expression.name, tuple(substitute(argument, index, value) for argument in expression.args))


def is_whole(expression: Expression) -> bool:
    """Whether an expanded expression is plainly a whole number on every graph."""
    if isinstance(expression, Fraction):
        return expression.denominator == 1
    if invariant := invariant_of(expression):
        return invariant.whole
    assert isinstance(expression, Call)
    if expression.name in DERIVED:
        return is_whole(expression.args[-1])
    if expression.name in _ALWAYS_WHOLE or is_index(expression):
        return True
    return expression.name in _KEEP_WHOLE and all(map(is_whole, expression.args))
