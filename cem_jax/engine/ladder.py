"""The best graphs of each shape near the wanted one, and the starts that are made of them.

A shape is an order, or the sizes of two sides where those are given. A graph's merit is its edges if it
meets all demands, and else minus its defect.
"""

import functools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cem_jax import limits
from cem_jax.engine.race_tuning import EXTREMAL, REPAIRING
from cem_jax.engine.repair import Derived, random_subgroup
from cem_jax.engine.scouting import entrant
from cem_jax.spaces.symmetry import no_symmetry, of_permutation, orbits
from cem_jax.spaces.tied import TiedGraphs

Shape = tuple[int, ...]


class Aim(NamedTuple):
    """What a race wants: the most edges or, with a `direction`, the most or the fewest vertices."""

    orders: range
    sides: Shape | None
    bipartite: bool
    direction: int

    @property
    def home(self) -> Shape:
        """Where most of the work goes. A descent begins well above its least order, but not at any height."""
        least, most = self.orders[0], self.orders[-1]
        return self.sides or ({0: most, 1: least, -1: min(most, 2 * least)}[self.direction],)

    def shape(self, space: TiedGraphs) -> Shape:
        return (space.side, space.order - space.side) if self.sides else (space.order,)

    def wants(self, shape: Shape) -> bool:
        return shape == self.sides if self.sides else shape[0] in self.orders

    def distance(self, shape: Shape) -> int:
        """The vertices to be added or deleted."""
        if self.direction and self.wants(shape):
            return 0
        return sum(abs(size - wanted) for size, wanted in zip(shape, self.home))


@dataclass
class _Rung:
    """Of one shape."""

    record: int
    graphs: list[tuple[int, TiedGraphs, np.ndarray]] = field(default_factory=list)  # by merit, the best first
    repairs: int = 0  # since the record last rose
    brought: int | None = None  # the best merit that those have had at home


class Ladder:
    """A shape is repaired the more often, the nearer its graphs have come to the record at home."""

    def __init__(self, aim: Aim, possible: Callable[[int], bool]):
        self._aim, self._home, self._possible = aim, aim.home, possible
        self._rungs: dict[Shape, _Rung] = {}

    def add(self, space: TiedGraphs, word: np.ndarray, merit: int) -> None:
        shape = self._aim.shape(space)
        rung = self._rungs.setdefault(shape, _Rung(merit))
        if merit > rung.record:
            rung.record, rung.repairs, rung.brought = merit, 0, None
        others = (own for own in rung.graphs if own[1] is not space)
        rung.graphs = sorted([(merit, space, word), *others], key=lambda own: -own[0])[: EXTREMAL.sources]
        if shape == self._home and (parent := self._rungs.get(space.parent)):
            parent.brought = merit if parent.brought is None else max(parent.brought, merit)

    def gap(self, shape: Shape, merit: int) -> float:
        """How far a graph is behind: the record of its shape or, where the order counts, any witness."""
        if self._aim.direction:
            return max(0, -merit) / math.sqrt(sum(shape))
        record = self._rungs[shape].record if shape in self._rungs else merit
        return max(0, record - merit) / max(1, EXTREMAL.gap * abs(record))

    def handicap(self, shape: Shape) -> float:
        rung, distance = self._rungs.get(shape), self._aim.distance(shape)
        behind = self.gap(self._home, rung.brought) if distance and rung and rung.brought is not None else 0
        return (1 + distance) ** EXTREMAL.remote * (1 + behind)

    def best(self) -> list[np.ndarray]:
        """A graph of each of the most promising shapes."""
        leaders = (self._rungs[shape].graphs[0] for shape in sorted(self._rungs, key=self.handicap))
        return [space.matrix(word) for (_, space, word), _ in zip(leaders, range(REPAIRING.saved))]

    def next(self, seed: int) -> Callable[[], Derived] | None:
        """The job that derives a space from a graph of the shape whose turn it is."""
        if not self._rungs:
            return None
        rng, shape = random.Random(seed), min(self._rungs, key=self._place)
        rung = self._rungs[shape]
        _, space, word = rung.graphs[int(len(rung.graphs) * rng.random() ** 3) if rung.repairs > 2 else 0]
        wanted = self._destination(shape, rng) if rung.repairs else self._home
        rung.repairs += 1
        space = space if self._aim.bipartite else replace(space, side=0)
        return functools.partial(_derive, space, word, shape, wanted, rng)

    def _place(self, shape: Shape) -> float:
        rung = self._rungs[shape]
        handicap = self.handicap(shape) * (1 + self.gap(shape, rung.record))
        return (1 + rung.repairs) * handicap / (EXTREMAL.home if shape == self._home else 1)

    def _destination(self, shape: Shape, rng: random.Random) -> Shape:
        """Home or part of the way there; and from home, a step or two away."""
        if self._aim.direction and self._aim.wants(shape):
            return shape
        if shape == self._home:
            wanted = tuple(max(1, size + rng.choice((-2, -1, -1, 0, 0, 1, 1))) for size in shape)
        elif rng.random() < EXTREMAL.homeward:
            wanted = self._home
        else:
            wanted = tuple(rng.randint(*sorted(pair)) for pair in zip(shape, self._home))
        return wanted if 1 < sum(wanted) <= limits.RAMSEY_ORDER and self._possible(sum(wanted)) else shape


