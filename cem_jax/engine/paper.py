"""`--method=cem`: the networks alone. Given several spaces, they take turns."""

import itertools

import numpy as np

from cem_jax import noise
from cem_jax.engine.beside import head_start
from cem_jax.engine.networks import Networks, misfit
from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import Method, Turn, saved_under
from cem_jax.errors import InputError
from cem_jax.settings import Settings


class Paper(Method):
    def __init__(self, plan: Plan, settings: Settings, seed: int):
        self._places, self._starts = plan.plain(plan.orders), plan.starts
        self._learning, self._models, self._seed = settings.learning, settings.model_count, seed
        self._spaces = [space for space, _ in self._places]
        if reason := misfit(self._spaces, self._learning, self._models):
            raise InputError(reason)
        # A budget in generations asks for a run that repeats, so its networks stay where they begin.
        self._head_start = 0 if settings.generations else head_start(plan, settings)
        self._whole = plan.scale.whole
        self._networks: dict[int, Networks] = {}

    def init(self, generation: int, saved: dict[str, np.ndarray]) -> None:
        for index in range(len(self._places)):
            if own := saved_under(f"{index}/", saved):
                self._at(index).load(own)

    def step(self, generations: int, threshold: float, stop: bool) -> Turn:
        def work(index: int) -> float:
            return self._networks[index].work if index in self._networks else 0

        return self._at(min(range(len(self._places)), key=work)).step(generations, threshold)

    def save(self) -> dict[str, np.ndarray]:
        saved = ((index, networks.save()) for index, networks in self._networks.items())
        return {f"{index}/{name}": array for index, arrays in saved for name, array in arrays.items()}

    def _at(self, index: int) -> Networks:
        if index not in self._networks:
            (space, score), models = self._places[index], self._models
            keys = noise.model_keys(self._seed, models, index)
            networks = Networks(
                space, score, self._learning, keys, self._spaces, self._head_start, self._whole
            )
            rng, survivors = np.random.default_rng(self._seed), self._learning.survivors
            starts = itertools.islice(itertools.cycle(self._starts), models * survivors)
            if words := [word for start in starts if (word := space.adopt(start, rng)) is not None]:
                networks.start_from(np.resize(words, (models, survivors, space.length)).swapaxes(1, 2))
            self._networks[index] = networks
        return self._networks[index]
