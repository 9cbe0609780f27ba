"""Decides a comparison on one graph, and says in one line why it holds or fails."""

from contextlib import suppress
from typing import NamedTuple

from cem_jax.checks import decimals
from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.intervals import (
    MAYBE,
    ONE,
    SIGNS,
    ZERO,
    Interval,
    Undecided,
    Undefined,
    apply,
    possible_signs,
)
from cem_jax.functions import as_float
from cem_jax.notation.printing import show
from cem_jax.notation.records import Call, Comparison, Expression
from cem_jax.notation.vocabulary import is_condition


class Outcome(NamedTuple):
    holds: bool | None  # None if neither it nor its negation is proved
    margin: float | None  # by which the comparison fails
    statement: str


def values(evaluate: Evaluation, *expressions: Expression) -> list[Interval]:
    """Evaluates the expressions. If one is undecided, it sharpens the evaluation and tries again."""
    if not evaluate.sharp:
        with suppress(Undecided):
            return list(map(evaluate, expressions))
        evaluate.sharpen()
    return list(map(evaluate, expressions))


def sharp_value(evaluate: Evaluation, objective: Expression) -> Interval:
    """Evaluates an objective, and sharpens the evaluation also if that gives only bounds."""
    (value,) = values(evaluate, objective)
    if value.wide:
        evaluate.sharpen()
        value = evaluate(objective)
    return value


def reason(error: Exception) -> str:
    return f"{'undefined' if isinstance(error, Undefined) else 'undecided'} ({error})"


def compare(evaluate: Evaluation, comparison: Comparison) -> Outcome:
    try:
        left, right = values(evaluate, comparison.left, comparison.right)
    except (Undefined, Undecided) as error:
        return Outcome(None, None, reason(error))
    operator, possible, wide = comparison.operator, possible_signs(left, right), left.wide or right.wide
    holds = {ONE: True, ZERO: False, MAYBE: None}[apply(operator, left, right)]
    if (holds is None if wide else len(possible) > 1) and not evaluate.sharp:
        evaluate.sharpen()
        return compare(evaluate, comparison)

    difference = 0.0 if 0 in possible else as_float(left.middle - right.middle)
    if wide and difference:  # as much as is proved
        difference = as_float(min(left.low - right.high, left.high - right.low, key=abs))
    margin = {"==": abs(difference), "!=": -abs(difference)}.get(
        operator, difference if -1 in SIGNS[operator] else -difference
    )
    if is_condition(comparison.left) and comparison.right in (0, 1):
        statement = _explain(evaluate, comparison.left)
    else:
        statement = _relate(comparison.left, comparison.right, left, right)
    if holds is None:
        cause = "only bounds are proved" if wide else "the sides are equal or too close to separate"
        statement = f"undecided, as {cause}: {statement}"
    return Outcome(holds, margin + 0.0, statement)  # adding 0.0 turns -0.0 into 0.0


def _relate(left: Expression, right: Expression, x: Interval, y: Interval) -> str:
    """The two sides with their values, and the strongest relation between them that is proved."""
    possible = possible_signs(x, y)
    relation = next((symbol for symbol, signs in SIGNS.items() if signs == possible), "~")
    places = decimals.places_to_separate(x, y)
    # A side that is just a number is written once.
    left_parts = dict.fromkeys([_as_number(left), decimals.rounded(x, places)])
    right_parts = dict.fromkeys([decimals.rounded(y, places), _as_number(right)])
    if relation == "==":
        return " = ".join(left_parts | right_parts)
    return f"{' = '.join(left_parts)} {relation} {' = '.join(right_parts)}"


def _as_number(side: Expression) -> str:
    return f"({show(side)})" if isinstance(side, Call) and side.args and is_condition(side) else show(side)


def _explain(evaluate: Evaluation, condition: Expression) -> str:
    """The facts that give a condition, which is defined, its value."""
    truth = evaluate(condition)
    match condition:
        case Call(operator, (left, right)) if operator in SIGNS:
            return _relate(left, right, evaluate(left), evaluate(right))
        case Call("not", (denied,)):
            return _explain(evaluate, denied)
        case Call("and" | "or", parts):
            return " and ".join(_explain(evaluate, part) for part in parts if evaluate(part) == truth)
        case Call("for_all", (index, *_)) if truth != ONE:
            value, case = next(pair for pair in evaluate.cases(condition) if evaluate(pair[1]) == truth)
            return f"at {show(index)} = {value}, {_explain(evaluate, case)}"
    return f"{show(condition)} is " + {ONE: "true", ZERO: "false", MAYBE: "undecided"}[truth]
