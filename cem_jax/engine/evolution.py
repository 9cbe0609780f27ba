"""The walks that run on the host alone: looking through the catalogue, and evolving populations from it.

Their walkers only bring graphs to start from, and carry off the best of each turn.
"""

import contextlib
import functools
import weakref
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cem_jax import clock, moves, threads
from cem_jax.engine import hosts, survey
from cem_jax.engine.breeder import Breeder, Brood
from cem_jax.engine.protocols import Candidate, Spent, Walk
from cem_jax.engine.tuning import EVOLUTION
from cem_jax.engine.walkers import Positions, Walkers
from cem_jax.scores.appraisal import Appraisal, Appraiser
from cem_jax.spaces.catalogue import Shelf
from cem_jax.spaces.evolving import EvolvingSpace
from cem_jax.spaces.space import Space


class _Report(NamedTuple):
    """Of one model's turn."""

    words: np.ndarray
    scores: np.ndarray
    evaluations: int
    work: float
    sightings: Sequence[tuple[int, float, np.ndarray]]  # for a survey: orders, with a score and its word


def _closest(seen: Appraisal, orders: np.ndarray, best: np.ndarray) -> list[tuple[int, float, int]]:
    """For each order at which a graph beats `best`: that order, and the graph's score and number."""
    scores = seen.walled()
    better = np.flatnonzero(scores > best[orders])
    better = better[np.argsort(scores[better])]
    numbers = dict(zip(orders[better].tolist(), better.tolist()))
    best[list(numbers)] = scores[list(numbers.values())]
    return [(order, float(best[order]), number) for order, number in numbers.items()]


