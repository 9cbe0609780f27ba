"""`--method=cem`: the networks alone. Given several arenas, they take turns."""

import itertools

import numpy as np

from cem_jax import noise
from cem_jax.engine.networks import Networks, oversize
from cem_jax.engine.problem import Stage, Turn
from cem_jax.errors import InputError


class Paper:
    def __init__(self, stage: Stage):
        self._stage, self._arenas = stage, stage.problem.plain(stage.orders)
        if reason := oversize(self._arenas, stage.learning, stage.models):
            raise InputError(reason)
        self._networks: dict[int, Networks] = {}

    def _at(self, index: int) -> Networks:
        if index not in self._networks:
            stage, arena = self._stage, self._arenas[index]
            networks = Networks(arena, stage.learning, noise.model_keys(stage.seed, stage.models, index))
            rng, count = np.random.default_rng(stage.seed), stage.models * stage.learning.survivors
            starts = itertools.islice(itertools.cycle(stage.starts), count)
            if words := [word for start in starts if (word := arena.space.adopt(start, rng)) is not None]:
                networks.start_from(
                    np.resize(words, (stage.models, count // stage.models, len(words[0]))).swapaxes(1, 2)
                )
            self._networks[index] = networks
        return self._networks[index]

    def run(self, most: int, threshold: float, goal: float) -> Turn:
        def work(index: int) -> float:
            return self._networks[index].work if index in self._networks else 0

        return self._at(min(range(len(self._arenas)), key=work)).run(most, threshold)

    def save(self) -> dict[str, np.ndarray]:
        saved = ((index, networks.save()) for index, networks in self._networks.items())
        return {f"{index}/{name}": array for index, arrays in saved for name, array in arrays.items()}

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        for index in range(len(self._arenas)):
            prefix = f"{index}/"
            if own := {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}:
                self._at(index).load(own)
