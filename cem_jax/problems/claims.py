"""Claims and objectives written in the claim language. The Laplacian bounds are a table of such claims."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from cem_jax.checks.claims import check_question
from cem_jax.engine.problem import WALL, Landscape, Problem, Score
from cem_jax.errors import InputError
from cem_jax.invariants import slopes
from cem_jax.invariants.batches import Graphs, Quotients
from cem_jax.invariants.expressions import cost, evaluate, quotient_determines, unreached
from cem_jax.notation.records import Comparison, Expression, Pattern, Question
from cem_jax.notation.vocabulary import walk
from cem_jax.problems.arenas import GraphArenas, Scoring
from cem_jax.problems.choices import Orders, SymmetryChoice
from cem_jax.spaces.space import Coding

_ROUNDING = 3e-6  # sides this close, relative to their size, are taken to be equal
_FAILS_AT_EQUALITY = ("<", ">", "!=")


def _expressions(question: Question) -> tuple[Expression, ...]:
    """The goal's two sides, or the objective; then each constraint's two sides and its excess."""
    goal = question.goal
    constraints = (e for part in question.constraints for e in (part.left, part.right, slopes.excess(part)))
    if isinstance(goal, Comparison):
        return (goal.left, goal.right, *constraints)
    return (slopes.tie_broken(goal, question.sign) if slopes.flat(question) else goal, *constraints)


def _margin(operator: str, left: Array, right: Array) -> Array:
    """By how much the comparison fails."""
    gap = left - right
    gap = jnp.where((jnp.abs(gap) < _ROUNDING * (jnp.abs(left) + jnp.abs(right))) | (left == right), 0, gap)
    return {"<": gap, "<=": gap, ">": -gap, ">=": -gap, "==": jnp.abs(gap), "!=": -jnp.abs(gap)}[operator]


def admissible(score: Score, batch: Graphs | Quotients, connected: bool, directed: bool) -> Score:
    """Puts disconnected graphs behind a wall that slopes toward the connected ones."""
    if not connected or isinstance(batch, Quotients):
        return score
    apart = unreached(batch, directed)
    return Score(
        jnp.where(apart > 0, -WALL * (1 + apart), score.value),
        jnp.where(apart > 0, 1e3 * apart, score.violation),
    )


@functools.lru_cache(maxsize=256)
def _landscape(questions: tuple[Question, ...], coding: Coding) -> Landscape:
    """One program for questions that differ only in their expressions."""
    question, choices = questions[0], [_expressions(question) for question in questions]

    def score(_: Any, parameters: tuple[Array, Array], batch: Graphs | Quotients) -> Score:
        which, largest = parameters
        values = iter(evaluate(choices, which, batch, question.directed))
        if isinstance(question.goal, Comparison):
            value = _margin(question.goal.operator, next(values), next(values))
        else:
            value = question.sign * next(values)
            value = jnp.where(jnp.isinf(value), jnp.nan, value)
        violation = jnp.zeros_like(value)
        for constraint in question.constraints:
            margin = _margin(constraint.operator, next(values), next(values))
            broken = jnp.maximum(margin, 0) + (margin == 0) * (constraint.operator in _FAILS_AT_EQUALITY)
            violation += broken + jnp.where(broken > 0, jnp.nan_to_num(next(values)), 0)
        if isinstance(batch, Quotients):
            excess = batch.sizes.sum(0) * (1 + batch.doubled) / largest
            violation += jnp.where(excess > 1 + 1e-5, jnp.log(excess), 0)
        return admissible(Score(value, violation), batch, question.connected, question.directed)

    named = (part for expressions in choices for expression in expressions for part in walk(expression))
    return Landscape(coding, score, counts_copies=any(isinstance(part, Pattern) for part in named))


def claim_problems(
    questions: Sequence[Question], n: Orders, space: str, symmetry: SymmetryChoice, smallest: bool
) -> list[Problem]:
    """A problem for each question. They share their compiled programs."""
    problems = []
    for which, question in enumerate(questions):
        expressions = _expressions(question)
        scoring = Scoring(
            landscape=functools.partial(_landscape, tuple(questions)),
            cost=functools.partial(cost, expressions),
            parameters=lambda orders, which=which: (np.int32(which), np.float32(orders[-1])),  # type: ignore[misc]
            quotients=all(map(quotient_determines, expressions)),
        )
        arenas = GraphArenas(scoring, n, space, symmetry)
        threshold: float | None
        if isinstance(question.goal, Comparison):
            threshold, tight = (0.0 if question.goal.operator in _FAILS_AT_EQUALITY else 1e-30), 0.0
        elif question.target is not None and slopes.flat(question):
            threshold, tight = math.ceil(question.sign * question.target) - float(slopes.TIE_BREAK), None
        elif question.target is not None:
            target = question.sign * float(question.target)
            threshold, tight = target - 2 * _ROUNDING * abs(target), None
        elif smallest or n is None:
            raise InputError("An objective without a --target needs --n, and cannot take --smallest.")
        else:
            threshold = tight = None
        check = functools.partial(check_question, question=question)
        problem = arenas.problem(question.text, check, threshold, question.sign, smallest)
        problems.append(replace(problem, tight=tight, objective=tight is None, whole=slopes.flat(question)))
    return problems
