"""Where to look for a graph: which spaces, orders and symmetries, and how the work is shared among them."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cem_jax import limits
from cem_jax.checks.verdict import Verdict
from cem_jax.engine.problem import Arena, Family, Landscape, Problem
from cem_jax.errors import InputError
from cem_jax.problems.choices import Orders, SymmetryChoice, fit, imposed, parse_orders
from cem_jax.spaces.graphs import graph_coding
from cem_jax.spaces.groups import group_actions
from cem_jax.spaces.orbits import OrbitSpace
from cem_jax.spaces.quotients import CELLS, QuotientSpace
from cem_jax.spaces.space import Coding
from cem_jax.spaces.symmetry import Symmetry, cycle_types, orbits, subgroups
from cem_jax.spaces.trees import TreeSpace

SPACES = ("auto", "graphs", "trees", "bipartite", "quotients", "digraphs")
_SIZES = (12, 20, 32, 48, 64, 96, 128, 192, 256)  # orders are padded to these, so that little is compiled
_CHOSEN = range(2, 501)  # the orders when the user gives none
_LARGEST_CHOSEN = 48  # of those, the largest that is searched edge by edge
_PAPER_ORDER = 20
_BATCHED = 96  # above this order, a batch of matrices no longer fits a cache


@dataclass(frozen=True)
class Scoring:
    """A problem's side of its arenas."""

    landscape: Callable[[Coding], Landscape]
    cost: Callable[[int], float]  # at a padded order
    parameters: Callable[[range], Any] = lambda orders: ()
    pads: bool = True  # whether its score can take padded graphs
    one_by_one: bool = False
    quotients: bool = False  # whether a quotient determines its score


def _interleave(streams: Iterable[Iterator[Arena]]) -> Iterator[Arena]:
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*streams)))


class GraphArenas:
    def __init__(self, scoring: Scoring, n: Orders, space: str, symmetry: SymmetryChoice):
        if space not in SPACES:
            raise InputError(f"The space {space!r} is not one of {', '.join(SPACES)}.")
        self._auto = isinstance(symmetry, str) and symmetry == "auto"
        self._free = isinstance(symmetry, str) and symmetry in ("auto", "none")
        if not self._free and space in ("trees", "quotients"):
            raise InputError(f"A symmetry cannot be imposed on {space}.")
        if space == "quotients" and not scoring.quotients:
            raise InputError(
                "A quotient matrix does not determine this problem's invariants; choose another space."
            )
        self._given = fit(
            symmetry, parse_orders(n, limits.CHECKED_ORDER if space == "quotients" else limits.ORDER)
        )
        self._scoring, self._space, self._symmetry = scoring, space, symmetry
        self.directed = space == "digraphs"
        self.orders = self._given or _CHOSEN
        self._top = self._given[-1] if self._given else _LARGEST_CHOSEN
        if space != "quotients":
            if self._top > limits.ORDER:
                raise InputError(f"A graph may have at most {limits.ORDER} vertices.")
            self._top = self._affordable()

    def _affordable(self) -> int:
        """The top order, lowered to what can be scored unless the user asked for it."""
        for size in [self._top] if self._given else [s for s in _SIZES[::-1] if s <= self._top]:
            try:
                self._scoring.cost(size)
                return size
            except InputError:
                if self._given or size == _SIZES[0]:
                    raise
        raise AssertionError

    def problem(
        self,
        name: str,
        check: Callable[[np.ndarray], Verdict],
        threshold: float | None,
        sign: int,
        smallest: bool,
    ) -> Problem:
        least = 2 if len(self.orders) == 1 and self._free else self.orders[0]
        problem = Problem(
            name, self.orders, self.families, self.plain, check, threshold, sign=sign, directed=self.directed
        )
        return replace(problem, onward=lambda _, found: range(least, found)) if smallest else problem

    def plain(self, orders: range) -> list[Arena]:
        if self._space == "quotients":
            return list(self._quotients(orders))
        chosen = orders if self._given else [min(_PAPER_ORDER, self._top, orders[-1])]
        build = {"trees": self._trees, "bipartite": self._bipartite}.get(self._space, self._graphs)
        return [arena for order in chosen for arena in build(order)]

    def families(self, orders: range, rng: np.random.Generator) -> list[Family]:
        listed = []
        everything = self._space == "auto" and self._free
        if self._space == "quotients" or (
            everything and self._scoring.quotients and orders[0] < self.orders[-1]
        ):
            listed.append(Family(self._quotients(orders), 2, 4e8 if orders == self.orders else 0))
        if self._space == "quotients":
            return listed
        by_size = itertools.groupby(range(orders.start, min(orders.stop, self._top + 1)), self._size)
        for step, (_, group) in enumerate(by_size):
            chosen = list(group)[::-1]
            share, opens = 1 / (1 + step / 4), 2e9 * step

            def add(build: Callable, part: float, delay: float = 0) -> None:
                streams = [build(order) for order in chosen]  # noqa: B023
                listed.append(Family(_interleave(streams), share * part, opens + delay))  # noqa: B023

            if self._space not in ("trees", "bipartite"):
                add(self._graphs, 0.5)
                if self._auto:
                    add(lambda order: map(self._symmetric, cycle_types(order)), 0.3, 1e8)
                    add(lambda order: map(self._symmetric, group_actions(order, rng)), 0.15, 2e8)
            if everything or self._space == "bipartite":
                add(self._bipartite, 0.2)
            if everything or self._space == "trees":
                add(self._trees, 0.15, 1.5e9)
        return listed

    def _size(self, order: int) -> int:
        return min(self._top, next(size for size in _SIZES if size >= order)) if self._scoring.pads else order

    def _arena(self, space: Any, size: int, orders: range | None = None) -> Arena:
        cost = self._scoring.cost(size) + 0.3 * size**2
        landscape, parameters = (
            self._scoring.landscape(space.coding),
            self._scoring.parameters(orders or self.orders),
        )
        return Arena(
            landscape, space, cost, parameters, one_by_one=self._scoring.one_by_one or size > _BATCHED
        )

    def _symmetric(self, symmetry: Symmetry, side: int = 0) -> Arena:
        size = self._size(symmetry.generators.shape[1])
        space = OrbitSpace(
            graph_coding(size, self.directed), size, symmetry, directed=self.directed, side=side
        )
        looser = (
            (lambda: [self._symmetric(group, side) for group in subgroups(symmetry)]) if self._auto else list
        )
        return replace(self._arena(space, size), looser=looser)

    def _graphs(self, order: int) -> Iterator[Arena]:
        yield self._symmetric(imposed(self._symmetry, order))

    def _bipartite(self, order: int) -> Iterator[Arena]:
        """One arena for each split into sides that the symmetry keeps, the most even first."""
        symmetry = imposed(self._symmetry, order)
        least = orbits(symmetry.generators)
        sides = [side for side in range(1, order) if least[side:].min() >= side]
        sides = [side for side in sides if 2 * side <= order or not self._free]
        if not sides:
            raise InputError("For bipartite graphs, the symmetry must have at least two orbits.")
        return (
            self._symmetric(symmetry, side) for side in sorted(sides, key=lambda side: abs(order - 2 * side))
        )

    def _trees(self, order: int) -> Iterator[Arena]:
        yield self._arena(TreeSpace(self._size(order), order), self._size(order))

    def _quotients(self, orders: range) -> Iterator[Arena]:
        for cells, doubled in itertools.product(range(2, CELLS + 1), (True, False)):
            yield self._arena(QuotientSpace(cells, doubled, orders), 2 * CELLS, orders)
