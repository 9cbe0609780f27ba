"""Where to look for a graph: which spaces, orders and symmetries, and how the work is shared among them."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cem_jax import limits
from cem_jax.engine.annealing import Annealing
from cem_jax.engine.plan import Family
from cem_jax.engine.protocols import Patience
from cem_jax.errors import InputError
from cem_jax.options import PlanOptions
from cem_jax.plans.choices import FREE, fit, imposed, imposed_on_sides
from cem_jax.scores.score import Score
from cem_jax.spaces.evolving import LARGEST
from cem_jax.spaces.graphs import GraphEncoding
from cem_jax.spaces.groups import group_actions
from cem_jax.spaces.orbits import OrbitSpace
from cem_jax.spaces.quotients import CELLS, QuotientSpace
from cem_jax.spaces.space import Space
from cem_jax.spaces.symmetry import Symmetry, cycle_types, with_sides
from cem_jax.spaces.trees import TreeSpace


@dataclass(frozen=True)
class Shares:
    """For each family, its share of the work and the turns before it starts."""

    graphs: tuple[float, int] = (0.5, 0)
    bipartite: tuple[float, int] = (0.2, 0)
    cycle_types: tuple[float, int] = (0.3, 1)
    groups: tuple[float, int] = (0.15, 12)
    sided: float = 0.15  # of those two shares, for bipartite graphs with a symmetry among all graphs
    trees: tuple[float, int] = (0.15, 12)
    small_quotients: tuple[float, int] = (0.6, 5)  # of graphs up to `largest`
    quotients: tuple[float, int] = (2.0, 9)
    larger: tuple[float, int] = (0.25, 20)  # size number k has 1 / (1 + a k) of those shares, b k turns later
    beside_quotients: int = 6  # times later still where there are quotients, which reach the larger orders

    sizes: tuple[int, ...] = (12, 20, 32, 48, 64, 96, 128, 192, 256)  # orders are padded to these
    orders: range = range(2, 501)  # when the user gives none
    largest: int = 48  # of those, the largest that is searched edge by edge
    paper: int = 20  # and the one that the paper's method takes


SHARES = Shares()


def _interleave(streams: Iterable[Iterator[Space]]) -> Iterator[Space]:
    yield from filter(None, itertools.chain.from_iterable(itertools.zip_longest(*streams)))


class GraphSpaces:
    """`score_at` gives the score for an order. `affords` refuses a padded order that is too costly."""

    def __init__(
        self,
        options: PlanOptions,
        score_at: Callable[[int], Score],
        affords: Callable[[int], object],
        quotients: bool,
    ):
        self._kind, self._symmetry = options.space, options.symmetry
        self._score_at, self._quotients = score_at, quotients
        self._side = options.sides[0] if options.sides else 0
        self.free = self._symmetry in FREE
        if not self.free and self._kind in ("trees", "quotients", "templates"):
            raise InputError(f"A symmetry cannot be imposed on {self._kind}.")
        if self._kind == "quotients" and not quotients:
            raise InputError(
                "A quotient matrix does not determine this problem's invariants; choose another space."
            )
        limit = {"quotients": limits.CHECKED_ORDER, "templates": LARGEST}.get(self._kind, limits.ORDER)
        self._given = fit(self._symmetry, options.orders(limit))
        self.orders = self._given or SHARES.orders
        self._top = self._given[-1] if self._given else SHARES.largest
        if self._top > limit:
            raise InputError(f"A graph may have at most {limit} vertices.")
        if self._kind != "quotients":
            self._top = self._affordable(affords)

    def _affordable(self, affords: Callable[[int], object]) -> int:
        """The top order, lowered to what can be scored unless the user asked for it."""
        *larger, least = (
            [self._top] if self._given else [size for size in SHARES.sizes[::-1] if size <= self._top]
        )
        for size in larger:
            try:
                affords(size)
                return size
            except InputError:
                continue
        affords(least)
        return least

    def plain(self, orders: range) -> list[tuple[Space, Score]]:
        if self._kind == "quotients":
            return [(space, self._score_at(0)) for space in _quotient_spaces(orders)]
        chosen = orders if self._given else [min(SHARES.paper, self._top, orders[-1])]
        build = {"trees": self._trees, "bipartite": self._bipartite}.get(self._kind, self._graphs)
        return [(space, self._score_at(order)) for order in chosen for space in build(order)]

    def families(self, orders: range, rng: np.random.Generator, patience: Patience) -> list[Family]:
        everything = self._kind == "auto" and self.free
        listed = []
        if self._kind == "quotients" or (everything and self._quotients and orders[0] < self.orders[-1]):
            listed = self._quotient_families(orders, patience)
        if self._kind == "quotients":
            return listed

        builders: list[tuple[Callable[[int], Iterator[Space]], tuple[float, int]]] = []
        if self._kind not in ("trees", "bipartite"):
            builders.append((self._graphs, SHARES.graphs))
            if self._symmetry == "auto":
                builders.append((lambda n: map(self._orbit_space, cycle_types(n)), SHARES.cycle_types))
                builders.append((lambda n: map(self._orbit_space, group_actions(n, rng)), SHARES.groups))
        if everything or self._kind == "bipartite":
            builders.append((self._bipartite, SHARES.bipartite))
            if self._symmetry == "auto":
                weight = SHARES.sided if everything else 1
                for symmetries, (share, delay) in (
                    (cycle_types, SHARES.cycle_types),
                    (lambda n: group_actions(n, rng), SHARES.groups),
                ):
                    builders.append((functools.partial(self._sided, symmetries), (weight * share, delay)))
        if everything or self._kind == "trees":
            builders.append((self._trees, SHARES.trees))

        later = SHARES.larger[1] * (SHARES.beside_quotients if listed else 1)
        by_size = itertools.groupby(range(orders.start, min(orders.stop, self._top + 1)), self._size)
        for step, alike in enumerate([list(group)[::-1] for _, group in by_size]):
            for score, group in itertools.groupby(alike, self._score_at):
                chosen, orbit_walk = list(group), Annealing(score, patience)
                part = len(chosen) / len(alike) / (1 + SHARES.larger[0] * step)
                for build, (share, delay) in builders:
                    walk = Annealing(score, patience) if build == self._trees else orbit_walk
                    spaces, delay = _interleave(map(build, chosen)), delay + later * step
                    listed.append(Family(spaces, score, walk, part * share, delay, len(chosen)))
        return listed

    def _quotient_families(self, orders: range, patience: Patience) -> list[Family]:
        """Quotients of small graphs go first, since a small witness is the better one."""
        score, small = self._score_at(0), range(orders.start, SHARES.largest + 1)
        walk, listed = Annealing(score, patience), [(orders, SHARES.quotients)]
        if small and small[-1] < orders[-1]:
            listed.append((small, SHARES.small_quotients))
        return [
            Family(_quotient_spaces(span), score, walk, *shares, 2 * (CELLS - 1)) for span, shares in listed
        ]

    def _size(self, order: int) -> int:
        return min(self._top, next(size for size in SHARES.sizes if size >= order))

    def _orbit_space(self, symmetry: Symmetry, side: int = 0) -> Space:
        encoding = GraphEncoding(self._size(symmetry.generators.shape[1]), self._kind == "digraphs")
        return OrbitSpace(encoding, symmetry, side, racing=self._symmetry == "auto")

    def _graphs(self, order: int) -> Iterator[Space]:
        yield self._orbit_space(imposed(self._symmetry, order))

    def _bipartite(self, order: int) -> Iterator[Space]:
        return itertools.starmap(self._orbit_space, imposed_on_sides(self._symmetry, order, self._side))

    def _sided(self, symmetries: Callable[[int], Iterator[Symmetry]], order: int) -> Iterator[Space]:
        """Bipartite graphs with a symmetry that keeps both sides."""
        dealt = (pair for symmetry in symmetries(order) for pair in with_sides(symmetry, self._side))
        return itertools.starmap(self._orbit_space, dealt)

    def _trees(self, order: int) -> Iterator[Space]:
        yield TreeSpace(self._size(order), order)


def _quotient_spaces(orders: range) -> Iterator[Space]:
    for cells, doubled in itertools.product(range(2, CELLS + 1), (True, False)):
        yield QuotientSpace(cells, doubled, orders)
