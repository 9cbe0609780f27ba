"""Breeds one population from its start until it stalls, and learns which moves pay."""

from typing import Any, NamedTuple

import numpy as np

from cem_jax import moves
from cem_jax.engine.population import Population, Style
from cem_jax.engine.tuning import EVOLUTION
from cem_jax.scores.appraisal import Appraisal, Appraiser
from cem_jax.spaces.evolving import CELLS, EvolvingSpace

STYLES = (Style(0, False, 0), Style(0, True, -1), Style(1, False, 0), Style(0, False, 1), Style(2, True, 0))


class Brood(NamedTuple):
    """Graphs that have been appraised."""

    rows: np.ndarray
    orders: np.ndarray
    seen: Appraisal


class Breeder:
    """`number` picks the population's style from STYLES. `work` is all that it has spent."""

    def __init__(self, space: EvolvingSpace, appraiser: Appraiser, orders: range, number: int):
        self.number, self._space, self._appraiser, self._orders = number, space, appraiser, orders
        style = STYLES[number % len(STYLES)]
        style = style._replace(relative=style.relative != space.templates)
        self._population = Population(space.order, orders, style, coarse=space.templates)
        self._seen = np.zeros(EVOLUTION.remembered, int)
        shares = EVOLUTION.template_moves if space.templates else EVOLUTION.moves
        counts = np.diff(moves.KINDS)
        self._prior = np.repeat(shares / counts, counts)
        self._gains = np.ones(len(moves.Move))  # each move's record
        self._costs = EVOLUTION.cost_of_a_gain * self._gains
        self.work = self._work_at_gain = self._progress = 0.0

    def stalled(self) -> bool:
        if (progress := self._population.progress()) != self._progress:
            self._work_at_gain, self._progress = self.work, progress
        return self.work > EVOLUTION.patience + 2 * self._work_at_gain

    def admit(self, brood: Brood, goal: float) -> np.ndarray:
        """A graph that reaches the goal goes to the check instead. If it fails there, it must not lead."""
        rows, orders, seen = brood
        done = (seen.walled() >= goal) & (orders >= self._orders.start) & (orders < self._orders.stop)
        return self._population.admit(
            rows, orders, seen._replace(score=np.where(done, np.nan, seen.score)), goal
        )

    def adopt(self, words: np.ndarray, budget: float, goal: float) -> Brood:
        rows, orders = self._space.rows(words)
        brood = Brood(rows, orders, self._appraiser(rows, orders, budget, True))
        self.admit(brood, goal)
        self.work += EVOLUTION.cost_of_a_step + brood.seen.work.sum()
        return brood

    def step(self, rng: np.random.Generator, budget: float, goal: float) -> list[Brood]:
        """One batch of children. Large and small ones are appraised apart, to spare the padding."""
        if not self._population.orders.any():
            return [self.adopt(self._space.sample(rng, EVOLUTION.children[0]), budget, goal)]
        kinds, costs, rows, orders = self._children(rng)
        broods, gains, thorough = [], np.zeros(len(orders)), rng.random() < EVOLUTION.outside
        for group in _by_size(orders):
            own = np.ascontiguousarray(rows[group, : orders[group].max()]), orders[group]
            broods.append(brood := Brood(*own, self._appraiser(*own, budget, thorough)))
            gains[group] = self.admit(brood, goal)
            costs[group] += brood.seen.work
        self._learn(kinds, gains, costs)
        self.work += EVOLUTION.cost_of_a_step * max(1, len(broods)) + costs.sum()
        return broods

    def _children(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Each one's moves, the work of making it, its rows, and its order or else 0."""
        from cem_jax.moves.breeding import Rules, breed  # Numba is slow to import

        population, space = self._population, self._space
        places, chances, cost = population.chances()
        work = np.clip(EVOLUTION.step_growth * self.work, *EVOLUTION.step)
        count = int(np.clip(work / cost, *EVOLUTION.children))
        parents = places[_draw(rng, chances, count)]
        partners = places[_draw(rng, np.sqrt(chances) / population.orders[places], count)]
        rates = self._gains / self._costs
        favour = np.clip(rates / np.average(rates, weights=self._prior), *EVOLUTION.favour)
        kinds = _draw(rng, self._prior * favour, (count, len(EVOLUTION.chances)))
        kinds[rng.random((count, 1)) > EVOLUTION.chances] = -1
        rules = Rules(space.order, CELLS * space.templates, self._appraiser.connected)
        recipes, seed = np.column_stack([parents, partners, kinds]), int(rng.integers(2**31))
        costs = population.tried(parents)
        return kinds, costs, *breed(population.rows, population.orders, recipes, rules, self._seen, seed)

    def _learn(self, kinds: np.ndarray, gains: np.ndarray, costs: np.ndarray) -> None:
        """Credits each child's moves. So those that keep the class prevail, however the class is spelt."""
        children, steps = np.nonzero(kinds >= 0)
        kinds, count = kinds[children, steps], len(moves.Move)
        # A record fades toward a rate that makes a neglected move worth another try.
        fading = 1 - EVOLUTION.memory
        self._gains += fading * (EVOLUTION.gain_of_a_tie - self._gains)
        self._costs += fading * (EVOLUTION.cost_of_a_gain - self._costs)
        self._gains += np.bincount(kinds, gains[children], count)
        self._costs += np.bincount(kinds, costs[children], count)


def _by_size(orders: np.ndarray) -> list[np.ndarray]:
    """The numbers of the graphs, in groups that waste little when padded to their largest."""
    groups, left = [], np.flatnonzero(orders)
    while len(left):
        largest = orders[left].max()
        small = orders[left] <= largest // 2
        small &= small.sum() * largest**2 > EVOLUTION.padding
        groups.append(left[~small])
        left = left[small]
    return groups


def _draw(rng: np.random.Generator, weights: np.ndarray, shape: Any) -> np.ndarray:
    """Equals `rng.choice` with these odds, without its checks."""
    totals = np.cumsum(weights)
    return np.searchsorted(totals, rng.random(shape) * totals[-1])
