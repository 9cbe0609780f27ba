"""From a near miss, or a colouring that is too small, to a start of the wanted order with less symmetry."""

import math
import random
from dataclasses import replace

import numpy as np

from cem_jax.engine.tuning import RACING
from cem_jax.pool.board import Forbidden
from cem_jax.pool.walker import Style, Walker
from cem_jax.spaces.symmetry import Symmetry, cycles, orbits
from cem_jax.spaces.tied import TiedSpace

_CENSUS = Style(wary=True, slack=0, enough=2**30, kept=256, tenure=0, decay=0, gathered=256, room=2**16)


def census(forbidden: Forbidden, space: TiedSpace, work: float) -> Walker:
    """A walker that has looked for the copies in the space's start, and has not moved."""
    assert space.start is not None
    ties = space.ties()
    word = space.first_word(ties, np.random.default_rng(0))
    walker = Walker(forbidden, ties, word, _CENSUS, 0)
    walker.walk(work, patience=0)
    return walker


def derive(
    forbidden: Forbidden, source: TiedSpace, matrix: np.ndarray, order: int, rng: random.Random
) -> tuple[TiedSpace, float]:
    """A space of this order or a little more, which starts near the source's colouring; and the work spent."""
    symmetry, work = _subgroup(source.symmetry, rng), 0.0
    history = (f"It was found by changing a colouring of {len(matrix)} vertices with the symmetry {source.name}.",)
    space = TiedSpace(symmetry, source.colours, start=matrix, history=source.history or history)
    if len(matrix) > order:
        walker = census(forbidden, space, RACING.census)
        space, work = _without_worst(space, walker.broken(), order, rng), walker.work
    while space.order < order:
        space = _with_twins(space, order, rng)
    return space, work


def _subgroup(symmetry: Symmetry, rng: random.Random) -> Symmetry:
    """The trivial group, or that of a random element."""
    n, images = symmetry.order, symmetry.generators
    if rng.random() < RACING.no_symmetry or symmetry.cycle:
        return cycles([], n)
    image = np.arange(n)
    for _ in range(rng.randint(1, RACING.factors)):
        image = images[rng.randrange(len(images))][image]
    period = math.lcm(*np.unique(orbits(image[None]), return_counts=True)[1].tolist())
    power = np.arange(n)
    for _ in range(rng.choice([d for d in range(1, min(period, n)) if period % d == 0] or [0])):
        power = image[power]
    return _named(power)


def _named(image: np.ndarray) -> Symmetry:
    lengths = np.unique(orbits(image[None]), return_counts=True)[1].tolist()
    return Symmetry(cycles(lengths, len(image)).name, image[None].copy())


def _without_worst(space: TiedSpace, clauses: list[np.ndarray], order: int, rng: random.Random) -> TiedSpace:
    """Deletes the orbits of vertices that meet the most copies, while at least `order` vertices are left."""
    assert space.start is not None
    ties, (image,), least = space.ties(), space.symmetry.generators, orbits(space.symmetry.generators)
    ends, sizes = least[ties.pairs[ties.start[:-1], :2]], np.bincount(least, minlength=len(least))
    meets = np.zeros((len(clauses), len(least)), bool)
    for row, clause in zip(meets, clauses):
        row[ends[clause]] = True
    keep, chance = np.ones(len(least), bool), np.array([rng.random() for _ in least])
    while (spare := keep & (sizes > 0) & (sizes <= keep.sum() - order)).any():
        worst = np.argmax(np.where(spare, meets.sum(0) + chance, -1))
        keep[least == worst], meets = False, meets[~meets[:, worst]]
    symmetry = _named((np.cumsum(keep) - 1)[image[keep]])
    return replace(space, symmetry=symmetry, start=space.start[np.ix_(keep, keep)], order=0)


def _with_twins(space: TiedSpace, order: int, rng: random.Random) -> TiedSpace:
    """Adds a twin of each vertex of an orbit that there is room for, or else a fixed point."""
    assert space.start is not None
    (image,), least, n = space.symmetry.generators, orbits(space.symmetry.generators), space.order
    fitting = np.flatnonzero(np.bincount(least)[least] <= order - n)
    added = np.flatnonzero(least == least[rng.choice(fitting)]) if len(fitting) else np.array([rng.randrange(n)])
    more = n + (np.searchsorted(added, image[added]) if len(fitting) else np.zeros(1, int))
    source = np.concatenate([np.arange(n), added])
    start = np.where(source[:, None] == source, rng.randrange(space.colours), space.start[np.ix_(source, source)])
    return replace(space, symmetry=_named(np.concatenate([image, more])), start=start, order=0)
