"""By how much a condition fails. Conditions come from conditions.py; the values are [B], NaN if undefined."""

import operator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from cem_jax.notation import vocabulary
from cem_jax.notation.records import Call, Expression
from cem_jax.scores import slopes

FAILS_AT_EQUALITY = ("<", ">", "!=")
BARELY = 1e-20  # the margin of a condition that fails at its very boundary


class Margin(NamedTuple):
    """The `amount` is positive just where the condition fails. The sides are of the part that decides it."""

    amount: Any
    left: Any
    right: Any


def denied(amount: Any, xp: Any) -> Any:
    """The margin of the opposite condition."""
    return xp.where(amount == 0, BARELY, xp.where(amount == BARELY, 0, -amount))


def margin(condition: Expression, value: Any) -> Margin:
    """That of an `and` or a `for_all` is the largest of its parts', and that of an `or` the least."""
    assert isinstance(condition, Call)
    xp, name, args = value.xp, condition.name, condition.args
    if name in vocabulary.COMPARISONS:
        gap = value.gap(*args)
        amount = {"<": gap, ">": -gap, "=": xp.abs(gap), "!": -xp.abs(gap)}[name[0]]
        if name in FAILS_AT_EQUALITY:
            amount = xp.where(gap == 0, BARELY, amount)
        return Margin(amount, *map(value, args))
    if name == "not":
        inner = margin(args[0], value)
        return inner._replace(amount=denied(inner.amount, xp))
    if name in ("and", "or"):
        beats = operator.gt if name == "and" else operator.lt

        def deciding(first: Margin, second: Margin) -> Margin:
            later = beats(second.amount, first.amount) | xp.isnan(second.amount)
            return Margin(*(xp.where(later, new, old) for new, old in zip(second, first)))

        return reduce(deciding, (margin(part, value) for part in args))
    if name == "for_all":
        parts = value.each(condition, margin, Margin(-np.inf, 0, 0))
        amount, left, right = parts[:, parts[0].argmax(0), np.arange(parts.shape[-1])]
        return Margin(np.where(amount == -np.inf, -1, amount), left, right)
    if name in vocabulary.DERIVED:
        other, undefined = value.derived(condition)
        inner = margin(args[-1], other)
        return inner._replace(amount=inner.amount + undefined)
    defect = value.measures.defect(vocabulary.invariant_of(condition))
    return Margin(defect, defect, 0 * defect)


def violation(condition: Expression, value: Any) -> Any:
    """0 where the condition holds. Elsewhere it is its margin, with slopes, and the parts' add up."""
    xp = value.xp
    match condition:
        case Call("and" | "or" as name, parts):
            return reduce(
                operator.add if name == "and" else xp.minimum, (violation(part, value) for part in parts)
            )
        case Call("for_all"):
            return value.each(condition, lambda part, other: (violation(part, other),), (0,))[0].sum(0)
        case Call(name, args) if name in vocabulary.DERIVED:
            other, undefined = value.derived(condition)
            return violation(args[-1], other) + undefined
    amount = margin(condition, value).amount
    broken = xp.where(amount == BARELY, 1, xp.maximum(amount, 0))
    if (excess := slopes.excess(condition)) == 0:
        return broken
    return broken + xp.where(broken > 0, xp.nan_to_num(value(excess)), 0)
