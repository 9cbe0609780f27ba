"""The plan for a claim or an objective, given as a formula or as the user's function."""

import functools
import math
from dataclasses import replace
from fractions import Fraction

from cem_jax.checks.problems import check
from cem_jax.checks.rounding import LEAST_MARGIN
from cem_jax.engine.plan import Plan, Scale
from cem_jax.errors import InputError
from cem_jax.functions import Function
from cem_jax.notation.records import Call, Comparison, GraphProblem
from cem_jax.options import PlanOptions
from cem_jax.plans.graph_spaces import GraphSpaces
from cem_jax.plans.host_spaces import HostSpaces
from cem_jax.scores import slopes
from cem_jax.scores.conditions import as_constraint
from cem_jax.scores.formulas import FAILS_AT_EQUALITY, FormulaScore
from cem_jax.scores.functions import JaxScore, PythonScore
from cem_jax.scores.score import Score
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
    subject, flat, score = problem.subject, False, None
    if isinstance(subject, Function):
        if options.n is None:
            raise InputError("A function needs n, an order or a range of orders.")
        if options.space == "templates":
            raise InputError(
                "Templates need a claim in text. Name your function in it, through `invariants`."
            )
        python = PythonScore(problem, subject)

        @functools.cache
        def score_at(order: int) -> Score:
            return JaxScore(problem, subject, order) if subject.takes == "jax" else python

        spaces = GraphSpaces(options, score_at, lambda size: None, quotients=False)
    else:
        lenient = problem.role != "claim" or options.n is not None
        score = formula = FormulaScore(problem, siblings, lenient)
        quotients, flat = score.quotients, score.flat
        spaces = GraphSpaces(options, lambda order: formula, score.cost_at, quotients)

    scale = _scale(problem, flat)
    if scale.open_ended and (options.smallest or options.n is None):
        raise InputError("An objective without a --target needs --n, and cannot take --smallest.")
    plan = Plan(spaces.orders, spaces.families, spaces.plain, scale, functools.partial(check, problem))
    if options.n is None and spaces.free:
        plan = replace(plan, orders=_permitted(plan.orders, problem) or plan.orders)
    least = 2 if len(spaces.orders) == 1 and spaces.free else plan.orders[0]
    if options.smallest:
        plan = replace(plan, onward=lambda _, found: range(least, found))
    if score and spaces.free and options.space in ("auto", "trees", "bipartite", "templates"):
        asked = range(least if options.smallest else plan.orders[0], plan.orders.stop) if options.n else None
        plan = HostSpaces(score, options.space == "templates", finds or Finds(), asked).joining(plan)
    return plan if problem.graphs.directed else replace(plan, describe=describe)


def _permitted(orders: range, problem: GraphProblem) -> range:
    """Those of the orders that plain constraints on n allow, if a population can reach them."""
    low, high = orders[0], orders[-1]
    for constraint in problem.constraints:
        match as_constraint(constraint):
            case Call(">=" | "<=" | "==" as operator, (Call("n"), Fraction() as limit)):
                low = low if operator == "<=" else max(low, math.ceil(limit))
                high = high if operator == ">=" else min(high, math.floor(limit))
    return range(low, high + 1) if low <= LARGEST else orders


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
