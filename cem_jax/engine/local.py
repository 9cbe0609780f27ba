"""`--method=local`: the models' walkers, sent turn by turn to the arenas that the race picks."""

import functools
from collections import Counter
from typing import Any

import jax
import numpy as np

from cem_jax import backend
from cem_jax.engine import annealing, tabu
from cem_jax.engine import models as axis
from cem_jax.engine.problem import Landscape, Stage, Turn, Walkers, candidates
from cem_jax.engine.race import Entry, Race
from cem_jax.engine.teams import Team

_TURN = (2e6, 20e6)  # nanoseconds of a CPU core for each model: short at first, so finds come soon
_FEW_WALKERS = 4
_LEAST_STEPS = 6
_REMEMBERED = 64  # arenas whose best word goes into a checkpoint


def turn(landscape: Landscape, own: tuple, shared: tuple) -> tuple[Walkers, Any, Any]:
    """Models side by side on an accelerator take the same number of steps; others each take their own."""
    walkers, tables, parameters, key, own_steps = own
    steps, work, goal = shared
    steps = steps if backend.layout().wide else own_steps
    if landscape.coding.neighbours:
        return tabu.walk(landscape, walkers, tables, parameters, key, steps, work, goal)
    return annealing.walk(landscape, walkers, tables, parameters, key, steps, goal), own_steps, 0.0


@functools.lru_cache(maxsize=256)
def _program(landscape: Landscape, models: int) -> axis.Program:
    return axis.Program(functools.partial(turn, landscape), models, landscape.counts_copies)


class Local:
    def __init__(self, stage: Stage):
        self._rng = np.random.default_rng([stage.seed, stage.generation])
        families = stage.problem.families(stage.orders, np.random.default_rng(stage.seed))
        self.race = Race(families, stage.problem.objective)
        self._models, self._starts, self._tight = stage.models, stage.starts, stage.problem.tight
        self._walked: list[tuple[Entry, Team]] = []
        self._remembered: dict[str, np.ndarray] = {}

    def run(self, most: int, threshold: float, goal: float) -> Turn | None:
        self.settle(threshold)
        work = float(np.clip(self.race.work / 300, *_TURN))
        entries = self.race.next(self._models, work)
        if not entries:
            return None
        landscape = entries[0].arena.landscape
        coding = landscape.coding
        # For each kind of walk: its walkers, its dials, and the graphs that one step scores.
        if coding.neighbours:
            count, dials = 1, coding.length
            scored = np.array([entry.arena.space.length * (coding.symbols - 1) for entry in entries])
            lanes = -(-scored // backend.CPU.walkers) * backend.CPU.walkers
        else:
            count = _FEW_WALKERS if entries[0].arena.one_by_one else backend.layout().walkers
            dials, scored = len(annealing.Dials._fields), np.full(len(entries), count)
            lanes = np.minimum(scored, backend.CPU.walkers)
        costs = lanes * [entry.arena.cost for entry in entries]
        steps = np.clip(work / costs, _LEAST_STEPS, 2**20).astype(np.int32)
        if backend.layout().wide:
            steps[:] = np.clip(steps.min(), 16, 1000)
        if landscape.bounded:  # it reports its work, and that ends the turn
            steps[:], costs[:] = 2**20, 0
        turns: Counter[Entry] = Counter()
        for entry in entries:
            if turns[entry] == len(entry.teams):
                entry.teams.append(Team(self._fresh(entry, count), dials))
            self._walked.append((entry, entry.teams[turns[entry]]))
            turns[entry] += 1

        own = axis.stack([(t.walkers, e.arena.space.tables, e.arena.parameters) for e, t in self._walked])
        shared = steps[0], np.float32(work), np.float32(goal)
        walked = _program(landscape, self._models)(axis.spread((*own, self._keys(), steps)), shared)
        walkers, steps, reported = axis.gather(walked, self._models)

        arrays, tree = jax.tree.flatten(walkers)
        for model, (entry, team) in enumerate(self._walked):
            team.walked(jax.tree.unflatten(tree, [array[model].copy() for array in arrays]), steps[model])
            entry.evaluations += int(steps[model]) * int(scored[model])
        self.race.charge(work, (costs * steps + reported).tolist())
        found = candidates(
            [entry.arena.space for entry in entries], walkers.best_words, walkers.best, threshold
        )
        return Turn(1, int(steps @ scored), walkers.best.max(1), found)

    def settle(self, threshold: float) -> None:
        """Takes stock of the last turn, now that its candidates have been checked.

        A word that still reaches the threshold has failed its check or has been collected. One that meets
        a bound with equality leads nowhere. Neither may lead the race, or draw walkers to itself.
        """
        for entry, team in self._walked:
            best = team.walkers.best
            worth = np.where((best >= threshold) | (best == self._tight), -np.inf, best)
            if worth.max() > entry.best:
                entry.best, entry.word = float(worth.max()), team.walkers.best_words[:, worth.argmax()].copy()
                entry.sampled = bool(team.sampled[worth.argmax()])
            team.tend(worth, entry.arena.space.length, self._rng, functools.partial(self._fresh, entry))
        self._walked = []

    def _keys(self) -> np.ndarray:
        return self._rng.integers(2**32, size=(self._models, 2), dtype=np.uint32)

    def _fresh(self, entry: Entry, count: int) -> np.ndarray:
        """[L, count] words to start from. Where there are given graphs, three in four are those."""
        space = entry.arena.space
        words = space.sample(self._rng, count)
        known = self._remembered.get(space.name, ()) if entry.word is None else entry.word
        if not entry.teams and len(known) == len(words):
            words[:, ::4] = np.asarray(known)[:, None]
            return words
        starts = self._starts if entry.start is None else [entry.start]
        for i in np.flatnonzero(self._rng.random(count) < 0.75) if starts else ():
            if (word := space.adopt(starts[self._rng.integers(len(starts))], self._rng)) is not None:
                words[:, i] = word
        return words

    def save(self) -> dict[str, np.ndarray]:
        """The best words of the leading arenas, by name. The race itself is quickly run again."""
        leaders = sorted(self.race.entries, key=lambda entry: -entry.standing)[:_REMEMBERED]
        return self._remembered | {
            e.arena.space.name: e.word for e in reversed(leaders) if e.word is not None
        }

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        self._remembered = arrays
