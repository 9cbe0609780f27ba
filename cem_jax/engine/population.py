"""A population of graphs that keeps the best of each niche (MAP-Elites, arXiv:1504.04909).

A niche is an order and some traits, such as the values of the claim's invariants. A graph competes only
within its niche, so a step that loses score survives if it leads somewhere new. That is the slope which a
flat invariant lacks, and it keeps the graphs that meet a bound with equality from crowding out the rest.
"""

from typing import NamedTuple

import numpy as np

from cem_jax.engine.tuning import EVOLUTION
from cem_jax.rows import WORDS
from cem_jax.scores.appraisal import Appraisal

_NEGLIGIBLE = 1e-3  # as a share
# A slope counts for so little beside a score, an edge for less still, and rounding for nothing.
_TIE_WEIGHT, _EDGE_WEIGHT, _NOISE = 1e-6, 1e-9, 1e-12


class Style(NamedTuple):
    """How one population tells graphs apart."""

    traits: int  # which row of an appraisal's
    relative: bool  # whether niches are ranked by the margin relative to the size of the sides
    edges: int  # 1 if ties go to more edges, -1 to fewer, 0 to the newer graph


class Population:
    """Each niche hashes to a place, and those that share one compete. The last places are for graphs that
    break a constraint: for each order, the nearest to the class, and the nearest that would be a witness.
    """

    def __init__(self, largest: int, orders: range, style: Style, coarse: bool):
        self._wanted, self._style = orders, style
        self._resolution = EVOLUTION.coarse_orders if coarse else EVOLUTION.fine_orders
        self._inside = EVOLUTION.coarse_places if coarse else EVOLUTION.places
        places = self._inside + 2 * (1 + int(self._band(np.array(largest))))
        self.rows, self.orders = np.zeros((places, largest, WORDS), np.uint64), np.zeros(places, int)
        self._fitness = np.full(places, -np.inf)
        self._kind = np.zeros(places, int)
        self._tie, self._cost, self._tries = np.zeros((3, places))
        self._peaks = np.full(places - self._inside, -np.inf)  # the best score in each band of orders

    def _band(self, orders: np.ndarray) -> np.ndarray:
        """Small orders have a band each, and large ones share."""
        return np.rint(self._resolution * np.arcsinh(orders / 8)).astype(int)

    def admit(self, rows: np.ndarray, orders: np.ndarray, seen: Appraisal, goal: float) -> np.ndarray:
        """Takes in the graphs that are as good as those in their places. Gives each one's gain, 0 to 1."""
        inside, band = seen.violation == 0, self._band(orders)
        hashed = (seen.traits[self._style.traits] + band * 0x9E3779B1) % self._inside
        places = np.where(inside, hashed, self._inside + 2 * band + (seen.score >= goal))
        merit = seen.relative if self._style.relative else seen.score
        fitness = np.where(inside, merit, -seen.violation)
        tie = np.where(inside, seen.slope + _EDGE_WEIGHT * self._style.edges * seen.edges, 0)
        fitness = np.where(np.isnan(seen.score) & inside | (orders > self.rows.shape[1]), -np.inf, fitness)
        places[np.isneginf(fitness)] = 0

        level = np.abs(fitness - self._fitness[places]) <= _NOISE * np.abs(fitness)
        level &= np.isfinite(fitness)
        better = np.where(level, tie > self._tie[places] + _NOISE, fitness > self._fitness[places])
        taken = np.flatnonzero(better | level & (tie >= self._tie[places] - _NOISE))
        taken = taken[np.lexsort((tie[taken], fitness[taken]))]  # of several for one place, the last stays
        at, width = places[taken], min(rows.shape[1], self.rows.shape[1])
        self.rows[at, :width], self.orders[at] = rows[taken, :width], orders[taken]
        self._fitness[at], self._tie[at], self._cost[at] = fitness[taken], tie[taken], seen.work[taken]
        self._kind[at] = seen.kind[taken]
        self._tries[places[better]] = 0
        gains = np.zeros(len(orders))
        gains[taken] = np.where(better[taken], 1, EVOLUTION.gain_of_a_tie)
        return gains

    def progress(self) -> float:
        """A number that changes when the best graph of some band of orders does."""
        places = np.flatnonzero(self.orders[: self._inside])
        np.maximum.at(self._peaks, self._band(self.orders[places]), self._fitness[places])
        return float(self._peaks[np.isfinite(self._peaks)].sum())

    def chances(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The places in use, each one's chance to be a parent, and the mean cost of a child."""
        places = np.flatnonzero(self.orders)
        inside, outside = places[places < self._inside], places[places >= self._inside]
        shares = [self._shares_inside(inside), self._shares_outside(outside, inside)]
        cost = self._cost[places] + _making(self.orders[places])
        weights = np.concatenate(shares) / cost
        weights /= weights.sum()
        return places, weights, float(weights @ cost)

    def _shares_inside(self, places: np.ndarray) -> np.ndarray:
        """Of the time, in sum 1. A graph's falls with its ranks: overall, in its order, and in its kind."""
        if not len(places):
            return np.zeros(0)
        fitness = self._fitness[places] + _TIE_WEIGHT * self._tie[places]
        shares = 1 / (_ranks(fitness) * _ranks(fitness, self._band(self.orders[places])))
        shares = (shares / shares.sum() + _by_kind(fitness, self._kind[places])) * self._promise(places)
        return shares / shares.sum()

    def _shares_outside(self, places: np.ndarray, inside: np.ndarray) -> np.ndarray:
        """An order that has a graph in the class needs no other way in, unless by a would-be witness."""
        if not len(places):
            return np.zeros(0)
        band, refutes = np.divmod(places - self._inside, 2)
        needed = (refutes == 1) | ~np.isin(band, self._band(self.orders[inside]))
        shares = (
            np.where(needed, 1, _NEGLIGIBLE) * self._promise(places) / _ranks(self._fitness[places], refutes)
        )
        return shares / shares.sum() * (EVOLUTION.outside if needed.any() else _NEGLIGIBLE)

    def _promise(self, places: np.ndarray) -> np.ndarray:
        """It falls with the tries that brought no gain, and below the wanted orders."""
        nearness = np.minimum(self.orders[places] / self._wanted.start, 1) ** EVOLUTION.pull_of_orders
        return nearness / (1 + self._tries[places] / EVOLUTION.tries)

    def tried(self, parents: np.ndarray) -> np.ndarray:
        """Counts a child for each of these places, and gives the work of making each."""
        np.add.at(self._tries, parents, 1)
        return _making(self.orders[parents])


def _making(orders: np.ndarray) -> np.ndarray:
    return EVOLUTION.cost_of_a_child * (1 + (orders / 20) ** 2)


def _by_kind(fitness: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Shares that sum to 1. A kind's falls with the rank of its best graph, however many graphs it has."""
    _, kinds = np.unique(kinds, return_inverse=True)
    bests = np.full(kinds.max() + 1, -np.inf)
    np.maximum.at(bests, kinds, fitness)
    shares = _ranks(fitness, kinds) ** -EVOLUTION.greed_in_a_kind
    shares /= (np.bincount(kinds, shares) * _ranks(bests))[kinds]
    return shares / shares.sum()


def _ranks(fitness: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """From 1, the fittest of its group. Equals share the mean of their ranks."""
    groups = np.zeros(len(fitness)) if groups is None else groups
    order = np.lexsort((-fitness, groups))
    fitness, groups = fitness[order], groups[order]
    starts = np.flatnonzero(np.r_[True, (fitness[1:] != fitness[:-1]) | (groups[1:] != groups[:-1])])
    counts = np.diff(np.r_[starts, len(order)])
    ranks = np.empty(len(order))
    ranks[order] = np.repeat(starts + (counts + 1) / 2, counts) - np.searchsorted(groups, groups)
    return ranks
