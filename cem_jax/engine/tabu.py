"""Local search where all moves can be scored: each model's one walker takes the best of them.

A position that was changed lately is tabu, unless changing it again beats the walker's best.
Scores must be whole numbers.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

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

_ENDLESS = 2**20  # steps


class LazyScore(Score, Protocol):
    def above(self, batch: Any, floor: Array) -> tuple[Array, Array]:
        """The score of one graph, which may stop once it is known to lie below the floor; and its work."""


class _State(NamedTuple):
    step: Array
    work: Array  # that a lazy score has reported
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


def best_move(
    score: Score, neighbours: Neighbours, moves: Array, now: _State, key: Array
) -> tuple[_Choice, Array]:
    """Scores all moves, a batch at a time."""
    wide = backend.tracing().wide
    lanes = len(now.tabu) - backend.LANES if wide else backend.LANES

    def try_some(block: Array, chosen: _Choice) -> _Choice:
        move = block * lanes + jnp.arange(lanes)
        scores = score(neighbours(block * lanes, lanes)).score
        chex.assert_shape(scores, (lanes,))
        tabu = lax.dynamic_slice_in_dim(now.tabu, block * lanes, lanes) > 0
        priority = scores + 0.5 * noise.uniform(noise.fold(key, block), 0, (lanes,))  # which only breaks ties
        priority = jnp.where(tabu & (scores <= now.best), priority - 1e20, priority)
        return _better(_Choice(jnp.where(move < moves, priority, -jnp.inf), scores, move), chosen)

    start = _Choice(jnp.full(lanes, -jnp.inf), jnp.zeros(lanes), jnp.zeros(lanes, jnp.int32))
    chosen = lax.fori_loop(0, 1 if wide else -(-moves // lanes), try_some, start)
    return jax.tree.map(lambda array: array[jnp.argmax(chosen.priority)], chosen), jnp.float32(0)


def first_good_move(
    score: LazyScore, neighbours: Neighbours, moves: Array, now: _State, key: Array
) -> tuple[_Choice, Array]:
    """Scores moves one by one until one gains, each only as far as it takes to see that it loses."""
    offset = noise.below(key, 0, moves)

    def try_one(carry: tuple[Array, _Choice, Array]) -> tuple[Array, _Choice, Array]:
        count, chosen, work = carry
        move = (offset + count) % moves
        tabu = (now.tabu[move] > 0) & (now.step > 0)
        floor = 1 + jnp.where(tabu, jnp.maximum(chosen.priority, now.best), chosen.priority)
        value, spent = score.above(neighbours(move, 1), floor)
        priority = jnp.where(value >= floor, value, -jnp.inf)
        return count + 1, _better(_Choice(priority, value, move), chosen), work + spent

    def looking(carry: tuple[Array, _Choice, Array]) -> Array:
        count, chosen, work = carry
        return (count < moves) & (chosen.priority <= now.score) & (work < TABU.longest_step)

    start = _Choice(jnp.float32(-jnp.inf), jnp.float32(-jnp.inf), offset)
    return lax.while_loop(looking, try_one, (jnp.int32(0), start, jnp.float32(0)))[1:]


def _better(new: _Choice, old: _Choice) -> _Choice:
    return jax.tree.map(lambda a, b: jnp.where(new.priority > old.priority, a, b), new, old)


def walk(
    encoding: ListingEncoding,
    score: Score,
    choose: Callable[..., tuple[_Choice, Array]],
    tables: Any,
    positions: Positions,
    length: Array,
    key: Array,
    steps: Array,
    work: Array,
    goal: Array,
) -> tuple[Positions, Array, Array]:
    """Walks until the steps or the work are spent, or a word reaches `goal`. Gives both as taken.

    The first step only scores.
    """
    chex.assert_shape([positions.words, positions.memory], (None, 1))
    choices, moves = encoding.symbols - 1, encoding.moves(tables)
    share = TABU.tenure[0] * (TABU.tenure[1] / TABU.tenure[0]) ** noise.uniform(key, 0)

    def step(now: _State) -> _State:
        def neighbours(first: Array, count: int) -> Array:
            return encoding.neighbours(moves, now.here, first, count, now.step > 0)

        step_key = noise.fold(key, now.step)
        (_, value, move), spent = choose(
            score, lambda *run: encoding.view(tables, neighbours(*run)), length * choices, now, step_key
        )
        here = neighbours(move, 1)
        tenure = TABU.least_tenure + noise.uniform(step_key, 1) * jnp.maximum(
            TABU.extra_tenure, share * length
        )
        tabu = jnp.where(jnp.arange(len(now.tabu)) // choices == move // choices, tenure, now.tabu - 1)
        best_place = jnp.where(value > now.best, here, now.best_place)
        return _State(
            now.step + 1, now.work + spent, here, value, tabu, best_place, jnp.maximum(now.best, value)
        )

    def going(now: _State) -> Array:
        allowed = jnp.where(now.step < length, TABU.overrun * work, work)
        return (now.step < steps) & ((now.work < allowed) | (now.step < 2)) & (now.best < goal)

    here = encoding.enter(tables, positions.words.astype(jnp.int32))
    tabu = jnp.pad(jnp.repeat(positions.memory[:, 0], choices), (0, backend.LANES))
    start = _State(jnp.int32(0), jnp.float32(0), here, jnp.float32(-jnp.inf), tabu, here, positions.best[0])
    end = lax.while_loop(going, step, start)
    both = encoding.leave(tables, jnp.concatenate([end.here, end.best_place], -1)).astype(jnp.uint8)
    best_words = jnp.where(end.best > positions.best, both[:, 1:], positions.best_words)
    memory = end.tabu[: len(both) * choices : choices, None]
    return Positions(both[:, :1], best_words, end.best[None], memory), end.step, end.work


class Tabu(Walk):
    def __init__(self, score: Score, lazily: bool = False, accelerated: bool = False):
        """`lazily` needs a LazyScore. If `accelerated`, a long search moves to an accelerator."""
        self._score, self._lazily = score, lazily
        self._on_host = (
            TABU.on_host if accelerated and not lazily else np.inf
        )  # the work left before it moves

    def _backend(self) -> backend.Backend:
        return backend.host() if self._on_host > 0 else backend.fastest()

    def models(self, available: int) -> int:
        """The many models of an accelerator would be too many for its host."""
        where = self._backend()
        crowded = backend.fastest().wide and not where.wide
        return min(available, max(where.models, len(where.devices))) if crowded else available

    def init(self, space: Space, rng: np.random.Generator) -> Walkers:
        return Walkers(space, space.sample(rng, 1), space.length)

    def step(self, models: list[Walkers], keys: np.ndarray, work: float, goal: float, hurry: bool) -> Spent:
        where, encoding = self._backend(), models[0].space.encoding
        lengths = np.array([walkers.space.length for walkers in models], np.int32)
        moves = lengths * (encoding.symbols - 1)
        step_work = (moves + -moves % backend.LANES) * [self._score.cost(walkers.space) for walkers in models]
        steps = np.clip(work / step_work, TURNS.least_steps, _ENDLESS).astype(np.int32)
        together = TURNS.models_a_core * len(where.devices)
        if where.wide:
            together, steps[:] = len(models), np.clip(steps.min(), *TURNS.wide_steps)
            step_work *= backend.host().models / len(models)  # the whole turn takes about as long as a CPU's
        if self._lazily:  # the score reports its work, and that ends the turn
            steps[:], step_work[:] = _ENDLESS, 0

        tables, positions = pack(models)
        positions = positions.in_32_bits()
        group = functools.partial(self._walk, encoding, (np.float32(work), np.float32(goal)))
        positions, steps, reported = hosts.in_groups(
            group, (tables, positions, lengths, keys, steps), together
        )
        for model, walkers in enumerate(models):
            walkers.moved(unpack(positions, model, walkers), steps[model])
        spent = Spent(steps.astype(int) * moves, steps * step_work + reported)
        self._on_host -= spent.work.sum()
        return spent

    def _walk(
        self, encoding: ListingEncoding, shared: tuple, own: tuple
    ) -> tuple[Positions, np.ndarray, np.ndarray]:
        *_, steps = own
        if clock.overdue():
            return own[1], 0 * steps, np.zeros(len(steps), np.float32)
        devices = Devices.sharing(len(steps), self._backend())
        static = (encoding, self._score, first_good_move if self._lazily else best_move)
        return fetch(devices.run(walk, static, devices.padded(own), shared), len(steps))
