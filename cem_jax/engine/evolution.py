"""The walks that run on the host alone: looking through the catalogue, and evolving a population from it."""

import contextlib
import weakref
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from cem_jax import clock, moves
from cem_jax.engine import hosts
from cem_jax.engine.population import Population, Style
from cem_jax.engine.protocols import Candidate, Spent, Walk
from cem_jax.engine.tuning import EVOLUTION
from cem_jax.engine.walkers import Positions, Walkers
from cem_jax.scores.appraisal import Appraisal, Appraiser
from cem_jax.spaces.catalogue import Shelf
from cem_jax.spaces.evolving import CELLS, EvolvingSpace
from cem_jax.spaces.space import Space

STYLES = (Style(0, False, 0), Style(0, True, -1), Style(1, False, 0), Style(0, False, 1), Style(2, True, 0))


def leading(seen: Appraisal, orders: np.ndarray, wanted: range, goal: float) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and scores of a few graphs of the wanted orders: the smallest that reach the goal, and else
    the best. If there are too few, the rest have the score -inf."""
    scores = np.where((orders >= wanted.start) & (orders < wanted.stop), seen.walled(), -np.inf)
    passing = scores >= goal
    chosen = np.lexsort((-scores, np.where(passing, orders, np.inf)))[: EVOLUTION.reported]
    chosen = chosen[~passing[chosen] | (orders[chosen] == orders[chosen[0]])]
    filler = EVOLUTION.reported - len(chosen)
    return np.pad(chosen, (0, filler)), np.pad(scores[chosen], (0, filler), constant_values=-np.inf)


class _HostWalk(Walk):
    """One model takes the whole turn. Its walkers only bring graphs to start from, and carry off the best."""

    def __init__(self, appraiser: Appraiser, orders: range):
        self._appraiser, self._orders = appraiser, orders

    def models(self, available: int) -> int:
        return 1

    def init(self, space: Space, rng: np.random.Generator) -> Walkers:
        return Walkers(space, space.sample(rng, EVOLUTION.reported), 0)

    def step(self, models: list[Walkers], keys: np.ndarray, work: float, goal: float, hurry: bool) -> Spent:
        (walkers,), rng = models, np.random.default_rng(keys[0])
        with np.errstate(all="ignore"):
            words, scores, evaluations, spent = hosts.from_leader(
                lambda: self._turn(walkers, rng, EVOLUTION.turn * work, goal, hurry)
            )
        walkers.moved(Positions(np.zeros_like(words), words, scores, walkers.positions.memory), 1)
        return Spent(np.array([evaluations]), np.array([spent]))

    def _turn(
        self, walkers: Walkers, rng: np.random.Generator, work: float, goal: float, hurry: bool
    ) -> tuple[np.ndarray, np.ndarray, int, float]:
        """The leading words and their scores, the graphs scored and the work."""
        raise NotImplementedError


class Lookup(_HostWalk):
    def _turn(self, walkers: Walkers, rng: np.random.Generator, work: float, goal: float, hurry: bool) -> Any:
        shelf = walkers.space
        assert isinstance(shelf, Shelf)
        seen = self._appraiser.of_shelf(shelf)
        numbers, scores = leading(seen, shelf.orders, self._orders, goal)
        return shelf.words(numbers), scores, len(shelf.orders), EVOLUTION.cost_of_a_shelf


def glance(appraiser: Appraiser, shelves: Iterable[Shelf], orders: range, threshold: float) -> list[Candidate]:
    """The smallest graphs of each shelf that reach the threshold."""
    return [
        Candidate(float(score), shelf, shelf.words(number))
        for shelf in shelves
        for number, score in zip(*leading(appraiser.of_shelf(shelf), shelf.orders, orders, threshold))
        if score >= threshold
    ]


class Evolution(_HostWalk):
    def __init__(self, appraiser: Appraiser, orders: range, shelves: Callable[[], Iterable[Shelf]]):
        super().__init__(appraiser, orders)
        self._shelves, self._work = shelves, 0.0
        self._lives: weakref.WeakKeyDictionary[Walkers, _Life] = weakref.WeakKeyDictionary()
        self._seeds: list[tuple[Shelf, Appraisal]] = []

    def _begin(self, space: EvolvingSpace, number: int, goal: float) -> "_Life":
        self._seeds = self._seeds or [(shelf, self._appraiser.of_shelf(shelf)) for shelf in self._shelves()]
        life = _Life(space, self._orders, number, self._appraiser.connected)
        for shelf, seen in self._seeds:
            life.admit(shelf.rows, shelf.orders, seen, goal)
        return life

    def _turn(self, walkers: Walkers, rng: np.random.Generator, work: float, goal: float, hurry: bool) -> Any:
        space, life = walkers.space, self._lives.get(walkers)
        assert isinstance(space, EvolvingSpace)
        if life is None or life.stalled:
            life = self._lives[walkers] = self._begin(space, life.number + 1 if life else space.variant, goal)
        budget = np.clip(EVOLUTION.budget_growth * self._work, *EVOLUTION.budget)
        words, scores = [walkers.positions.best_words], [np.full(EVOLUTION.reported, -np.inf)]
        evaluations, spent = 0, 0.0
        newcomers = walkers.positions.words[:, walkers.positions.words[0] > 0]
        with contextlib.suppress(clock.Expired):
            while spent < work and not (hurry and scores[-1].max() >= goal) and not (spent and clock.expired()):
                fresh = not spent and newcomers.size > 0
                rows, orders = space.rows(newcomers) if fresh else life.children(rng)
                spent += life.overhead
                if not len(orders):
                    continue
                seen = self._appraiser(rows, orders, budget, fresh or rng.random() < EVOLUTION.outside)
                gains = life.admit(rows, orders, seen, goal)
                if not fresh:
                    life.learn(gains, seen.work)
                numbers, best = leading(seen, orders, self._orders, goal)
                words.append(space.words(rows[numbers], orders[numbers]))
                scores.append(best)
                evaluations, spent = evaluations + len(orders), spent + seen.work.sum()
        self._work += spent
        life.age(spent)
        top = int(np.argmax([own.max() for own in scores]))
        return words[top], scores[top], evaluations, spent


class _Life:
    """A population from its start until it stalls, and what it has learnt of the moves."""

    def __init__(self, space: EvolvingSpace, orders: range, number: int, connected: bool):
        self.number, self._space, self._orders, self._connected = number, space, orders, connected
        style = STYLES[number % len(STYLES)]
        style = style._replace(relative=style.relative != space.templates)
        self._population = Population(space.order, orders, style, coarse=space.templates)
        self._seen = np.zeros(EVOLUTION.remembered, int)
        self._prior = _prior(space.templates)
        self._gains, self._costs = np.ones((2, len(moves.Move))) * [[1], [1e5]]
        self._age = self._age_at_gain = self._progress = 0.0
        self._chances: Any = None
        self.overhead = EVOLUTION.cost_of_a_step

    @property
    def stalled(self) -> bool:
        return self._age > EVOLUTION.patience + 2 * self._age_at_gain

    def age(self, work: float) -> None:
        self._age, progress = self._age + work, self._population.progress()
        if progress != self._progress:
            self._age_at_gain, self._progress = self._age, progress

    def admit(self, rows: np.ndarray, orders: np.ndarray, seen: Appraisal, goal: float) -> np.ndarray:
        """A graph that reaches the goal goes to the check instead. If it failed there, it must not lead."""
        done = (seen.walled() >= goal) & (orders >= self._orders.start) & (orders < self._orders.stop)
        return self._population.admit(rows, orders, seen._replace(score=np.where(done, np.nan, seen.score)), goal)

    def children(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        from cem_jax.moves.breeding import Rules, breed  # Numba is slow to import

        population, space = self._population, self._space
        if not population.orders.any():
            return space.rows(space.sample(rng, EVOLUTION.reported))
        places, chances, cost = population.chances()
        count = int(np.clip(EVOLUTION.step / cost, *EVOLUTION.children))
        parents = places[_draw(rng, chances, count)]
        partners = places[_draw(rng, population.orders[places] ** -2.0 * (chances > 1e-7), count)]
        rates = self._gains / self._costs
        weights = self._prior * np.clip(rates / np.average(rates, weights=self._prior), *EVOLUTION.favour)
        kinds = _draw(rng, weights, (count, len(EVOLUTION.chances)))
        kinds[rng.random((count, 1)) > EVOLUTION.chances] = -1
        rules = Rules(2, space.order, CELLS * space.templates, self._connected)
        recipes = np.column_stack([parents, partners, kinds])
        rows, orders = breed(population.rows, population.orders, recipes, rules, self._seen, rng.integers(2**31))
        population.tried(parents)
        self._kinds, self._made = kinds, orders > 0
        self._making = EVOLUTION.cost_of_a_child * (1 + (population.orders[parents] / 20) ** 2)
        self.overhead = EVOLUTION.cost_of_a_step + self._making.sum()
        return np.ascontiguousarray(rows[self._made, : orders.max()]), orders[self._made]

    def learn(self, gains: np.ndarray, work: np.ndarray) -> None:
        """Credits each move of the last children. So the moves that keep the class come to prevail."""
        if not hasattr(self, "_made") or self._made.sum() != len(gains):
            return
        gained, cost = np.zeros(len(self._made)), self._making.copy()
        gained[self._made], cost[self._made] = gains, cost[self._made] + work
        children, steps = np.nonzero(self._kinds >= 0)
        kinds, count = self._kinds[children, steps], len(moves.Move)
        self._gains = EVOLUTION.memory * self._gains + np.bincount(kinds, gained[children], count) + 1e-3
        self._costs = EVOLUTION.memory * self._costs + np.bincount(kinds, cost[children], count) + 1e2


def _prior(templates: bool) -> np.ndarray:
    shares = EVOLUTION.template_moves if templates else EVOLUTION.moves
    counts = np.diff(moves.KINDS)
    return np.repeat(shares / counts, counts)


def _draw(rng: np.random.Generator, weights: np.ndarray, shape: Any) -> np.ndarray:
    """Equals `rng.choice` with these odds, without its checks."""
    totals = np.cumsum(weights)
    return np.searchsorted(totals, rng.random(shape) * totals[-1])
