"""Slopes for the search, where a maximum or a minimum is flat.

Mending one of ten vertices leaves `max_degree` as it was. Their excess, summed, falls with each.
"""

from fractions import Fraction

from cem_jax.invariants.definitions import DEFINITIONS, ONE
from cem_jax.notation.records import Call, Comparison, Expression, Question

TIE_BREAK = Fraction(9, 10)  # the most that it takes off a score

_ZERO = Fraction(0)
_LEAST, _GREATEST = Call("min_degree"), Call("max_degree")
_FLAT = {1: (_LEAST,), -1: (_GREATEST, Call("diameter"))}  # to maximize, and to minimize


def flat(question: Question) -> bool:
    """Whether the objective is a whole number that moves only when all that attain it do."""
    return question.goal in _FLAT[question.sign]


def tie_broken(objective: Expression, sign: int) -> Expression:
    """A flat objective, made worse by a fraction that grows with the number that attain it."""
    ties = excess(Comparison(objective, ">" if sign > 0 else "<", objective))
    fraction = Call("/", (ties, Call("+", (ties, ONE))))
    return Call("-", (objective, Call("*", (sign * TIE_BREAK, fraction))))


def excess(constraint: Comparison) -> Expression:
    """How widely a broken constraint is broken. It is 0 for one that limits no extreme."""
    left, operator, right = constraint.left, constraint.operator, constraint.right
    if operator == "==":
        return Call("+", (excess(Comparison(left, "<=", right)), excess(Comparison(left, ">=", right))))
    if operator == "!=":
        return _ZERO
    low, high = (left, right) if operator.startswith("<") else (right, left)
    # In a graph that should be regular, each extreme would be a moving limit for the other.
    floor, ceiling = (Call("average_degree"),) * 2 if (low, high) == (_GREATEST, _LEAST) else (low, high)
    if operator in ("<", ">"):
        floor, ceiling = Call("+", (floor, ONE)), Call("-", (ceiling, ONE))
    return Call("+", (_past(low, "max", ceiling), _past(high, "min", floor)))


def _past(side: Expression, extreme: str, limit: Expression) -> Expression:
    """If `side` is such an extreme, the sum of how far its terms lie past the limit."""
    match DEFINITIONS.get(side.name, side) if isinstance(side, Call) else side:
        case Call("diameter") if extreme == "max":
            return Call("distance_excess", (limit,))
        case Call(name, (term,)) if name.endswith(f"_{extreme}"):
            past = Call("-", (term, limit) if extreme == "max" else (limit, term))
            return Call(name.replace(extreme, "sum"), (Call("max", (past, _ZERO)),))
    return _ZERO
