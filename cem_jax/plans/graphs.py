"""The plan for a claim or an objective, given as a formula or as the user's function."""

import functools
import math
from dataclasses import replace
from typing import Any

import numpy as np

from cem_jax import limits
from cem_jax.checks.problems import check
from cem_jax.checks.rounding import LEAST_MARGIN
from cem_jax.checks.sides import sides_in_words
from cem_jax.engine.plan import ANY_SCORE, Plan, Scale
from cem_jax.errors import InputError
from cem_jax.functions import Function
from cem_jax.notation.records import Comparison, GraphProblem
from cem_jax.options import PlanOptions
from cem_jax.plans.choices import FREE
from cem_jax.plans.extremal import Extremal, order_direction, permitted, reaching_target, recognise
from cem_jax.plans.graph_spaces import GraphSpaces
from cem_jax.plans.host_spaces import HostSpaces
from cem_jax.plans.slow import sparing
from cem_jax.scores import slopes
from cem_jax.scores.formulas import FAILS_AT_EQUALITY, FormulaScore
from cem_jax.scores.functions import JaxScore, PythonScore
from cem_jax.scores.score import Score
from cem_jax.settings import Settings
from cem_jax.spaces.catalogue import Finds
from cem_jax.spaces.describing import describe
from cem_jax.spaces.evolving import LARGEST

_ABOVE_ZERO = 1e-30


def graph_plan(
    problem: GraphProblem,
    options: PlanOptions,
    siblings: tuple[GraphProblem, ...] = (),
    finds: Finds | None = None,
) -> Plan:
    """`siblings` are formulas on the same class, this one included, that share their compiled loops."""
    networks = getattr(options, "method", "cem") == "cem"  # as in `cross_entropy`, which takes no method
    extremal = None if networks or options.space in ("quotients", "templates") else recognise(problem)
    if isinstance(problem.subject, Function):
        score, spaces = None, _function_spaces(problem, problem.subject, options)
    else:
        score = formula = FormulaScore(problem, siblings, lenient=problem.role != "claim" or bool(options.n))
        affords = (lambda size: None) if extremal else formula.cost_at  # the race needs no batched score
        spaces = GraphSpaces(options, lambda order: formula, affords, formula.quotients)
    scale, direction = _scale(problem, flat=bool(score and score.flat)), order_direction(problem)
    _refuse_misfits(problem, options, scale, networks)
    plan = Plan(spaces.orders, spaces.families, spaces.plain, scale, functools.partial(check, problem))
    if extremal or direction or (options.n is None and spaces.free):
        reach = limits.ORDER if extremal or options.n else LARGEST
        if (orders := permitted(plan.orders, problem)) and orders[0] <= reach:
            plan = replace(plan, orders=orders)
    if extremal:
        plan = _raced(plan, extremal, options)
    elif direction and options.n is None:  # no family goes higher
        plan = replace(plan, orders=range(plan.orders[0], min(plan.orders.stop, LARGEST + 1)) or plan.orders)
    if direction:
        plan = _by_order(plan, problem, direction)
    least = 2 if len(spaces.orders) == 1 and spaces.free else plan.orders[0]
    if options.smallest:
        plan = replace(plan, onward=lambda _, found: range(least, found))
    plan = sparing(plan, sized=options.n is not None)
    evolves = options.space in ("auto", "trees", "bipartite", "templates") and not options.sides
    if score and spaces.free and evolves:
        asked = range(least if options.smallest else plan.orders[0], plan.orders.stop) if options.n else None
        one = isinstance(options, Settings) and options.witnesses == 1 and not options.generations
        plan = HostSpaces(score, options.space == "templates", finds or Finds(), asked, one).joining(plan)
    return plan if problem.graphs.directed else replace(plan, describe=functools.partial(_describe, problem))


def _function_spaces(problem: GraphProblem, function: Function, options: PlanOptions) -> GraphSpaces:
    if options.n is None:
        raise InputError("A function needs n, an order or a range of orders.")
    if options.space == "templates":
        raise InputError("Templates need a claim in text. Name your function in it, through `invariants`.")
    python = PythonScore(problem, function)

    @functools.cache
    def score_at(order: int) -> Score:
        return JaxScore(problem, function, order) if function.takes == "jax" else python

    return GraphSpaces(options, score_at, lambda size: None, quotients=False)


def _refuse_misfits(problem: GraphProblem, options: PlanOptions, scale: Scale, networks: bool) -> None:
    direction = order_direction(problem)
    if options.smallest and options.sides:
        raise InputError("--sides fixes the order, so it cannot take --smallest.")
    if scale.open_ended and ((options.smallest and direction >= 0) or (options.n is None and not direction)):
        raise InputError("An objective without a --target needs --n, and cannot take --smallest.")
    if scale.open_ended and networks and options.n is None:
        raise InputError("The paper's method needs --n, even where n is the objective.")


def _describe(problem: GraphProblem, matrix: np.ndarray) -> dict[str, Any]:
    sides = problem.graphs.sides
    return describe(matrix) | ({"sides": sides_in_words(matrix, sides[0])} if sides else {})


def _raced(plan: Plan, extremal: Extremal, options: PlanOptions) -> Plan:
    orders = range(plan.orders[0], min(plan.orders.stop, limits.ORDER + 1))
    if options.symmetry not in FREE:
        plan.plain(orders)  # refuses a symmetry that does not keep the sides
    return replace(plan, orders=extremal.within_moore_bound(orders), method=extremal.method(options))


def _by_order(plan: Plan, problem: GraphProblem, direction: int) -> Plan:
    """Any graph that meets the constraints is a find. With no target, the search then climbs or descends."""
    scale = replace(plan.scale, comparable=False)
    if problem.target is not None:
        return replace(plan, orders=reaching_target(plan.orders, problem) or plan.orders, scale=scale)

    def onward(orders: range, found: int) -> range:
        return range(found + 1, orders.stop) if direction > 0 else range(orders.start, found)

    return replace(plan, scale=replace(scale, threshold=ANY_SCORE / 2), onward=onward)


def _scale(problem: GraphProblem, flat: bool) -> Scale:
    if isinstance(problem.subject, Comparison):
        return Scale(0.0 if problem.subject.operator in FAILS_AT_EQUALITY else _ABOVE_ZERO, tight=0.0)
    if problem.role == "claim":
        return Scale(LEAST_MARGIN)
    scale = Scale(sign=problem.sign, whole=flat, comparable=True)
    if problem.target is None:
        return scale
    if flat:
        return replace(scale, threshold=math.ceil(problem.sign * problem.target) - float(slopes.TIE_BREAK))
    return replace(scale, threshold=scale.score(float(problem.target)))
