"""Local search by Metropolis walkers that set their own temperatures.

Each walker aims to accept its own share of the moves that lose score. A walker that is stuck accepts none,
so it warms until it leaves, whatever the scale of the score.

`ask` and `tell` are one step. The host first takes the steps itself, which compiles nothing for the score
and keeps 64 bits. Once that has wasted enough, they are fused with the score into one compiled loop.
"""

import contextlib
import functools
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend, clock, noise
from cem_jax.engine import hosts, sampling
from cem_jax.engine.protocols import Patience, Spent, Walk
from cem_jax.engine.tuning import ACCELERATOR, ANNEALING, FUSING, TURNS
from cem_jax.engine.walkers import Positions, Walkers, pack, unpack
from cem_jax.folds import namespace
from cem_jax.programs import Devices, fetch
from cem_jax.scores.score import WALL, Score, Scores
from cem_jax.spaces.space import MovingEncoding, Space


class Heat(NamedTuple):
    """[..., B] each, and all 0 for a walker that has yet to meet a loss."""

    temperature: Any
    scale: Any  # of a typical loss
    penalty: Any  # for a unit of violation. It rises while constraints are broken and falls while they hold


_MEMORY = len(Scores._fields) + len(Heat._fields)


class State(NamedTuple):
    words: Any  # [..., L, B]
    best_words: Any
    best: Any  # [..., B]
    now: Scores
    heat: Heat


def ask(
    encoding: MovingEncoding, tables: Any, words: Array, key: Array, step: Array
) -> tuple[Array, Any, Array]:
    """A neighbour of each word, their batch, and a uniform number for each. Step 0 only scores the words."""
    key, start = noise.fold(key, step), words.astype(jnp.int32)
    moved = encoding.move(tables, start, key)
    chex.assert_equal_shape([moved, words])
    tried = jnp.where(step > 0, moved, start)
    return (
        tried.astype(words.dtype),
        encoding.decode_moved(tables, tried),
        noise.uniform(key, 99, words.shape[1:]),
    )


def tell(state: State, tried: Any, scores: Scores, uniform: Any, step: Any, goal: Any) -> State:
    """Accepts or rejects each word that was tried. A best word that reaches `goal` is kept."""
    xp, now, heat = namespace(tried), state.now, state.heat
    penalty = xp.where(heat.penalty > 0, heat.penalty, 1.0)
    loss = xp.where(step > 0, now.score - scores.score + penalty * (scores.violation - now.violation), 0)
    accepted = loss <= -heat.temperature * xp.log(uniform)
    now = Scores(*(xp.where(accepted, new, old) for new, old in zip(scores, now)))
    walled = scores.walled()
    improved = (walled > state.best) & (state.best < goal)
    return State(
        xp.where(accepted[..., None, :], tried, state.words),
        xp.where(improved[..., None, :], tried, state.best_words),
        xp.where(improved, walled, state.best),
        now,
        _adjust(heat, loss, accepted, now),
    )


@functools.cache
def _aims(walkers: int) -> np.ndarray:
    return np.geomspace(*ANNEALING.accepted, walkers, dtype=np.float32)


def _adjust(heat: Heat, loss: Any, accepted: Any, now: Scores) -> Heat:
    xp, tuning = namespace(loss), ANNEALING
    # Tiny losses are rounding, between isomorphic graphs; huge ones are walls. Neither says anything.
    counts = (loss > tuning.noise * heat.scale) & (loss < 0.1 * WALL)
    fresh = loss > tuning.surprise * heat.scale
    first = Heat(tuning.first_temperature * loss, loss, loss)
    later = Heat(
        heat.temperature * (1 + tuning.cooling * (_aims(loss.shape[-1]) - accepted)),
        tuning.memory * heat.scale + (1 - tuning.memory) * loss,
        heat.penalty,
    )
    heat = Heat(*(xp.where(counts, xp.where(fresh, a, b), old) for a, b, old in zip(first, later, heat)))
    penalty = heat.penalty * xp.where(now.violation > 0, 1 + tuning.pressure, 1 - tuning.pressure)
    return heat._replace(penalty=xp.clip(penalty, tuning.least_penalty * heat.scale, tuning.greatest_penalty))


