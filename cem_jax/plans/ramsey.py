"""The plan for a colouring, which bounds a Ramsey number. With a range of orders, or none, it climbs."""

import functools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import networkx as nx
import numpy as np

from cem_jax import limits
from cem_jax.checks.colourings import order_that_holds
from cem_jax.checks.problems import check
from cem_jax.engine.plan import Family, Plan, Scale
from cem_jax.engine.protocols import Method, Patience
from cem_jax.engine.tabu import Tabu
from cem_jax.errors import InputError
from cem_jax.notation.records import ColouringProblem, Pattern
from cem_jax.options import PlanOptions
from cem_jax.plans.choices import fit, imposed
from cem_jax.scores import copies
from cem_jax.scores.copies import CopiesScore
from cem_jax.scores.score import Score
from cem_jax.settings import Settings
from cem_jax.spaces.colourings import MOST_ORBITS, ColouringEncoding, ColouringSpace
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
    sizes: tuple[int, ...] = (24, 32, 48, 64, 96, 128, 192, 256, 512)  # a climb pads its orders to these

    leaves: int = 3  # twins in some pattern, from which the copies are counted and not pooled,
    dearest: float = 1e5  # unless counting those of one colouring takes this much work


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


def _counting_wins(patterns: tuple[Pattern, ...], size: int) -> bool:
    """A pattern with many twin leaves has too many copies to remember, but they are quick to count."""
    leaves = max(max(Counter(map(frozenset, nx.Graph(p.edges).adj.values())).values()) for p in patterns)
    return leaves >= SHARES.leaves and copies.placing_cost(patterns, size) < SHARES.dearest


def ramsey_plan(problem: ColouringProblem, options: PlanOptions) -> Plan:
    patterns, symmetry = problem.patterns, options.symmetry
    if options.smallest:
        raise InputError("A colouring takes no --smallest.")
    given = fit(symmetry, options.orders(limits.RAMSEY_ORDER))
    # One colour alone serves for every smaller order.
    orders = given or range(max(2, max(pattern.order for pattern in patterns) - 1), limits.RAMSEY_ORDER + 1)
    top = orders[-1]
    if top > limits.RAMSEY_ORDER:
        raise InputError(f"A colouring may have at most {limits.RAMSEY_ORDER} vertices.")

    def size_for(order: int) -> int:
        return min(top, next(size for size in SHARES.sizes if size >= order))

    def space(group: Symmetry) -> Space:
        encoding = ColouringEncoding(size_for(group.order), len(patterns))
        return ColouringSpace(encoding, group, racing=symmetry == "auto")

    def plain(orders: range) -> list[tuple[Space, Score]]:
        return [(space(imposed(symmetry, orders[0])), CopiesScore(patterns, size_for(orders[0])))]

    def counted(order: int) -> bool:
        """Whether tabu search on the counts takes this order. If not, the pool does."""
        return _counting_wins(patterns, size_for(order)) and (
            symmetry == "auto" or space(imposed(symmetry, order)).length <= MOST_ORBITS
        )

    def race(plan: Plan, settings: Settings, seed: int) -> Method | None:
        if counted(order := plan.orders[0]):
            return None
        from cem_jax.engine.race import Race  # Numba is slow to import

        only = None if symmetry == "auto" else imposed(symmetry, order)
        return Race(copies.forbidden(patterns), only, plan, settings, seed)

    def families(orders: range, rng: np.random.Generator, patience: Patience) -> list[Family]:
        @functools.cache
        def walk(size: int) -> Tabu:
            return Tabu(CopiesScore(patterns, size, smooth=True))

        def family(groups: Iterable[Symmetry], size: int, share: float, delay: int) -> Family:
            spaces = (own for own in map(space, groups) if own.length <= MOST_ORBITS)
            return Family(spaces, CopiesScore(patterns, size), walk(size), share, delay)

        first_size = size_for(orders[0])
        listed = [family([imposed(symmetry, orders[0])], first_size, SHARES.free, 0)]
        for ahead, order in enumerate(filter(counted, orders[: SHARES.ahead]) if symmetry == "auto" else ()):
            size = size_for(order)
            later = SHARES.later[0] * ahead if size == first_size else SHARES.later[1]
            for groups, (share, delay) in [
                (cycle_types(order), SHARES.cycle_types),
                (group_actions(order, rng), SHARES.groups),
            ]:
                listed.append(family(groups, size, share / (1 + ahead), later + delay))
        return listed

    def measure(matrix: np.ndarray) -> float | None:
        return (copies.placed if counted(len(matrix)) else copies.backtracked)(patterns, matrix)

    return Plan(
        orders,
        families,
        plain,
        Scale(threshold=0.0),
        functools.partial(check, problem),
        onward=lambda orders, found: range(found + 1, orders.stop),
        measure=measure,
        method=race,
    )
