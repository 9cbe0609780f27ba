"""From a near miss, or a colouring that is too small, to a start of the wanted order with less symmetry."""

import functools
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cem_jax.checks.symmetries import automorphisms
from cem_jax.engine.race_tuning import REPAIRING
from cem_jax.engine.scouting import Entrant, entrant
from cem_jax.engine.trials import Trial
from cem_jax.pool.rules import Rules
from cem_jax.spaces.symmetry import Symmetry, no_symmetry, of_permutation, orbits, period, power
from cem_jax.spaces.tied import TiedSpace


@dataclass(eq=False)
class _Source:
    space: TiedSpace
    word: np.ndarray
    copies: float  # roughly
    root: bool  # whether it is a witness with much symmetry. Those extend furthest
    repairs: int = 0


class Derived(NamedTuple):
    work: float
    entrant: Entrant | None


class Sources:
    """The colourings that are worth repairing. The nearer one is to a witness, the more often it is tried."""

    def __init__(self, rules: Rules, order: int):
        self._rules, self._order = rules, order
        self._sources: dict[object, _Source] = {}

    def add_start(self, matrix: np.ndarray, sound: bool, origin: str) -> None:
        images = automorphisms(matrix) if sound else []
        symmetry = Symmetry("its automorphisms", np.array(images)) if images else no_symmetry(len(matrix))
        space = TiedSpace(symmetry, self._rules.colours, start=matrix, origin=origin)
        ties = space.ties()
        root = sound and entrant(space, ties).unit >= REPAIRING.root_unit
        self._sources[space] = _Source(space, space.first_word(ties), 0 if sound else 1, root)

    def add(self, trial: Trial) -> None:
        """Its best word, unless that is a near miss with no more freedom to be given."""
        space = trial.space
        if trial.word is None or (trial.best and trial.unit <= 1 and not space.frozen):
            return
        if trial.kind == "repair" and not trial.best:  # they are many and alike, so each replaces the last
            last = self._sources.get(key := (space.origin, space.order))
            self._sources[key] = _Source(space, trial.word, 0, False, last.repairs if last else 0)
        else:
            root = not trial.best and trial.unit >= REPAIRING.root_unit
            self._sources[trial] = _Source(space, trial.word, trial.copies, root)
        if len(self._sources) > 2 * REPAIRING.sources:
            ranked = sorted(self._sources.items(), key=lambda item: self._distance(item[1]))
            self._sources = dict(ranked[: REPAIRING.sources])

    def nearest(self) -> list[np.ndarray]:
        return self._matrices(self._sources.values())

    def roots(self) -> list[np.ndarray]:
        return self._matrices(source for source in self._sources.values() if source.root)

    def _matrices(self, sources: Iterable[_Source]) -> list[np.ndarray]:
        """Of the nearest few."""
        ranked = sorted(sources, key=self._distance)[: REPAIRING.saved]
        return [source.space.matrix(source.word) for source in ranked]

    def next(self, seed: int) -> Callable[[], Derived] | None:
        """The job that derives a space from the source whose turn it is."""
        if not self._sources:
            return None
        source = min(self._sources.values(), key=lambda own: self._distance(own) * (1 + own.repairs))
        source.repairs += 1
        return functools.partial(self._derive, source, random.Random(seed))

    def _distance(self, source: _Source) -> float:
        """The copies that it may have at the wanted order."""
        n = source.space.order
        survival = max(0, 1 - self._rules.smallest / n) ** max(0, n - self._order)
        vertex = REPAIRING.missing_from_a_root if source.root else REPAIRING.missing_vertex
        return 1 + source.copies * survival + vertex * max(0, self._order - n)

    def _derive(self, source: _Source, rng: random.Random) -> Derived:
        old, order, work = source.space, self._order, REPAIRING.cost
        origin = old.origin or f"a colouring of {old.order} vertices with {old.described}"
        symmetry = random_subgroup(old.symmetry, rng)
        if self._rules.books and not self._rules.suits(len(TiedSpace(symmetry, old.colours).ties().fixed)):
            return Derived(work, None)
        space = TiedSpace(symmetry, old.colours, start=old.matrix(source.word), origin=origin)
        if space.order > self._order:
            ties = space.ties()
            faults, spent = self._rules.faults(ties, space.first_word(ties), REPAIRING.census)
            ends = ties.pairs[ties.start[:-1], :2]
            space = _without_worst(space, [ends[fault] for fault in faults], self._order, rng)
            work += spent
        elif space.order < self._order and not source.copies:
            frozen = rng.random() < REPAIRING.frozen and not self._rules.books
            space = replace(space, sound=space.order, frozen=frozen)
            if rng.random() < REPAIRING.stepwise:
                order = min(order, space.order + int(np.bincount(orbits(space.symmetry.generators)).max()))
        while space.order < order:
            space = _with_twins(space, order, rng)
        return Derived(work + REPAIRING.cost_of_a_pair * space.order**2, entrant(space))


def random_subgroup(symmetry: Symmetry, rng: random.Random) -> Symmetry:
    """The trivial group, or that of a power of a random element."""
    n, images = symmetry.order, symmetry.generators
    if rng.random() < REPAIRING.no_symmetry or symmetry.cycle:
        return no_symmetry(n)
    image = np.arange(n)
    for _ in range(rng.randint(1, REPAIRING.factors)):
        image = images[rng.randrange(len(images))][image]
    steps = period(image)
    return of_permutation(
        power(image, rng.choice([d for d in range(1, min(steps, n)) if steps % d == 0] or [0]))
    )


def _without_worst(space: TiedSpace, copies: list[np.ndarray], order: int, rng: random.Random) -> TiedSpace:
    """Deletes the orbits of vertices that meet the most copies, while at least `order` vertices are left."""
    assert space.start is not None
    (image,), least = space.symmetry.generators, orbits(space.symmetry.generators)
    sizes, meets = np.bincount(least, minlength=len(least)), np.zeros((len(copies), len(least)), bool)
    for row, vertices in zip(meets, copies):
        row[least[vertices]] = True
    keep, chance = np.ones(len(least), bool), np.array([rng.random() for _ in least])
    while (spare := keep & (sizes > 0) & (sizes <= keep.sum() - order)).any():
        worst = np.argmax(np.where(spare, meets.sum(0) + chance, -1))
        keep[least == worst], meets = False, meets[~meets[:, worst]]
    symmetry = of_permutation((np.cumsum(keep) - 1)[image[keep]])
    return replace(space, symmetry=symmetry, start=space.start[np.ix_(keep, keep)], order=0)


def _with_twins(space: TiedSpace, order: int, rng: random.Random) -> TiedSpace:
    """Adds a twin of each vertex of an orbit that there is room for, or else a fixed point."""
    assert space.start is not None
    (image,), least, n = space.symmetry.generators, orbits(space.symmetry.generators), space.order
    if len(fitting := np.flatnonzero(np.bincount(least)[least] <= order - n)):
        added = np.flatnonzero(least == least[rng.choice(fitting)])
        image = np.concatenate([image, n + np.searchsorted(added, image[added])])
    else:
        added, image = np.array([rng.randrange(n)]), np.append(image, n)
    source = np.concatenate([np.arange(n), added])
    start = space.start[np.ix_(source, source)]
    start[source[:, None] == source] = rng.randrange(space.colours)  # nothing reads the diagonal
    return replace(space, symmetry=of_permutation(image), start=start, order=0)