def _derive(old: TiedGraphs, word: np.ndarray, shape: Shape, wanted: Shape, rng: random.Random) -> Derived:
    """The graph at the wanted shape, under part of its symmetry if whole orbits lead there."""
    matrix, sides = old.matrix(word), (np.arange(old.order) >= old.side).astype(int)
    parts = sides * (len(shape) > 1)  # of the shape, for each vertex
    spare, generator = np.subtract(shape, wanted), np.random.default_rng(rng.getrandbits(32))
    for symmetry in (random_subgroup(old.symmetry, rng), no_symmetry(old.order)):
        (image,), least = symmetry.generators, orbits(symmetry.generators)
        keep, left = _deleting(matrix, least, parts, spare.clip(0), generator)
        if not left.any():
            break
    image, sides, start = (np.cumsum(keep) - 1)[image[keep]], sides[keep], matrix[np.ix_(keep, keep)]
    longest = int(np.bincount(least).max())
    for part, missing in enumerate((-spare).tolist()):
        while missing > 0:  # bare vertices, in long cycles where there is room
            length = longest if longest <= missing else 1
            side = part if len(shape) > 1 else int(not old.side or 2 * sides.sum() < len(sides))
            image = np.append(image, len(image) + np.arange(1, length + 1) % length)
            sides, missing = np.append(sides, [side] * length), missing - length
    vertices, start = np.argsort(sides, kind="stable"), np.pad(start, (0, len(image) - len(start)))
    origin = old.origin or f"a graph of {old.order} vertices ({old.described})"
    space = TiedGraphs(
        of_permutation(np.argsort(vertices)[image[vertices]]),
        start=start[np.ix_(vertices, vertices)],
        origin=origin if old.origin or old.symmetry.name != "none" else "",
        side=int((sides == 0).sum()),
        parent=shape,
    )
    work = REPAIRING.cost + REPAIRING.cost_of_a_pair * space.order**2 * (1 + spare.clip(0).sum() / 4)
    return Derived(work, entrant(space) if not old.side or 0 < space.side < space.order else None)


def _deleting(
    matrix: np.ndarray, least: np.ndarray, parts: np.ndarray, spare: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Deletes orbits of least degree, up to `spare` vertices of each part. Gives what is left of both."""
    tries, sizes, real = EXTREMAL.deletions, np.bincount(least)[least], matrix.astype(np.float32)
    keep, left = np.ones((tries, len(least)), bool), np.tile(spare, (tries, 1))
    noise = rng.uniform(0.5, 2.5, (tries, 1))
    while (fitting := keep & (sizes <= left[:, parts])).any():
        worst = np.where(fitting, keep @ real + noise * rng.random(keep.shape), np.inf).argmin(1)
        going = fitting.any(1)
        keep &= (least != least[worst, None]) | ~going[:, None]
        left[np.arange(tries), parts[worst]] -= sizes[worst] * going
    best = np.lexsort((-(keep @ real * keep).sum(1), left.sum(1)))[0]
    return keep[best], left[best]
