"""The families that run on the host alone, and whether they or those of the devices go first."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from cem_jax.engine.breeder import Brood
from cem_jax.engine.evolution import Evolution, Lookup, glance
from cem_jax.engine.plan import Family, Plan
from cem_jax.engine.protocols import Patience
from cem_jax.engine.shrinking import shrink
from cem_jax.engine.sparing import Sparing
from cem_jax.engine.tuning import EVOLUTION
from cem_jax.notation import vocabulary
from cem_jax.scores.appraiser import FormulaAppraiser
from cem_jax.scores.formulas import FormulaScore
from cem_jax.spaces import catalogue
from cem_jax.spaces.catalogue import Finds
from cem_jax.spaces.evolving import LARGEST, EvolvingSpace


@dataclass(frozen=True)
class Shares:
    """For each population, its largest order, its share of the work and the turns before it starts."""

    small: tuple[int, float, int] = (32, 3.0, 0)
    large: tuple[int, float, int] = (72, 1.5, 12)
    templates: tuple[int, float, int] = (LARGEST, 1.5, 6)
    margin: int = 2  # orders above the wanted ones that a population may pass through

    # Each side compiles for some seconds before it starts, so the likelier one has these turns to itself.
    host_alone: int = 100
    devices_alone: int = 400
    before_sparing: int = 15  # where the score is slow
    before_catalogue: int = 60  # for an objective, whose best graph is seldom a known one
    second: float = 0.15  # of the usual shares, for populations that go second and devices that cannot fuse


SHARES = Shares()


class HostSpaces:
    """With `one_answer`, the best graph of each order is all that is wanted, however soon it comes."""

    def __init__(
        self,
        score: FormulaScore,
        only_templates: bool,
        finds: Finds,
        orders: range | None,
        one_answer: bool = False,
    ):
        self._appraiser, self._one_answer = FormulaAppraiser(score, orders), one_answer
        trees = score.problem.graphs.kind == "trees"
        self._listed = catalogue.COMPLETE_TREES if trees else catalogue.COMPLETE
        self._finds, self._only_templates, self._sized = finds, only_templates, orders is not None
        self._fuses, self._claim = score.batched, score.problem.role == "claim"
        sides = (side for limit in score.problem.constraints for side in (limit.left, limit.right))
        narrow = any(invariant.name != "n" for invariant in vocabulary.invariants_in(*sides))
        # The devices are far quicker on what they can fuse, and at their best on objectives and on quotients.
        self._first = only_templates or not self._fuses or (self._claim and (narrow or not score.quotients))

    def joining(self, plan: Plan) -> Plan:
        return replace(
            plan,
            families=functools.partial(self._families, plan),
            glance=lambda orders, threshold: glance(self._appraiser, self._finds.shelves, orders, threshold),
            shrink=self._shrink,
        )

    def _shrink(self, matrix: np.ndarray, orders: range, threshold: float) -> np.ndarray:
        wanted = self._claim and len(matrix) <= LARGEST
        return shrink(matrix, self._appraiser, threshold, orders.start) if wanted else matrix

    def _families(
        self, plan: Plan, orders: range, rng: np.random.Generator, patience: Patience
    ) -> list[Family]:
        if self._only_templates:
            return list(self._populations(orders, []))
        lookup = Lookup(self._appraiser, orders)
        complete = orders[-1] <= self._listed and not self._appraiser.own
        if complete and self._one_answer:
            return [Family((catalogue.small(range(n, n + 1)) for n in orders), None, lookup)]
        others = plan.families(orders, rng, patience)
        if orders.start > LARGEST:
            return others
        shelves = catalogue.shelves(self._finds.shelves, brief=self._appraiser.own)
        # Those shelves have little or nothing of a large order.
        large = orders[:1] if orders.start > catalogue.EVERY_ORDER and not self._appraiser.own else ()
        start = 0 if self._first or self._claim else SHARES.before_catalogue
        turns = len(large) + (0 if start else len(shelves))
        host_waits, devices_wait = (0, SHARES.host_alone) if self._first else (SHARES.devices_alone, 0)
        host_share, device_share = 1 if self._first else SHARES.second, 1 if self._fuses else SHARES.second
        if others and isinstance(others[0].walk, Sparing):
            devices_wait, device_share = SHARES.before_sparing, 1
            if self._appraiser.own and self._sized:  # few of a population's graphs would have those orders
                host_waits, host_share, devices_wait = SHARES.before_sparing, SHARES.second, 0
        populations = () if complete else self._populations(orders, lookup.seen)
        return [
            Family(map(catalogue.families, large), None, lookup),
            Family((make() for make in shelves), None, lookup, delay=len(large) + start),
            *_postponed(populations, turns + host_waits, host_share),
            *_postponed(others, turns + devices_wait, device_share),
        ]

    def _populations(self, orders: range, seeds: list[Brood]) -> Iterator[Family]:
        walk = Evolution(self._appraiser, orders, seeds)
        top = min(LARGEST, orders[-1] + SHARES.margin)
        count = EVOLUTION.styles_at_once
        small, large = SHARES.small, SHARES.large
        kinds = [(SHARES.templates, True)]
        if not self._only_templates:
            kinds += [(small, False)] * (orders.start <= small[0])
            kinds += [((max(large[0], orders.start + SHARES.margin), *large[1:]), False)] * (top > small[0])
        for (largest, share, later), templates in kinds:
            spaces = [EvolvingSpace(min(top, largest), templates, variant) for variant in range(count)]
            yield Family(iter(spaces), None, walk, share, later, count)


def _postponed(families: Iterable[Family], turns: int, share: float) -> list[Family]:
    return [replace(own, share=share * own.share, delay=turns + own.delay) for own in families]