def _leading(
    seen: Appraisal, orders: np.ndarray, wanted: range, goal: float
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and scores of a few graphs of the wanted orders: the smallest that reach the goal, and else
    the best. If there are too few, the rest have the score -inf.
    """
    scores = np.where((orders >= wanted.start) & (orders < wanted.stop), seen.walled(), -np.inf)
    passing = scores >= goal
    chosen = np.lexsort((-scores, np.where(passing, orders, np.inf)))[: EVOLUTION.reported]
    chosen = chosen[~passing[chosen] | (orders[chosen] == orders[chosen[0]])]
    numbers, best = np.zeros(EVOLUTION.reported, int), np.full(EVOLUTION.reported, -np.inf)
    numbers[: len(chosen)], best[: len(chosen)] = chosen, scores[chosen]
    return numbers, best


def _deliver(models: list[Walkers], reports: list[_Report]) -> Spent:
    for walkers, (words, scores, _, _, sightings) in zip(models, reports):
        if watcher := survey.current():
            for sighting in sightings:
                watcher.note(walkers.space, *sighting)
        walkers.moved(Positions(np.zeros_like(words), words, scores, walkers.positions.memory), 1)
    return Spent(np.array([own.evaluations for own in reports]), np.array([own.work for own in reports]))


def _walkers(space: Space, rng: np.random.Generator) -> Walkers:
    return Walkers(space, space.sample(rng, EVOLUTION.reported), 0)


def glance(
    appraiser: Appraiser, shelves: Iterable[Shelf], orders: range, threshold: float
) -> list[Candidate]:
    """The smallest graphs of each shelf that reach the threshold."""
    return [
        Candidate(float(score), shelf, shelf.words(number))
        for shelf in shelves
        for number, score in zip(*_leading(appraiser.of_shelf(shelf), shelf.orders, orders, threshold))
        if score >= threshold
    ]


class Lookup(Walk):
    """A turn scores one shelf. `seen` keeps them, for populations to start from."""

    def __init__(self, appraiser: Appraiser, orders: range):
        self._appraiser, self._orders = appraiser, orders
        self.seen: list[Brood] = []

    def models(self, available: int) -> int:
        return 1

    def init(self, space: Space, rng: np.random.Generator) -> Walkers:
        return _walkers(space, rng)

    def step(self, models: list[Walkers], keys: np.ndarray, work: float, goal: float, hurry: bool) -> Spent:
        return _deliver(models, hosts.from_leader(lambda: [self._look(models[0].space, goal)]))

    def _look(self, shelf: Space, goal: float) -> _Report:
        assert isinstance(shelf, Shelf)
        seen = self._appraiser.of_shelf(shelf)
        self.seen.append(Brood(shelf.rows, shelf.orders, seen))
        numbers, scores = _leading(seen, shelf.orders, self._orders, goal)
        closest = _closest(seen, shelf.orders, np.full(shelf.order + 1, -np.inf))
        closest += [(int(shelf.orders[i]), 0.0, int(i)) for i in np.flatnonzero(seen.walled() == 0)]
        sightings = [(n, score, shelf.words(np.array(i))) for n, score, i in closest]
        return _Report(shelf.words(numbers), scores, len(shelf.orders), EVOLUTION.cost_of_a_step, sightings)


class Evolution(Walk):
    """Each model has a population, and a thread: most of the time is spent outside Python."""

    def __init__(self, appraiser: Appraiser, orders: range, seeds: list[Brood]):
        self._appraiser, self._orders, self._seeds = appraiser, orders, seeds
        self._breeders: weakref.WeakKeyDictionary[Walkers, Breeder] = weakref.WeakKeyDictionary()
        self._bests: weakref.WeakKeyDictionary[Walkers, np.ndarray] = weakref.WeakKeyDictionary()  # by order
        self._work = 0.0

    def models(self, available: int) -> int:
        return min(available, EVOLUTION.models)

    def init(self, space: Space, rng: np.random.Generator) -> Walkers:
        return _walkers(space, rng)

    def step(self, models: list[Walkers], keys: np.ndarray, work: float, goal: float, hurry: bool) -> Spent:
        def turns() -> list[_Report]:
            tasks = [
                functools.partial(self._turn, walkers, key, EVOLUTION.turn * work, goal, hurry)
                for walkers, key in zip(models, keys)
            ]
            return [task() for task in tasks] if self._appraiser.own else threads.together(tasks)

        spent = _deliver(models, hosts.from_leader(turns))
        self._work += spent.work.sum()
        return spent

    def _breeder(self, walkers: Walkers, space: EvolvingSpace, goal: float) -> Breeder:
        old = self._breeders.get(walkers)
        if old and not old.stalled():
            return old
        number = old.number + EVOLUTION.styles_at_once if old else space.variant
        new = Breeder(space, self._appraiser, self._orders, number)
        for brood in self._seeds:
            new.admit(brood, goal)
        self._breeders[walkers] = new
        return new

    @np.errstate(all="ignore")
    def _turn(self, walkers: Walkers, key: np.ndarray, work: float, goal: float, hurry: bool) -> _Report:
        space, rng, (words, best_words, _, _) = walkers.space, np.random.default_rng(key), walkers.positions
        assert isinstance(space, EvolvingSpace)
        breeder, newcomers = self._breeder(walkers, space, goal), words[:, words[0] > 0]
        budget, start = np.clip(EVOLUTION.budget_growth * self._work, *EVOLUTION.budget), breeder.work
        best, evaluations = np.full(EVOLUTION.reported, -np.inf), 0
        bests, sightings = self._bests.setdefault(walkers, np.full(moves.ROOM + 1, -np.inf)), []
        with contextlib.suppress(clock.Expired):
            while breeder.work - start < work and not (hurry and best.max() >= goal):
                if newcomers.size and not evaluations:
                    broods = [breeder.adopt(newcomers, budget, goal)]
                else:
                    broods = breeder.step(rng, budget, goal)
                for rows, orders, seen in broods:
                    numbers, scores = _leading(seen, orders, self._orders, goal)
                    if scores.max() >= min(best.max(), goal):
                        best_words, best = space.words(rows[numbers], orders[numbers]), scores
                    evaluations += len(orders)
                    for n, score, i in _closest(seen, orders, bests) if survey.current() else ():
                        sightings.append((n, score, space.words(rows[[i]], orders[[i]])[:, 0]))
                if clock.expired():
                    break
        return _Report(best_words, best, evaluations, breeder.work - start, sightings)
