"""Local search where all moves can be scored: each model's one walker takes the best of them.

A position that was changed lately is tabu, unless changing it again beats the walker's best.
Scores must be whole numbers.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend, clock, noise
from cem_jax.engine import hosts
from cem_jax.engine.protocols import Spent, Walk
from cem_jax.engine.tuning import TABU, TURNS
from cem_jax.engine.walkers import Positions, Walkers, pack, unpack
from cem_jax.programs import Devices, fetch
from cem_jax.scores.score import Score
from cem_jax.spaces.space import ListingEncoding, Space

_MOST_STEPS = 2**20


class _State(NamedTuple):
    step: Array
    here: Array  # in the encoding's own form
    score: Array
    tabu: Array  # [moves] steps left
    best_place: Array
    best: Array


class _Choice(NamedTuple):
    priority: Array  # the score, less any handicap
    score: Array
    move: Array


Neighbours = Callable[[Array, int], Any]  # the batch of so many neighbours, from this move on


def best_move(score: Score, neighbours: Neighbours, moves: Array, now: _State, key: Array) -> _Choice:
    """Scores all moves, a batch at a time."""
    lanes = backend.LANES

    def try_some(block: Array, chosen: _Choice) -> _Choice:
        move = block * lanes + jnp.arange(lanes)
        scores = score(neighbours(block * lanes, lanes)).score
        chex.assert_shape(scores, (lanes,))
        tabu = lax.dynamic_slice_in_dim(now.tabu, block * lanes, lanes) > 0
        priority = scores + 0.5 * noise.uniform(noise.fold(key, block), 0, (lanes,))  # which only breaks ties
        priority = jnp.where(tabu & (scores <= now.best), priority - 1e20, priority)
        return _better(_Choice(jnp.where(move < moves, priority, -jnp.inf), scores, move), chosen)

    start = _Choice(jnp.full(lanes, -jnp.inf), jnp.zeros(lanes), jnp.zeros(lanes, jnp.int32))
    chosen = lax.fori_loop(0, -(-moves // lanes), try_some, start)
    return jax.tree.map(lambda array: array[jnp.argmax(chosen.priority)], chosen)


def _better(new: _Choice, old: _Choice) -> _Choice:
    return jax.tree.map(lambda a, b: jnp.where(new.priority > old.priority, a, b), new, old)


def walk(
    encoding: ListingEncoding,
    score: Score,
    tables: Any,
    positions: Positions,
    length: Array,
    key: Array,
    steps: Array,
    goal: Array,
) -> tuple[Positions, Array]:
    """Walks until the steps are spent, or a word reaches `goal`. Gives the steps taken.

    The first step only scores.
    """
    chex.assert_shape([positions.words, positions.memory], (None, 1))
    choices, moves = encoding.symbols - 1, encoding.moves(tables)
    share = TABU.tenure[0] * (TABU.tenure[1] / TABU.tenure[0]) ** noise.uniform(key, 0)

    def step(now: _State) -> _State:
        def neighbours(first: Array, count: int) -> Array:
            return encoding.neighbours(moves, now.here, first, count, now.step > 0)

        step_key = noise.fold(key, now.step)
        _, value, move = best_move(
            score, lambda *run: encoding.view(tables, neighbours(*run)), length * choices, now, step_key
        )
        here = neighbours(move, 1)
        tenure = TABU.least_tenure + noise.uniform(step_key, 1) * jnp.maximum(
            TABU.extra_tenure, share * length
        )
        tabu = jnp.where(jnp.arange(len(now.tabu)) // choices == move // choices, tenure, now.tabu - 1)
        best_place = jnp.where(value > now.best, here, now.best_place)
        return _State(now.step + 1, here, value, tabu, best_place, jnp.maximum(now.best, value))

    def going(now: _State) -> Array:
        return (now.step < steps) & (now.best < goal)

    here = encoding.enter(tables, positions.words.astype(jnp.int32))
    tabu = jnp.pad(jnp.repeat(positions.memory[:, 0], choices), (0, backend.LANES))
    start = _State(jnp.int32(0), here, jnp.float32(-jnp.inf), tabu, here, positions.best[0])
    end = lax.while_loop(going, step, start)
    both = encoding.leave(tables, jnp.concatenate([end.here, end.best_place], -1)).astype(jnp.uint8)
    best_words = jnp.where(end.best > positions.best, both[:, 1:], positions.best_words)
    memory = end.tabu[: len(both) * choices : choices, None]
    return Positions(both[:, :1], best_words, end.best[None], memory), end.step


class Tabu(Walk):
    """It runs on the host's cores whatever the backend: an accelerator could not use the symmetry."""

    def __init__(self, score: Score):
        self._score = score

    def models(self, available: int) -> int:
        """The many models of an accelerator would be too many for its host."""
        host = backend.host()
        return min(available, max(host.models, len(host.devices))) if backend.fastest().wide else available

    def init(self, space: Space, rng: np.random.Generator) -> Walkers:
        return Walkers(space, space.sample(rng, 1), space.length)

    def step(self, models: list[Walkers], keys: np.ndarray, work: float, goal: float, hurry: bool) -> Spent:
        encoding = models[0].space.encoding
        lengths = np.array([walkers.space.length for walkers in models], np.int32)
        moves = lengths * (encoding.symbols - 1)
        step_work = (moves + -moves % backend.LANES) * [self._score.cost(walkers.space) for walkers in models]
        steps = np.clip(work / step_work, TURNS.least_steps, _MOST_STEPS).astype(np.int32)
        tables, positions = pack(models)
        positions, steps = hosts.in_groups(
            functools.partial(self._walk, encoding, np.float32(goal)),
            (tables, positions.in_32_bits(), lengths, keys, steps),
            TURNS.models_a_core * len(backend.host().devices),
        )
        for model, walkers in enumerate(models):
            walkers.moved(unpack(positions, model, walkers), steps[model])
        return Spent(steps.astype(int) * moves, steps * step_work)

    def _walk(self, encoding: ListingEncoding, goal: np.float32, own: tuple) -> tuple[Positions, np.ndarray]:
        *_, steps = own
        if clock.overdue():
            return own[1], 0 * steps
        devices = Devices.sharing(len(steps), backend.host())
        return fetch(devices.run(walk, (encoding, self._score), devices.padded(own), (goal,)), len(steps))
