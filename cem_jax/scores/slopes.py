"""Slopes for the search, where a maximum, a minimum or the girth is flat. Formulas come expanded.

Mending one of ten vertices leaves `max_degree` as it was. Their excess, summed, falls with each.
"""

from fractions import Fraction
from functools import lru_cache

from cem_jax.invariants.forms import SHORT_CYCLES
from cem_jax.notation.definitions import is_whole
from cem_jax.notation.records import Call, Expression
from cem_jax.notation.vocabulary import AGGREGATES, COMPARISONS

TIE_BREAK = Fraction(9, 10)  # the most that it takes off a score

_ZERO, _ONE = Fraction(0), Fraction(1)
_DIAMETER = Call("vertex_max", (Call("eccentricity"),))


def _extreme(expression: Expression) -> tuple[str, str, Expression] | None:
    """The range, the operation and the term, if this is a maximum or a minimum over vertices or edges."""
    match expression:
        case Call("neg", (inner,)) if found := _extreme(inner):
            return found[0], "min" if found[1] == "max" else "max", Call("neg", (found[2],))
        case Call(name, (term,)) if name in AGGREGATES and AGGREGATES[name][1] != "sum":
            return *AGGREGATES[name], term
    return None


def is_flat(objective: Expression, sign: int) -> bool:
    """Whether the objective is a whole number that gains only when all the terms that attain it do."""
    extreme = _extreme(objective)
    return extreme is not None and extreme[1] == ("min" if sign > 0 else "max") and is_whole(objective)


def tie_broken(objective: Expression, sign: int) -> Expression:
    """A flat objective, made worse by a fraction that grows with the number that attain it."""
    ties = excess(Call(">" if sign > 0 else "<", (objective, objective)))
    fraction = Call("/", (ties, Call("+", (ties, _ONE))))
    return Call("-", (objective, Call("*", (sign * TIE_BREAK, fraction))))


@lru_cache(4096)
def excess(constraint: Expression) -> Expression:
    """How widely a broken comparison is broken. It is 0 for any other condition, or if it has no slope."""
    if not isinstance(constraint, Call) or constraint.name not in COMPARISONS:
        return _ZERO
    operator, (left, right) = constraint.name, constraint.args
    if operator == "==":
        return _sum(excess(Call("<=", (left, right))), excess(Call(">=", (left, right))))
    if operator == "!=":
        return _ZERO
    low, high = (left, right) if operator.startswith("<") else (right, left)
    floor, ceiling = low, high
    # In a graph that should be regular, each extreme would be a moving limit for the other.
    match _extreme(low), _extreme(high):
        case ("vertex", "max", term), ("vertex", "min", same) if term == same:
            floor = ceiling = Call("/", (Call("vertex_sum", (term,)), Call("n")))
    if operator in ("<", ">"):
        floor, ceiling = Call("+", (floor, _ONE)), Call("-", (ceiling, _ONE))
    return _sum(_past(low, "max", ceiling), _past(high, "min", floor))


def _sum(first: Expression, second: Expression) -> Expression:
    return second if first == 0 else first if second == 0 else Call("+", (first, second))


def _past(side: Expression, operation: str, limit: Expression) -> Expression:
    """If `side` is such an extreme, the sum of how far its terms lie past the limit."""
    if operation == "max" and side == _DIAMETER:  # its terms are themselves maxima, over the pairs
        return Call("distance_excess", (limit,))
    if operation == "min" and side == Call("neg", (_DIAMETER,)):
        return Call("distance_excess", (Call("neg", (limit,)),))
    if operation == "min" and side == Call("girth"):
        return Call(SHORT_CYCLES.name, (limit,))
    match _extreme(side):
        case over, how, term if how == operation:
            past = Call("-", (term, limit) if how == "max" else (limit, term))
            return Call(f"{over}_sum", (Call("max", (past, _ZERO)),))
    return _ZERO
