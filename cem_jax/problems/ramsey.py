"""Colourings of a complete graph in which colour i has no copy of the i-th pattern."""

import functools
from collections.abc import Sequence

import numpy as np

from cem_jax import limits
from cem_jax.checks.colourings import check_colouring, order_that_holds
from cem_jax.engine.problem import Arena, Family, Problem
from cem_jax.errors import InputError
from cem_jax.notation.patterns import parse_patterns
from cem_jax.notation.records import Pattern
from cem_jax.problems import copies
from cem_jax.problems.choices import Orders, SymmetryChoice, fit, imposed, parse_orders
from cem_jax.spaces.groups import group_actions
from cem_jax.spaces.orbits import OrbitSpace
from cem_jax.spaces.symmetry import Symmetry, cycle_types, subgroups

_SIZES = (24, 32, 48, 64)  # a climb pads its orders to these, and so compiles rarely
_AHEAD = 6  # orders that a climb tries at once: a symmetric colouring often exists just past a hard order


def _orient(patterns: tuple[Pattern, ...], matrix: np.ndarray) -> np.ndarray:
    """Renames the colours of a colouring that is a witness in another order of the colours."""
    wanted: list[Pattern | None] = list(patterns)
    names = []
    for pattern in order_that_holds(matrix, patterns) or patterns:
        names.append(wanted.index(pattern))
        wanted[names[-1]] = None
    return np.where(np.eye(len(matrix), dtype=bool), 0, np.array(names)[matrix])


def ramsey(graphs: str | Sequence[str], n: Orders = None, symmetry: SymmetryChoice = "auto") -> Problem:
    """Looks for a lower bound on R(graphs). With a range of orders, or none, it climbs."""
    patterns = parse_patterns(graphs if isinstance(graphs, str) else ",".join(graphs))
    if not 2 <= len(patterns) <= limits.COLOURS:
        raise InputError(f"Name one graph for each of 2 to {limits.COLOURS} colours, as in --graphs=B4,B5.")
    given = fit(symmetry, parse_orders(n, limits.RAMSEY_ORDER))
    # One colour alone serves for every smaller order.
    orders = given or range(max(2, max(pattern.order for pattern in patterns) - 1), limits.RAMSEY_ORDER + 1)
    if orders[-1] > limits.RAMSEY_ORDER:
        raise InputError(f"A colouring may have at most {limits.RAMSEY_ORDER} vertices.")
    copies.costs(patterns, orders[0] + (not given))
    top = next(order for order in reversed(orders) if copies.countable(patterns, order))

    def arena(group: Symmetry, size: int) -> Arena:
        landscape = copies.landscape(patterns, size)
        space = OrbitSpace(landscape.coding, size, group, colouring=True)
        lasts = np.unique(space.tables.last[: space.order])
        cost = copies.cost(patterns, size, lasts)
        # One bad orbit holds many copies, so the counts of a larger group are forgiven, though not in full.
        unit = (space.order / len(lasts)) ** 0.7
        return Arena(
            landscape,
            space,
            cost,
            unit=unit,
            one_by_one=copies.costs(patterns, size).backtrack_batches,
            looser=lambda: [arena(subgroup, size) for subgroup in subgroups(group)],
        )

    def size_for(order: int) -> int:
        return min(top, next(size for size in _SIZES if size >= order))

    def plain(orders: range) -> list[Arena]:
        return [arena(imposed(symmetry, orders[0]), size_for(orders[0]))]

    def families(orders: range, rng: np.random.Generator) -> list[Family]:
        listed = [Family(iter(plain(orders)), 0.2)]
        if isinstance(symmetry, str) and symmetry == "auto":
            for ahead, order in enumerate(orders[:_AHEAD]):
                build = functools.partial(arena, size=size_for(order))
                share, opens = 1 / (1 + ahead), 1e8 * ahead if size_for(order) == size_for(orders[0]) else 2e9
                listed.append(Family(map(build, cycle_types(order)), share, opens))
                listed.append(Family(map(build, group_actions(order, rng)), 0.6 * share, opens + 1e8))
        return listed

    return Problem(
        name="ramsey:" + ",".join(pattern.name for pattern in patterns),
        orders=range(orders[0], top + 1),
        families=families,
        plain=plain,
        check=functools.partial(check_colouring, patterns=patterns),
        orient=functools.partial(_orient, patterns),
        measure=functools.partial(copies.measure, patterns),
        threshold=0.0,
        onward=lambda orders, found: range(found + 1, orders.stop),
        colours=len(patterns),
    )
