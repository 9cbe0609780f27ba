"""The race for extremal graphs: the most edges, or the fewest or most vertices, with no forbidden copy."""

import math
import random
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cem_jax import limits
from cem_jax.checks.sides import nearest_side
from cem_jax.engine.extremal_scouting import GraphScout
from cem_jax.engine.ladder import Aim, Ladder
from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import Candidate, Turn
from cem_jax.engine.race_tuning import EXTREMAL, HANDICAPS
from cem_jax.engine.repair import Derived
from cem_jax.engine.rounds import Rounds
from cem_jax.engine.scouting import Haul, entrant
from cem_jax.engine.trials import Field, Report, Trial
from cem_jax.engine.tuning import TURNS
from cem_jax.pool.packer import CEILING, Demands, Packer
from cem_jax.pool.ties import Ties
from cem_jax.scores.score import WALL
from cem_jax.settings import Settings
from cem_jax.spaces.symmetry import keeps, no_symmetry, orbits
from cem_jax.spaces.tied import TiedGraphs

_SAVED = "graph "  # begins the names in a checkpoint


def _space(trial: Trial) -> TiedGraphs:
    assert isinstance(trial.space, TiedGraphs)
    return trial.space


class _GraphField(Field):
    def __init__(self, demands: Demands, aim: Aim, ladder: Ladder):
        super().__init__()
        self._demands, self._aim, self._ladder = demands, aim, ladder

    def _place(self, trial: Trial) -> float:
        if trial.kind == "plain" or (trial.kind == "repair" and not trial.work):
            return trial.work
        shape = self._aim.shape(_space(trial))
        gap = self._ladder.gap(shape, CEILING - trial.best) if trial.work else EXTREMAL.first_gap
        handicap = HANDICAPS.life ** min(trial.lives, HANDICAPS.most_lives) * self._ladder.handicap(shape)
        handicap *= max(EXTREMAL.least_length, trial.length) ** EXTREMAL.length * (1 + gap) ** EXTREMAL.behind
        return (trial.work + trial.slice) * handicap

    def _walker(self, trial: Trial, ties: Ties, word: np.ndarray, seed: int) -> Packer:
        return Packer(self._demands, ties, word, orbits(trial.space.symmetry.generators), seed)


class ExtremalRace(Rounds):
    """`plain` gives the spaces of an order that have the user's symmetry, if any. With `auto`, others race.

    `score` is that of a witness with so many vertices and edges.
    """

    _scout: GraphScout
    _sources: Ladder

    def __init__(
        self,
        demands: Demands,
        aim: Aim,
        plain: Callable[[int], list[TiedGraphs]],
        auto: bool,
        score: Callable[[int, int], float],
        plan: Plan,
        settings: Settings,
        seed: int,
    ):
        super().__init__(EXTREMAL.shares, settings.model_count)
        self._aim, self._score, self._starts, self._seed = aim, score, plan.starts, seed
        self._sources, self._scout = Ladder(aim, demands.possible), GraphScout(demands, aim)
        self._field, self._best = _GraphField(demands, aim, self._sources), -math.inf
        self._collecting = settings.witnesses > 1
        orders = sorted(aim.orders, key=lambda n: (not demands.possible(n), abs(n - sum(aim.home))))
        if not (aim.direction or demands.least):  # a further vertex then costs no edge
            orders = orders[:1]
        self._plain = [space for order in orders[: 1 if auto else EXTREMAL.orders] for space in plain(order)]
        self._whole = len(self._plain) == len(orders) == 1  # whether the plain space holds a best graph
        if not auto:
            del self._due["scouting"]
        if self._plain[0].symmetry.name != "none":  # a repair would lose the symmetry
            del self._due["deriving"]

    def init(self, generation: int, saved: dict[str, np.ndarray]) -> None:
        self._rng = random.Random(f"{self._seed} {generation}")
        starts = [*(matrix for name, matrix in saved.items() if name.startswith(_SAVED)), *self._starts]
        starts = [start for start in starts if 1 < len(start) <= limits.RAMSEY_ORDER]
        starts.sort(key=lambda start: abs(len(start) - sum(self._aim.home)))
        for start in starts[: EXTREMAL.starts]:
            for space in self._starting_from(start):
                self._field.enter("repair", entrant(space))
        walkers = 1 if "scouting" in self._due else max(self._models, len(self._plain))
        for number in range(walkers):
            self._field.enter("plain", entrant(self._plain[number % len(self._plain)]))
        if "scouting" in self._due:
            self._admit(self._scout.partitions())

    def _starting_from(self, start: np.ndarray) -> list[TiedGraphs]:
        """At its own shape, where a walker drops any forbidden copies. The ladder then brings it home."""
        origin, n, side = "the graph to start from", len(start), 0
        if "deriving" not in self._due:
            fitting = (own for own in self._plain if own.order == n and keeps(own.symmetry, start))
            return [replace(space, start=start, origin=origin) for space in fitting]
        if self._aim.bipartite:
            one, other = self._aim.sides or (1, 1)
            first = nearest_side(start, min(n - 1, max(1, round(n * one / (one + other)))))
            vertices, side = np.argsort(~first, kind="stable"), min(n - 1, max(1, int(first.sum())))
            start = start[np.ix_(vertices, vertices)]
        return [TiedGraphs(no_symmetry(n), start=start, origin=origin, side=side)]

    def save(self) -> dict[str, np.ndarray]:
        return {f"{_SAVED}{number}": matrix for number, matrix in enumerate(self._sources.best())}

    def step(self, generations: int, threshold: float, stop: bool) -> Turn | None:
        if self._field.exhausted and self._whole:
            return None
        found, moves = self._round()
        passing = [own for own in found if own.score >= threshold][: TURNS.candidates]
        rest = [own for own in found if own.score < threshold]
        misses = [own for own in rest if own.score > self._best][:1]
        ties = [own for own in rest if own.score == self._best and self._collecting][: TURNS.candidates]
        self._best = max([self._best, *(own.score for own in found)])
        return Turn(1, moves, np.full(self._models, self._best), passing + misses + ties)

    def _admit(self, haul: Haul) -> None:
        for new in self._scout.sift(haul):
            self._field.enter("symmetric", new)

    def _admit_repair(self, derived: Derived) -> None:
        if derived.entrant:
            self._field.enter("repair", derived.entrant)

    def _take(self, trial: Trial, report: Report | None) -> list[Candidate]:
        """A tie with the trial's best counts too: it may be another witness, or repair better."""
        space, before = _space(trial), trial.best
        self._field.take(trial, report)
        if not report or report.best > before or (merit := CEILING - report.best) == -CEILING:
            return []
        self._sources.add(space, report.word, merit)
        score = self._score(space.order, merit) if merit >= 0 else WALL * merit
        return [Candidate(score, space, report.word)] if self._aim.wants(self._aim.shape(space)) else []
