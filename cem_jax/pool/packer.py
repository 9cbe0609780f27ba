"""What an extremal graph must avoid and must have, and its walker as Python sees it."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from cem_jax.kernels.compiling import call
from cem_jax.pool import backtracking, roles, sparse
from cem_jax.pool.packing import GATHERED, MOST_CHANGES, TALLY, Packing, Searches, walk
from cem_jax.pool.ties import Ties

CEILING = 2**30  # a walker's `best` is this less its best merit, so that lower is better, as for colourings
_FINDERS = 4
_HEAT = (0.1, 0.4)  # a walker draws from this range how readily it gives up one of its orbits,
_HEAT_AT_A_START = (0.03, 0.4)  # or from this, so as to stay near a good graph
_STAKES_OF_A_DEGREE, _STAKES_OF_A_DISTANCE = 3.0, 6.0  # roughly, what the loss of an edge then costs
_MOVES_A_STEP = 5  # of a colouring's walker, in which patience is given
_LONGEST, _LONGEST_IN_ALL = 1e5, 1e8  # the work of one search: this, or this shared among the orbits

_Search = tuple[Callable[[int], Any], bool, np.ndarray]  # a finder, whether it is flipped, and a role


def _cycle_searches(longest: int) -> Iterator[_Search]:
    role = np.eye(longest, k=-1, dtype=int)
    role[-1, 0] = 1
    yield sparse.short_cycles, False, role


def _biclique_searches(small: int, large: int) -> Iterator[_Search]:
    side = np.repeat([0, 1, 0, 1], [1, 1, small - 1, large - 1])
    role = np.tril(side[:, None] != side).astype(int)
    role[0, 0] = small
    return ((sparse.bicliques, flipped, role) for flipped in {False, small != large})


def _pattern_searches(pattern: np.ndarray) -> Iterator[_Search]:
    side = pattern[0]
    if (pattern == (side[:, None] != side)).all():
        return _biclique_searches(*sorted((int(side.sum()), int((~side).sum()))))
    if not roles.missing_edges(pattern):
        return iter([(backtracking.cliques, False, roles.clique_role(pattern))])
    return ((backtracking.patterns, False, role) for role in roles.roles(pattern))


class Demands:
    """No copy of the patterns, no cycle below the girth, degrees in a range, and no distance above `radius`.

    A limit of 0 is none. A radius of `CONNECTED` asks only that the graph be connected.
    """

    CONNECTED = 2**20

    def __init__(self, patterns: Sequence[np.ndarray], girth: int, degrees: tuple[int, int], radius: int):
        (self.least, self.most), self.radius, self.girth = degrees, radius, girth
        listed = [
            *(_biclique_searches(1, self.most + 1) if self.most else ()),  # first, for the switch
            *(_cycle_searches(girth - 1) if girth > 3 else ()),
            *itertools.chain(*map(_pattern_searches, sorted(patterns, key=np.sum))),
        ]
        kinds, flipped, tables = zip(*listed)
        self._kinds, orders = list(dict.fromkeys(kinds)), np.array(list(map(len, tables)))
        edges = [np.argwhere(np.tril(table, -1))[1:, ::-1] for table in tables]
        self.searches = Searches(
            finder=np.array(list(map(self._kinds.index, kinds))),
            flipped=np.array(flipped),
            order=orders,
            roles=np.array([np.pad(table, (0, orders.max() - len(table))) for table in tables]),
            edges=np.ascontiguousarray(np.concatenate(edges)),
            start=np.cumsum([0, *map(len, edges)]),
        )

    def kernels(self, words: int) -> list[Any]:
        """Only those that are needed are compiled."""
        kinds = itertools.islice(itertools.cycle(self._kinds), _FINDERS)
        return [*(backtracking.finder(kind, words) for kind in kinds), sparse.defect(words)]

    def possible(self, order: int) -> bool:
        """False if the degrees alone rule the order out."""
        return order > self.least and not (self.least == self.most and self.least * order % 2)


class Packer:
    """It starts from as much of the word as holds no copy. `leaders` has the least of each vertex's orbit."""

    def __init__(self, demands: Demands, ties: Ties, word: np.ndarray, leaders: np.ndarray, seed: int):
        n, k, live = len(leaders), demands.searches.roles.shape[1], np.flatnonzero(~ties.fixed)
        words, sizes = backtracking.width(n), np.bincount(leaders)
        vertices = np.flatnonzero(sizes)
        far = 0 < demands.radius < Demands.CONNECTED
        roots = sizes[vertices] if far else (vertices == 0) * bool(demands.radius)
        waiting = np.roll(live[word[live] > 0], seed)
        cold, hot = _HEAT_AT_A_START if len(waiting) else _HEAT
        regular = demands.least == demands.most > 0
        settings = {
            "defect": n * demands.least + int(roots.sum()) * (n - 1),
            "best": -CEILING,
            "random": seed << 24,
            "live": len(live),
            "waiting": len(waiting),
            "allowance": max(_LONGEST, _LONGEST_IN_ALL / max(1, len(live))),
            "degree": demands.least,
            "radius": demands.radius,
            "switching": demands.most > 0,
            "heat": cold * (hot / cold) ** (seed % 101 / 100),
            "stakes": _STAKES_OF_A_DISTANCE if far else _STAKES_OF_A_DEGREE if regular else 1,
        }
        self._packing = Packing(
            rows=backtracking.blank_rows(n),
            word=np.zeros(len(word), np.int8),
            best_word=np.zeros(len(word), np.int8),
            live=live,
            waiting=waiting,
            changed=np.zeros(MOST_CHANGES, int),
            loose=np.zeros(MOST_CHANGES, int),
            marks=np.zeros((len(word), 2), int),
            leaders=np.column_stack([vertices, sizes[vertices], roots]),
            stack=np.empty((k * (k + 2), words), np.uint64),
            copies=np.empty((GATHERED + 1, k), int),
            limits=np.zeros(4, int),
            tally=np.array([tuple(settings.get(name, 0) for name in TALLY.names or ())], TALLY),
        )
        self._arguments = (self._packing, ties, demands.searches, *demands.kernels(words))
        self._tally, self.best_word = self._packing.tally[0], self._packing.best_word
        self.size = sum(array.nbytes for array in (*self._packing, *ties))

    def walk(self, work: float, patience: int) -> None:
        """Stops sooner after so many steps with no new best."""
        self._tally["patience"] = min(2**62, _MOVES_A_STEP * patience)
        call(walk, *self._arguments, int(work))

    @property
    def best(self) -> int:
        return CEILING - int(self._tally["best"])

    @property
    def work(self) -> int:
        return int(self._tally["work"])

    @property
    def moves(self) -> int:
        return int(self._tally["moves"])

    @property
    def ended(self) -> bool:
        return bool(self._tally["moves"] - self._tally["progress"] >= self._tally["patience"])
