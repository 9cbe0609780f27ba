"""The plan for a colouring, which bounds a Ramsey number. With a range of orders, or none, it climbs."""

import functools

import numpy as np

from cem_jax import limits
from cem_jax.checks.colourings import order_that_holds
from cem_jax.checks.problems import check
from cem_jax.engine.plan import Plan, Scale
from cem_jax.engine.protocols import Method
from cem_jax.errors import InputError
from cem_jax.notation.records import ColouringProblem, Pattern
from cem_jax.options import PlanOptions
from cem_jax.plans.choices import fit, imposed
from cem_jax.scores import copies
from cem_jax.scores.copies import CopiesScore
from cem_jax.scores.score import Score
from cem_jax.settings import Settings
from cem_jax.spaces.colourings import ColouringEncoding, ColouringSpace
from cem_jax.spaces.space import Space

_SIZES = (24, 32, 48, 64)  # the networks of a climb pad their orders to these, and so compile rarely


def orient(patterns: tuple[Pattern, ...], matrix: np.ndarray) -> np.ndarray:
    """Renames the colours of a colouring that is a witness in another order of the colours."""
    if (used := matrix.max() + 1) > len(patterns):
        raise InputError(f"A graph to start from has {used} colours, and the problem has {len(patterns)}.")
    wanted: list[Pattern | None] = list(patterns)
    names = []
    for pattern in order_that_holds(matrix, patterns) or patterns:
        names.append(wanted.index(pattern))
        wanted[names[-1]] = None
    return np.where(np.eye(len(matrix), dtype=bool), 0, np.array(names)[matrix])


def ramsey_plan(problem: ColouringProblem, options: PlanOptions) -> Plan:
    patterns, symmetry = problem.patterns, options.symmetry
    if options.smallest:
        raise InputError("A colouring takes no --smallest.")
    given = fit(symmetry, options.orders(limits.RAMSEY_ORDER))
    # One colour alone serves for every smaller order.
    orders = given or range(max(2, max(pattern.order for pattern in patterns) - 1), limits.RAMSEY_ORDER + 1)
    if orders[-1] > limits.RAMSEY_ORDER:
        raise InputError(f"A colouring may have at most {limits.RAMSEY_ORDER} vertices.")

    def plain(orders: range) -> list[tuple[Space, Score]]:
        size = min(orders[-1], next((size for size in _SIZES if size >= orders[0]), orders[0]))
        space = ColouringSpace(ColouringEncoding(size, len(patterns)), imposed(symmetry, orders[0]))
        return [(space, CopiesScore(patterns, size))]

    def race(plan: Plan, settings: Settings, seed: int) -> Method:
        from cem_jax.engine.race import Race  # Numba is slow to import

        only = None if symmetry == "auto" else imposed(symmetry, plan.orders[0])
        return Race(copies.rules(patterns), only, plan, settings, seed)

    return Plan(
        orders,
        lambda orders, rng, patience: [],
        plain,
        Scale(threshold=0.0),
        functools.partial(check, problem),
        onward=lambda orders, found: range(found + 1, orders.stop),
        measure=functools.partial(copies.measure, patterns),
        method=race,
    )
