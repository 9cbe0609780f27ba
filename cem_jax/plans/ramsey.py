"""The plan for a colouring, which bounds a Ramsey number. With a range of orders, or none, it climbs."""

import functools
from dataclasses import dataclass

import numpy as np

from cem_jax import backend, limits
from cem_jax.checks.colourings import order_that_holds
from cem_jax.checks.problems import check
from cem_jax.engine.plan import Family, Plan, Scale
from cem_jax.engine.protocols import Patience
from cem_jax.engine.tabu import Tabu
from cem_jax.errors import InputError
from cem_jax.notation.records import ColouringProblem, Pattern
from cem_jax.options import PlanOptions
from cem_jax.plans.choices import FREE, fit, imposed
from cem_jax.scores import copies
from cem_jax.scores.copies import CopiesScore
from cem_jax.scores.score import Score
from cem_jax.spaces.colourings import ColouringEncoding, ColouringSpace
from cem_jax.spaces.groups import group_actions
from cem_jax.spaces.space import Space
from cem_jax.spaces.symmetry import Symmetry, cycle_types


@dataclass(frozen=True)
class Shares:
    """For each family, its share of the work and the turns before it starts."""

    free: float = 0.2
    cycle_types: tuple[float, int] = (1.0, 0)
    groups: tuple[float, int] = (0.6, 6)
    # A symmetric colouring often lies just past a hard order, so a climb tries several at once.
    ahead: int = 6  # the order k ahead has 1 / (1 + k) of those shares,
    later: tuple[int, int] = (6, 120)  # and starts a k turns later; b turns, if it needs another program
    sizes: tuple[int, ...] = (24, 32, 48, 64)  # a climb pads its orders to these, and so compiles rarely


SHARES = Shares()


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
    copies.costs(patterns, orders[0] + (not given))
    top = next(order for order in reversed(orders) if copies.countable(patterns, order))

    def size_for(order: int) -> int:
        return min(top, next(size for size in SHARES.sizes if size >= order))

    def space(group: Symmetry) -> Space:
        encoding = ColouringEncoding(size_for(group.generators.shape[1]), len(patterns))
        return ColouringSpace(encoding, group, racing=symmetry == "auto")

    def plain(orders: range) -> list[tuple[Space, Score]]:
        return [(space(imposed(symmetry, orders[0])), CopiesScore(patterns, size_for(orders[0])))]

    def families(orders: range, rng: np.random.Generator, patience: Patience) -> list[Family]:
        @functools.cache
        def walk(size: int, accelerated: bool) -> Tabu:
            lazily = copies.costs(patterns, size).backtrack_moves
            return Tabu(CopiesScore(patterns, size, smooth=True), lazily, accelerated)

        # An accelerator counts every copy, so under a symmetry the host's cores do better.
        ((first, score),), first_size = plain(orders), size_for(orders[0])
        accelerated = symmetry in FREE and backend.fastest().wide
        listed = [Family(iter([first]), score, walk(first_size, accelerated), SHARES.free)]
        for ahead, order in enumerate(orders[: SHARES.ahead] if symmetry == "auto" else ()):
            size = size_for(order)
            later = SHARES.later[0] * ahead if size == first_size else SHARES.later[1]
            for groups, (share, delay) in [
                (cycle_types(order), SHARES.cycle_types),
                (group_actions(order, rng), SHARES.groups),
            ]:
                score, share = CopiesScore(patterns, size), share / (1 + ahead)
                listed.append(Family(map(space, groups), score, walk(size, False), share, later + delay))
        return listed

    return Plan(
        range(orders[0], top + 1),
        families,
        plain,
        Scale(threshold=0.0),
        functools.partial(check, problem),
        onward=lambda orders, found: range(found + 1, orders.stop),
        measure=functools.partial(copies.measure, patterns),
    )
