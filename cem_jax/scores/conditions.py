"""Rewrites a condition so that its margin and its slopes follow its meaning, and not its spelling."""

import math
from collections.abc import Iterable
from fractions import Fraction

from cem_jax.invariants.expressions import COMPARE
from cem_jax.notation import vocabulary
from cem_jax.notation.constants import LARGEST
from cem_jax.notation.definitions import expand, is_whole
from cem_jax.notation.patterns import parse_pattern
from cem_jax.notation.records import Call, Comparison, Expression

GIRTH, CLIQUE_NUMBER = Call("girth"), Call("clique_number")
# The operations on numbers and truths, as against those that look at the graph.
ARITHMETIC = {"pi", "+", "-", "*", "/", "%", "**", "neg", "and", "or", "not"}
ARITHMETIC |= {*vocabulary.COMPARISONS, *vocabulary.FUNCTIONS, *vocabulary.EXTREMES}
_ZERO, _ONE = Fraction(0), Fraction(1)
_OPPOSITE = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<=", "and": "or", "or": "and"}
MIRRORED = {"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">=": "<=", ">": "<"}

# Limits that forbid just these subgraphs, which are cheap to count at any order. Counting larger cliques
# slows a search by more than its slope gains.
_FORBIDDEN = {
    (GIRTH, ">=", 4): ("C3",),
    (GIRTH, ">=", 5): ("C3", "C4"),
    (CLIQUE_NUMBER, "<=", 2): ("K3",),
    (CLIQUE_NUMBER, "<=", 3): ("K4",),
}


def as_claim(comparison: Comparison) -> Call:
    """Expanded, with `X == 1` and the like read as X, and `not` left only where it cannot be moved inward."""
    return _plain(expand(Call(comparison.operator, (comparison.left, comparison.right))), False, False)


def as_constraint(comparison: Comparison) -> Call:
    """Like `as_claim`, and a limit on one quantity is restated in the form that has the best slope."""
    return _plain(expand(Call(comparison.operator, (comparison.left, comparison.right))), False, True)


def conjuncts(constraints: Iterable[Comparison]) -> list[Call]:
    """The restated constraints, split at every `and`. A graph meets them just if it meets all of these."""

    def split(condition: Expression) -> list[Call]:
        assert isinstance(condition, Call)
        if condition.name != "and":
            return [condition]
        return [inner for part in condition.args for inner in split(part)]

    return [part for constraint in constraints for part in split(as_constraint(constraint))]


def _plain(condition: Expression, denied: bool, restate: bool) -> Call:
    assert isinstance(condition, Call)
    name, args = condition.name, condition.args
    if name == "not":
        return _plain(args[0], not denied, restate)
    if name in ("and", "or"):
        return Call(
            _OPPOSITE[name] if denied else name, tuple(_plain(part, denied, restate) for part in args)
        )
    if name in vocabulary.DERIVED:
        return Call(name, (*args[:-1], _plain(args[-1], denied, restate)))
    if name in vocabulary.COMPARISONS:
        return _comparison(_OPPOSITE[name] if denied else name, args[0], args[1], restate)
    if name == "for_all":
        condition = Call(name, (*args[:-1], _plain(args[-1], False, restate)))
    return Call("not", (condition,)) if denied else condition


def _comparison(operator: str, left: Expression, right: Expression, restate: bool) -> Call:
    slope, term, offset = linear(Call("-", (left, right)))
    if abs(offset) < abs(slope) * LARGEST and term != Call("-", (left, right)):
        solved, limit = operator if slope > 0 else MIRRORED[operator], -offset / slope
        if_false, if_true = (COMPARE[solved](truth, limit) for truth in (0, 1))
        if vocabulary.is_condition(term) and if_false != if_true:
            return _plain(term, if_false, restate)
        if restate:
            return _limited(term, solved, limit)
    return Call(operator, (left, right))


def linear(expression: Expression) -> tuple[Fraction, Expression, Fraction]:
    """(a, x, b) such that the expression is a x + b, with as many of its constants in a and b as can be."""
    match expression:
        case Call("neg", (inner,)):
            return linear(Call("*", (-_ONE, inner)))
        case Call("-", (inner, Fraction() as number)):
            return linear(Call("+", (inner, -number)))
        case Call("-", (Fraction() as number, inner)):
            return linear(Call("+", (Call("neg", (inner,)), number)))
        case Call("/", (inner, Fraction() as number)) if number:
            return linear(Call("*", (inner, 1 / number)))
        case Call("+", (inner, Fraction() as number) | (Fraction() as number, inner)):
            slope, term, offset = linear(inner)
            return slope, term, offset + number
        case Call("*", (inner, Fraction() as number) | (Fraction() as number, inner)):
            slope, term, offset = linear(inner)
            return slope * number, term, offset * number
    return _ONE, expression, _ZERO


def _limited(term: Expression, operator: str, limit: Fraction) -> Call:
    if is_whole(term) and operator[0] == "<":
        operator, limit = "<=", Fraction(math.ceil(limit) - 1 if operator == "<" else math.floor(limit))
    elif is_whole(term) and operator[0] == ">":
        operator, limit = ">=", Fraction(math.floor(limit) + 1 if operator == ">" else math.ceil(limit))
    if operator == "==" and term in (GIRTH, CLIQUE_NUMBER):
        return Call("and", (_limited(term, ">=", limit), _limited(term, "<=", limit)))
    if forbidden := _FORBIDDEN.get((term, operator, limit)):  # type: ignore[arg-type]
        return Call("and", tuple(Call("==", (parse_pattern(name), _ZERO)) for name in forbidden))
    return Call(operator, (term, limit))