def _enter(positions: Positions, symbol: type, number: type) -> State:
    """The walkers' memory holds the two scores and the heat."""
    xp, (words, best_words, best, memory) = namespace(positions.words), positions
    score, violation, *heat = xp.moveaxis(memory.astype(number), -2, 0)
    now = Scores(score, violation)
    return State(words.astype(symbol), best_words.astype(symbol), best.astype(number), now, Heat(*heat))


def _leave(state: State) -> Positions:
    memory = namespace(state.words).stack([*state.now, *state.heat], -2)
    return Positions(state.words.astype(np.uint8), state.best_words.astype(np.uint8), state.best, memory)


def fused_steps(
    encoding: MovingEncoding,
    peers: tuple[Score, ...],
    tables: Any,
    positions: Positions,
    key: Array,
    span: Array,
    goal: Array,
    which: Array,
) -> Positions:
    """The steps from span[0] up to span[1], for one model and the score `peers[which]`."""

    def step(i: Array, state: State) -> State:
        tried, batch, uniform = ask(encoding, tables, state.words, key, i)
        scores = peers[0].among(peers, which, batch)
        chex.assert_equal_shape([*scores, state.best])
        return tell(state, tried, scores, uniform, i, goal)

    symbol = np.uint8 if backend.tracing().wide else np.int32  # a CPU's vectors want one width throughout
    return _leave(lax.fori_loop(span[0], span[1], step, _enter(positions, symbol, np.float32)))


