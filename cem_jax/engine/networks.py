"""The networks of all models in one arena, run a chunk of generations at a time."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend, limits
from cem_jax.engine import models as axis
from cem_jax.engine.cem import CrossEntropy, State
from cem_jax.engine.problem import Arena, Turn, candidates
from cem_jax.engine.settings import Learning
from cem_jax.errors import InputError

_CHUNK = 30e6  # nanoseconds of a CPU core for each model
_PASSING = 32


def chunk(method: CrossEntropy, state: State, shared: tuple) -> tuple[State, tuple[Array, ...]]:
    """Runs some generations. Gives the survivors and more words, their scores, the diversity and the stall.

    Those words are the first samples to reach the threshold, so that false high scores hide no true one.
    """
    tables, parameters, used, generations, threshold = shared
    count = min(_PASSING, method.learning.batch_size)

    def generation(_: Array, carry: tuple[State, Array, Array, Array]) -> tuple[State, Array, Array, Array]:
        state, words, scores, _ = carry
        state, info = method.step(state, tables, parameters, used)
        first = (info.scores[:count] >= threshold) & (scores < threshold)
        words = jnp.where(first, info.words[:, :count], words)
        diversity = (info.words[:, 0] != info.words[:, -1]).sum() / used
        return state, words, jnp.where(first, info.scores[:count], scores), diversity

    none = jnp.zeros((len(state.survivors), count), jnp.int32), jnp.full(count, -jnp.inf, "f4")
    state, words, scores, diversity = lax.fori_loop(
        0, generations, generation, (state, *none, jnp.float32(0))
    )
    words = jnp.hstack([state.survivors, words]).astype(jnp.uint8)
    return state, (words, jnp.concatenate([state.scores, scores]), diversity, state.stalled)


@functools.lru_cache(maxsize=64)
def _programs(method: CrossEntropy, models: int) -> tuple[axis.Program, axis.Program]:
    init = axis.Program(lambda key, _: method.init(key), models)
    return init, axis.Program(
        functools.partial(chunk, method), models, method.landscape.counts_copies, in_place=True
    )


def oversize(arenas: list[Arena], learning: Learning, models: int) -> str | None:
    """Why networks for these arenas, the largest last, would be too large, if they would."""
    coding = arenas[-1].landscape.coding
    inputs = coding.symbols * coding.length
    weights = inputs * learning.hidden[0]
    # Floats for each position: samples and their graphs, then activations or a user's observations.
    working = 12 * learning.batch_size + 4 * learning.elites * (
        inputs if learning.policy else sum(learning.hidden)
    )
    on_device = -(-models // jax.device_count())
    size = 4 * (
        (5 + 3 * len(arenas)) * weights * on_device
        + working * coding.length * (on_device if backend.layout().wide else 1)
    )
    if weights > limits.WEIGHTS or size > limits.MEMORY_BYTES:
        return (
            f"{models} networks of {weights:,} weights with batches of {learning.batch_size:,} need about "
            f"{size / 2**30:.1f} GiB a device; the limits are {limits.WEIGHTS:,} weights and "
            f"{limits.MEMORY_BYTES >> 30} GiB. Use fewer models, a smaller batch or a smaller order."
        )
    return None


class Networks:
    def __init__(self, arena: Arena, learning: Learning, keys: np.ndarray, editing: bool = False):
        self.arena, self._learning, self._models = arena, learning, len(keys)
        self._init, self._chunk = _programs(CrossEntropy(arena.landscape, learning, editing), len(keys))
        self._state = self._init(axis.spread(keys), ())
        self.generation = 0
        self.stalled = np.zeros(len(keys), int)
        self.diversity = np.ones(len(keys))
        network = arena.landscape.coding.length * (
            0.4 * learning.hidden[0] + 3 * arena.landscape.coding.symbols
        )
        self._cost = learning.batch_size * (arena.cost + network)  # of one model's generation

    @property
    def work(self) -> float:
        return self.generation * self._models * self._cost

    def run(self, most: int, threshold: float) -> Turn:
        """Runs to the end of a chunk. Those lie at fixed generations, so a resumed run meets the same."""
        size = int(np.clip(_CHUNK / self._cost, 1, 50))
        generations = min(most, size - self.generation % size)
        space = self.arena.space
        counts = np.int32(space.length), np.int32(generations), np.float32(threshold)
        self._state, report = self._chunk(self._state, (space.tables, self.arena.parameters, *counts))
        self.words, self.scores, self.diversity, self.stalled = axis.gather(report, self._models)
        self.generation += generations
        evaluations = generations * self._models * self._learning.batch_size
        found = candidates([space] * self._models, self.words, self.scores, threshold)
        return Turn(generations, evaluations, self.scores[:, 0], found, float(self.diversity.mean()))

    def restart(self, which: np.ndarray, keys: np.ndarray) -> None:
        """Gives these models new weights and no survivors."""
        state, fresh = axis.gather((self._state, self._init(axis.spread(keys), ())), self._models)
        for array, new in zip(jax.tree.leaves(state), jax.tree.leaves(fresh)):
            array[which] = new[which]
        self._state = axis.spread(state)

    def start_from(self, words: np.ndarray) -> None:
        """Makes `words`, [M, L, S], the survivors."""
        arena = self.arena

        def score(words: Array, shared: tuple) -> Array:
            return arena.landscape.rank(shared[0], shared[1], words)

        scores = axis.Program(score, self._models)(axis.spread(words), (arena.space.tables, arena.parameters))
        state = axis.gather(self._state, self._models)
        state.survivors[:], state.scores[:] = words, axis.gather(scores, self._models)
        self._state = axis.spread(state)

    def save(self) -> dict[str, np.ndarray]:
        """The state, by names that do not depend on the version of flax or optax."""
        state = axis.gather(self._state, self._models)
        return dict(zip(_names(state), jax.tree.leaves(state)))

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        leaves, tree = jax.tree.flatten(self._state)
        saved = [arrays.get(name) for name in _names(self._state)]
        if any(a is None or a.shape != (self._models, *leaf.shape[1:]) for a, leaf in zip(saved, leaves)):
            raise InputError("The checkpoint's networks do not fit these settings.")
        self._state = axis.spread(jax.tree.unflatten(tree, saved))
        self.generation = int(arrays["generation"][0])


def _names(state: Any) -> list[str]:
    names = []
    for field, part in state._asdict().items():
        count = len(jax.tree.leaves(part))
        names += [field] if count == 1 else [f"{field}.{i}" for i in range(count)]
    return names
