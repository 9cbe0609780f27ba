"""`--method=hybrid`: local search, in which a network screens the moves of a slow score's walkers."""

import numpy as np

from cem_jax.engine.guide import Guide
from cem_jax.engine.local import Local
from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import Method
from cem_jax.engine.sparing import Sparing
from cem_jax.settings import Settings


def local_search(plan: Plan, settings: Settings, seed: int) -> Method:
    return (Hybrid if settings.method == "hybrid" else Local)(plan, settings, seed)


class Hybrid(Local):
    def init(self, generation: int, saved: dict[str, np.ndarray]) -> None:
        super().init(generation, saved)
        self._guide = Guide(self.rng.spawn(1)[0], saved)
        for family in self.families:
            if isinstance(family.walk, Sparing):
                family.walk.guide = self._guide

    def save(self) -> dict[str, np.ndarray]:
        return super().save() | self._guide.save()
