"""The families that run on the host alone, and whether they or those of the devices go first."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from cem_jax.engine.breeder import Brood
from cem_jax.engine.evolution import Evolution, Lookup, glance
from cem_jax.engine.plan import Family, Plan
from cem_jax.engine.protocols import Patience
from cem_jax.engine.shrinking import shrink
from cem_jax.engine.tuning import EVOLUTION
from cem_jax.notation import vocabulary
from cem_jax.options import PlanOptions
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
    host_alone: int = 150
    devices_alone: int = 400
    unfused: float = 0.2  # of their usual shares, for the devices' families where a formula does not fuse


SHARES = Shares()


class HostSpaces:
    """`in_degrees` says whether the formulas name only what a quotient determines."""

    def __init__(self, score: FormulaScore, options: PlanOptions, finds: Finds, in_degrees: bool):
        problem = score.problem
        self._appraiser, self._finds = FormulaAppraiser(score), finds
        self._only_templates = options.space == "templates"
        self._fuses = score.batched
        # The devices are far quicker on what they can fuse, and at their best on objectives and on degrees.
        sides = (side for limit in problem.constraints for side in (limit.left, limit.right))
        narrow = any(invariant.name != "n" for invariant in vocabulary.invariants_in(*sides))
        self._first = not self._fuses or (problem.role == "claim" and (narrow or not in_degrees))
        self._shrinks = problem.role == "claim"

    def joining(self, plan: Plan) -> Plan:
        return replace(
            plan,
            families=functools.partial(self._families, plan),
            glance=lambda orders, threshold: glance(self._appraiser, self._finds.shelves, orders, threshold),
            shrink=self._shrink,
        )

    def _shrink(self, matrix: np.ndarray, orders: range, threshold: float) -> np.ndarray:
        wanted = self._shrinks and len(matrix) <= LARGEST
        return shrink(matrix, self._appraiser, threshold, orders.start) if wanted else matrix

    def _families(
        self, plan: Plan, orders: range, rng: np.random.Generator, patience: Patience
    ) -> list[Family]:
        if self._only_templates:
            return list(self._populations(orders, 0, []))
        others = plan.families(orders, rng, patience)
        if orders.start > LARGEST:
            return others
        makers = [
            catalogue.small,
            catalogue.well_known,
            *(lambda s=shelf: s for shelf in self._finds.shelves),
        ]
        makers.append(catalogue.large)
        lookup, turns = Lookup(self._appraiser, orders), len(makers)
        host_waits, devices_wait = (0, SHARES.host_alone) if self._first else (SHARES.devices_alone, 0)
        share = 1 if self._fuses else SHARES.unfused
        return [
            Family((make() for make in makers), None, lookup),
            *self._populations(orders, turns + host_waits, lookup.seen),
            *(
                replace(own, share=share * own.share, delay=own.delay + turns + devices_wait)
                for own in others
            ),
        ]

    def _populations(self, orders: range, delay: int, seeds: list[Brood]) -> Iterator[Family]:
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
            yield Family(iter(spaces), None, walk, share, delay + later, count)