class Annealing(Walk):
    def __init__(self, score: Score, patience: Patience):
        self._score, self._patience, self._wasted = score, patience, 0.0
        self._fuses: bool | None = None  # None while the patience lasts
        self._steps_a_call = 1

    @property
    def _patient(self) -> bool:
        return self._patience.work > 0 and self._wasted < FUSING.patience

    def models(self, available: int) -> int:
        return min(available, FUSING.models) if self._patient else available

    def init(self, space: Space, rng: np.random.Generator) -> Walkers:
        return Walkers(space, space.sample(rng, self._walkers(space)), _MEMORY)

    def _walkers(self, space: Space) -> int:
        if self._fuses and backend.fastest().wide:
            fitting = min(
                ACCELERATOR.pairs / space.encoding.size**2, FUSING.dearest / self._score.cost(space)
            )
            return min(ACCELERATOR.walkers, 2 ** int(math.log2(max(fitting, ANNEALING.few_walkers))))
        return sampling.lanes(self._score, space, backend.LANES if self._fuses else FUSING.walkers)

    def fuses(self, space: Space) -> bool:
        """Whether its loop is compiled. The first space that is asked about settles it for all."""
        if self._fuses is None:
            affordable = self._score.cost(space) * self._walkers(space) < FUSING.dearest
            self._fuses = affordable and sampling.fuses(self._score, space)
        return self._fuses

    def step(self, models: list[Walkers], keys: np.ndarray, work: float, goal: float, hurry: bool) -> Spent:
        space = models[0].space
        cost = max(self._score.cost(walkers.space) for walkers in models)
        deciding = self._fuses is None and not self._patient
        fused = self.fuses(space) if deciding else self._fuses
        count = self._walkers(space)
        for walkers in models:
            walkers.resize(count)
        if fused:
            spent = self._fused_turn(models, keys, max(work, FUSING.shortest_turn), goal, cost)
            return spent._replace(sped_up=deciding and self._wasted > 0)
        return self._stepwise_turn(models, keys, work, goal, cost, hurry)

    def _stepwise_turn(
        self, models: list[Walkers], keys: np.ndarray, work: float, goal: float, cost: float, hurry: bool
    ) -> Spent:
        space, count, together = models[0].space, len(models[0]), min(len(models), FUSING.models)
        waste = FUSING.waste + FUSING.waste_a_pair * space.encoding.size**2 + FUSING.waste_by_cost * cost
        waste += self._score.host_cost(space)
        steps = max(TURNS.least_steps, int(work / (count * (cost + waste))))
        devices = sampling.devices(together, together * count * cost)

        def walk(own: tuple) -> tuple[Positions, np.ndarray]:
            tables, positions, keys = own
            state, step = _enter(positions, np.uint8, np.float64), 0
            with contextlib.suppress(clock.Expired), np.errstate(all="ignore"):
                while step < steps and clock.allows(step > 0):
                    own = (tables, state.words, keys)
                    tried, batches, uniform = devices.run(ask, (space.encoding,), own, (np.int32(step),))
                    scores = self._score.on_host(batches, devices)
                    state = tell(state, np.asarray(tried), scores, np.asarray(uniform), step, goal)
                    step += 1
                    if hurry and state.best.max() >= goal:
                        break
            return _leave(state), np.full(len(keys), step)

        evaluations = count * _move(models, keys, walk, together)
        self._wasted += waste * evaluations.sum()
        self._patience.work -= waste * evaluations.sum()
        return Spent(evaluations, evaluations * (cost + waste))

    def _fused_turn(
        self, models: list[Walkers], keys: np.ndarray, work: float, goal: float, cost: float
    ) -> Spent:
        """In calls short enough to read the clock between them. Where they part changes nothing."""
        static = (models[0].space.encoding, self._score.peers)
        which = np.int32(self._score.peers.index(self._score))
        count, where = len(models[0]), backend.fastest()
        if where.wide:
            steps = int(np.clip(ACCELERATOR.work / (count * cost), TURNS.least_steps, ACCELERATOR.steps))
            step_work = TURNS.longest / steps  # all its models take about as long as a CPU's longest turn
        else:
            steps, step_work = max(TURNS.least_steps, int(work / (count * cost))), count * cost
        together = (where.models if where.wide else TURNS.models_a_core) * len(where.devices)

        def walk(own: tuple) -> tuple[Positions, np.ndarray]:
            devices = Devices.sharing(len(own[-1]), where)
            tables, positions, keys = devices.padded(own)
            positions, step = positions.in_32_bits(), 0
            with contextlib.suppress(clock.Expired):
                while step < steps and clock.allows(step > 0):
                    stop = min(steps, step + self._steps_a_call)
                    span = np.array([step, stop], np.int32)
                    arguments = (tables, positions, keys), (span, np.float32(goal), which)
                    program = devices.program(fused_steps, static, *arguments)
                    start = time.perf_counter()
                    positions = jax.block_until_ready(program(*arguments))
                    rate = (stop - step) / (time.perf_counter() - start)
                    self._steps_a_call, step = max(1, int(FUSING.call_seconds * rate)), stop
            return fetch(positions, len(own[-1])), np.full(len(own[-1]), step)

        taken = _move(models, keys, walk, together)
        return Spent(taken * count, taken * step_work)


def _move(models: list[Walkers], keys: np.ndarray, walk: Callable[[tuple], Any], together: int) -> np.ndarray:
    """Walks the models in groups, and gives the steps that each took."""
    positions, taken = hosts.in_groups(walk, (*pack(models), keys), together)
    for space in dict.fromkeys(walkers.space for walkers in models):
        # One call for all the words of a space, since a call costs more than the words do.
        chosen = [model for model, walkers in enumerate(models) if walkers.space is space]
        moved = np.hstack([*positions.words[chosen], *positions.best_words[chosen]])[: space.length]
        parts = np.hsplit(space.encoding.tidy(moved), 2 * len(chosen))
        for model, words, best_words in zip(chosen, parts, parts[len(chosen) :]):
            own = unpack(positions, model, models[model])
            models[model].moved(own._replace(words=words, best_words=best_words), taken[model])
    return taken
