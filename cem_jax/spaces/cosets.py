"""Any action of a small group, drawn at random: each orbit of vertices is the cosets of a subgroup.

So the group may act differently on each orbit, as on the points and the blocks of a design. With only the
trivial subgroup, the graphs are the lifts of small multigraphs.
"""

import functools
import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cem_jax.spaces import actions
from cem_jax.spaces.symmetry import Symmetry, orbits

Subgroup = tuple[int, ...]  # the numbers of elements that generate it

_LARGEST = 200  # order of a group
_KEPT = 4096  # answers of each function that is cached
_SUBGROUPS = 12  # that are drawn for a group,
_SUBGROUP_GENERATORS = (1, 1, 1, 2, 2, 3)  # each with so many generators
_VARIANTS = 3  # of that draw
_PERMUTATIONS = 0.15  # the share of groups that two random permutations generate,
_POINTS = (4, 5, 5, 6, 6, 7)  # of so many points
_CYCLIC = 0.15  # the share of groups that are plainly cyclic
_LONGEST = (
    1.0,
    0.85,
    0.6,
)  # an action draws from these the chance that an orbit is as long as there is room for
_FIXED = 3  # points, at most, beside a share of the side for a small group


class Group(NamedTuple):
    name: str
    generators: tuple[bytes, ...]  # permutations of at most 256 points


class CosetAction(NamedTuple):
    group: Group
    sides: tuple[tuple[Subgroup, ...], ...]  # the stabiliser of each orbit

    @property
    def shape(self) -> tuple[int, ...]:
        """The vertices on each side."""
        return tuple(sum(_on_cosets(self.group, own).shape[1] for own in side) for side in self.sides)

    def symmetry(self) -> Symmetry:
        parts = [_on_cosets(self.group, own) for side in self.sides for own in side]
        sizes = [part.shape[1] for part in parts]
        images = np.ascontiguousarray(np.hstack(parts)) + np.repeat(np.cumsum(sizes) - sizes, sizes)
        return Symmetry(f"{self.group.name} on {actions.orbits_name(sizes)}", images)


def draw_action(shape: Sequence[int], rng: random.Random) -> CosetAction | None:
    """With at most so many vertices on each side, and seldom many fewer; None if this draw fails."""
    group = _draw_group(min(_LARGEST, max(shape)), rng)
    if group is None or not 1 < len(_elements(group)) <= _LARGEST:
        return None
    by_index, longest, sides = _subgroups(group, rng.randrange(_VARIANTS)), rng.choice(_LONGEST), []
    for size in shape:
        left, fixed, side = size, _FIXED + size // len(_elements(group)) // 2, []
        while fitting := [index for index in by_index if index <= left and (index > 1 or fixed)]:
            index = max(fitting) if rng.random() < longest else rng.choice(fitting)
            side.append((-index, rng.choice(by_index[index])))
            left, fixed = left - index, fixed - (index == 1)
        sides.append(tuple(subgroup for _, subgroup in sorted(side)))
    return CosetAction(group, tuple(sides))


def _draw_group(most: int, rng: random.Random) -> Group | None:
    """One that acts on at most so many points."""
    chance, points = rng.random(), round(math.exp(rng.uniform(math.log(2), math.log(max(2, most)))))
    if chance < _PERMUTATIONS:
        points = rng.choice(_POINTS)
        pair = Group("", tuple(bytes(rng.sample(range(points), points)) for _ in range(2)))
        return pair._replace(name=f"a group of order {len(_elements(pair))}")
    action = actions.cyclic(points) if chance > 1 - _CYCLIC else actions.draw_action(points, rng)
    return _group_of(action) if action else None


@functools.lru_cache(_KEPT)
def _group_of(action: actions.Action) -> Group:
    return Group(actions.group_name(action), tuple(map(bytes, actions.generators(action).tolist())))


def _table(permutation: bytes) -> bytes:
    return permutation.ljust(256)


@functools.lru_cache(_KEPT)
def _elements(group: Group) -> dict[bytes, int]:
    """Their numbers, with 0 for the identity. It stops soon after there are too many."""
    listed, tables = [bytes(range(len(group.generators[0])))], list(map(_table, group.generators))
    numbers = {listed[0]: 0}
    for element in listed:
        for product in map(element.translate, tables) if len(listed) <= _LARGEST else ():
            if numbers.setdefault(product, len(listed)) == len(listed):
                listed.append(product)
    return numbers


@functools.lru_cache(_KEPT)
def _products(group: Group) -> tuple[np.ndarray, np.ndarray]:
    """[G, order] and [order, order]: the number of each generator, and each element, times each element."""
    numbers = _elements(group)
    steps = [
        [numbers[element.translate(table)] for element in numbers] for table in map(_table, group.generators)
    ]
    images, table, filled = np.array(steps), np.empty((len(numbers),) * 2, np.uint8), 1
    table[0] = np.arange(len(numbers))
    for element, products in enumerate(zip(*steps)):  # in the order in which they were numbered
        for image, product in zip(images, products):
            if product == filled:
                table[product], filled = image[table[element]], filled + 1
    return images, table


@functools.lru_cache(_SUBGROUPS * _KEPT)
def _on_cosets(group: Group, subgroup: Subgroup) -> np.ndarray:
    """[G, index]: the generators' images."""
    images, table = _products(group)
    least = orbits(table[:, list(subgroup)].T)
    leads = least == np.arange(len(least))
    return (np.cumsum(leads) - 1)[least[images[:, leads]]]


@functools.lru_cache(_KEPT)
def _subgroups(group: Group, variant: int) -> dict[int, list[Subgroup]]:
    """Some of them by their index, always with the trivial one and the whole."""
    rng, order = random.Random(variant), len(_elements(group))
    drawn = [tuple(rng.choices(range(order), k=rng.choice(_SUBGROUP_GENERATORS))) for _ in range(_SUBGROUPS)]
    whole = tuple(_elements(group)[generator] for generator in group.generators)
    distinct = {_on_cosets(group, own).tobytes(): own for own in (*drawn, (), whole)}
    by_index: dict[int, list[Subgroup]] = {}
    for own in distinct.values():
        by_index.setdefault(_on_cosets(group, own).shape[1], []).append(own)
    return by_index
