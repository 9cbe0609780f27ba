"""A catalogue of group actions, drawn at random.

The vertices lie in layers, each a copy of an abelian group A or of a quotient A/dA, and A shifts every layer.
Up to two more generators each apply an automorphism of A, and may move the layers round in cycles. So one
layer gives circulants, multipliers and the cyclotomic classes of finite fields; layers in a cycle give the
Cayley colourings of metacyclic and similar groups; and A/A is a fixed point.
"""

import functools
import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cem_jax.spaces.symmetry import Symmetry

Moduli = tuple[int, ...]  # A is the product of the cyclic groups of these orders
Automorphism = tuple[int, ...]  # the numbers of the images of their generators

_KEPT = 4096  # answers of each function that is cached
_FIXED = (0,) * 12 + (1,) * 4 + (2, 2, 3)  # fixed points
_SHORT = 0.25  # the chance that there are other quotients too
_LAYERS = 0.5  # the power of its number of layers by which a size of A is less likely
_SPLIT = 0.4  # the chance that a factor of A is split further, where it can be
_TWISTS = (0, 1, 1, 1, 1, 2, 2)  # generators beside A's
_MOVING = 0.75  # the chance that one of them moves the layers,
_SHIFTING = 0.3  # and then that it shifts the last layer of a cycle, as in the dicyclic groups
_TURNING = 0.3  # the chance that a generator permutes colours, where some are alike
_MOST_CELLS, _EQUAL = 8, 0.75  # of a partition, and the chance that a cell is as large as the one before


class Twist(NamedTuple):
    """(x, i) goes to (Mx, i + 1) along each cycle of layers, and from its last layer to (Mx + shift, 0)."""

    automorphism: Automorphism  # M
    cycle: int
    shift: int  # the number of an element that M fixes


class Block(NamedTuple):
    """An orbit of vertices."""

    moduli: Moduli  # of its quotient of A
    cycles: tuple[int, ...]  # the length of each twist's cycle of layers

    @property
    def size(self) -> int:
        return math.prod(self.moduli) * math.prod(self.cycles)


class Action(NamedTuple):
    """Hashable, so that one that was drawn before is known before it is built."""

    moduli: Moduli
    twists: tuple[Twist, ...]
    blocks: tuple[Block, ...]
    cycle: tuple[int, ...] = ()  # of colours,
    turning: int = 0  # which this generator turns

    def legend(self) -> list[str]:
        return _legend(self)


@functools.cache
def divisors(number: int) -> list[int]:
    return [d for d in range(1, number + 1) if number % d == 0]


def cyclic(order: int) -> Action:
    return Action((order,), (), (Block((order,), ()),))


def draw_action(order: int, rng: random.Random, alike: Sequence[tuple[int, ...]] = ()) -> Action | None:
    """On so many vertices; None if this draw fails. Each set of `alike` colours may be permuted."""
    fixed, short = rng.choice(_FIXED), rng.random() < _SHORT
    if order - fixed < 2:
        return None
    sizes = range(2, order - fixed + 1) if short else divisors(order - fixed)[1:]
    (size,) = rng.choices(sizes, [own**_LAYERS for own in sizes])
    moduli, layers, twists = _moduli(size, rng), (order - fixed) // size, list[Twist]()
    left = order - fixed - layers * size
    if short and not left and layers > 1:
        layers, left = layers - 1, size
    colours = rng.choice(alike) if alike and rng.random() < _TURNING else ()
    colours = colours and colours[: rng.randint(2, len(colours))]
    for _ in range(rng.choice(_TWISTS)):
        cycle = rng.choice(divisors(layers)[1:]) if layers > 1 and rng.random() < _MOVING else 1
        twists.append(_twist(moduli, cycle, twists, rng))
        layers //= cycle
    # With no automorphism, it would be a larger A.
    if not colours and any(twist.automorphism == _identity(moduli) for twist in twists):
        return None
    blocks = [Block(moduli, tuple(twist.cycle for twist in twists))] * layers
    while left:
        quotients = [_quotient(moduli, d) for d in divisors(moduli[0])[1:-1]]
        quotients = [own for own in quotients if math.prod(own) <= left]
        if not quotients or len(blocks) > layers + 2:
            return None
        blocks.append(_block(max(rng.choices(quotients, k=2), key=math.prod), twists, left, rng))
        left -= blocks[-1].size
    while fixed:
        blocks.append(_block(_quotient(moduli, 1), twists, fixed, rng))
        fixed -= blocks[-1].size
    turning = rng.randrange(len(moduli) + len(twists)) if colours else 0
    return Action(moduli, tuple(twists), tuple(sorted(blocks, reverse=True)), colours, turning)


def _moduli(size: int, rng: random.Random) -> Moduli:
    """Of a random abelian group of this size. Each divides the one before."""
    moduli: tuple[int, ...] = (size,)
    while rng.random() < _SPLIT ** (1 / len(moduli)):
        least = moduli[-1] if len(moduli) > 1 else size
        rest = [
            d for d in divisors(least)[1:] if moduli[0] % (d * (d if len(moduli) == 1 else moduli[1])) == 0
        ]
        if rest:
            factor = rng.choice(rest)
            moduli = (moduli[0] // factor, *moduli[1:], factor)
        else:
            break
    return moduli


def _quotient(moduli: Moduli, d: int) -> Moduli:
    return tuple(math.gcd(modulus, d) for modulus in moduli)


def _block(moduli: Moduli, twists: list[Twist], room: int, rng: random.Random) -> Block:
    block = Block(moduli, tuple(rng.choice(divisors(twist.cycle)) for twist in twists))
    return block if block.size <= room else Block(moduli, (1,) * len(twists))


@functools.cache
def _identity(moduli: Moduli) -> Automorphism:
    return tuple(math.prod(moduli[i + 1 :]) for i in range(len(moduli)))


def _twist(moduli: Moduli, cycle: int, earlier: list[Twist], rng: random.Random) -> Twist:
    """Mostly one whose automorphism's order divides the cycle's, so that its group acts regularly."""
    commuting = earlier and len(moduli) > 1 and rng.random() < _MOVING
    powers = _powers(moduli, earlier[0].automorphism) if commuting else _draw_powers(moduli, rng)
    periods = divisors(math.gcd(len(powers), cycle) if cycle > 1 and rng.random() < _MOVING else len(powers))
    periods = periods[1:] or periods
    (period,) = rng.choices(periods, [own**-_LAYERS for own in periods])
    automorphism = powers[len(powers) // period % len(powers)]
    if cycle == 1 or rng.random() > _SHIFTING:
        return Twist(automorphism, cycle, 0)
    image = _affine(moduli, moduli, automorphism, 0)
    return Twist(automorphism, cycle, int(rng.choice(np.flatnonzero(image == np.arange(len(image))))))


def _draw_powers(moduli: Moduli, rng: random.Random) -> list[Automorphism]:
    """Of a random automorphism. Of a vector space, that is often multiplication in a field."""
    while True:
        images = tuple(rng.choice(_killed_by(moduli, modulus)) for modulus in moduli)
        if powers := _powers(moduli, images):
            return powers


@functools.lru_cache(_KEPT)
def _killed_by(moduli: Moduli, multiple: int) -> list[int]:
    return np.flatnonzero(~(multiple * elements(moduli).T % moduli).any(1)).tolist()


@functools.lru_cache(_KEPT)
def _powers(moduli: Moduli, images: Automorphism) -> list[Automorphism]:
    """From the identity on; none if the map has no inverse."""
    image, powers = _affine(moduli, moduli, images, 0).tolist(), [_identity(moduli)]
    if image.count(0) > 1:
        return []
    while images != powers[0]:
        powers.append(images)
        images = tuple([image[element] for element in images])
    return powers


@functools.lru_cache(_KEPT)
def elements(moduli: Moduli) -> np.ndarray:
    """[len(moduli), size]: the coordinates of each, the last changing fastest."""
    return np.indices(moduli).reshape(len(moduli), -1)


@functools.lru_cache(_KEPT)
def _affine(moduli: Moduli, quotient: Moduli, automorphism: Automorphism, shift: int) -> np.ndarray:
    """The number of the image of each element of the quotient."""
    whole = elements(moduli)
    images = whole.take(automorphism, 1) @ elements(quotient) + whole[:, shift, None]
    return np.ravel_multi_index(tuple(images), quotient, mode="wrap")


@functools.lru_cache(_KEPT)
def _on_block(moduli: Moduli, twists: tuple[Twist, ...], block: Block) -> np.ndarray:
    """[G, size]: the generators' images."""
    layers = np.arange(math.prod(block.cycles)).reshape(*block.cycles, 1) * math.prod(block.moduli)
    images = [layers + _affine(moduli, block.moduli, _identity(moduli), step) for step in _identity(moduli)]
    for axis, (automorphism, _, shift) in enumerate(twists):
        following = layers.take(range(1, block.cycles[axis] + 1), axis, mode="wrap")
        plain, shifted = (_affine(moduli, block.moduli, automorphism, own) for own in (0, shift))
        images.append(following + np.where(following > layers, plain, shifted))
    return np.array(images).reshape(len(images), -1)


def generators(action: Action) -> np.ndarray:
    """[G, n]: first the shifts by A, then the twists."""
    parts, start = [], 0
    for block in action.blocks:
        parts.append(_on_block(action.moduli, action.twists, block) + start)
        start += block.size
    return np.hstack(parts)


def symmetry_of(action: Action) -> Symmetry:
    images = generators(action)
    turns = tuple(int(g == action.turning) for g in range(len(images))) if action.cycle else ()
    return Symmetry(_name(action), images, action, action.cycle, turns)


def group_name(action: Action) -> str:
    """Such as `Z13:3`, where the 3 is a twist's cycle of layers, or else its order."""
    name = "x".join(f"Z{modulus}" for modulus in action.moduli)
    for automorphism, cycle, _ in action.twists:
        name += f":{math.lcm(cycle, len(_powers(action.moduli, automorphism)))}"
    return name


def orbits_name(sizes: list[int]) -> str:
    """Such as `2x39+1`."""
    return "+".join(f"{sizes.count(own)}x{own}".removeprefix("1x") for own in dict.fromkeys(sizes))


def _name(action: Action) -> str:
    blocks = orbits_name([block.size for block in action.blocks])
    return f"{group_name(action)} on {blocks}" + ", permuting colours" * bool(action.cycle)


def _legend(action: Action) -> list[str]:
    """Enough to write down the generators."""
    rank, start = len(action.moduli), 0
    shifts, layers = ["x"] if rank == 1 else [f"x{i + 1}" for i in range(rank)], "ij"[: len(action.twists)]
    lines = []
    for block in action.blocks:
        ranges = {
            name: size for name, size in zip([*layers, *shifts], block.cycles + block.moduli) if size > 1
        }
        places = [math.prod(list(ranges.values())[i + 1 :]) for i in range(len(ranges))]
        terms = [f"{place} {name}".removeprefix("1 ") for place, name in zip(places, ranges)]
        where = ", ".join(f"{name} in Z{size}" for name, size in ranges.items())
        number = " + ".join([str(start)] * bool(start) + terms)
        lines.append(
            f"An orbit of vertices is {number}, for {where}." if ranges else f"Vertex {start} is fixed."
        )
        start += block.size
    if len({block for block in action.blocks if block.size > 1}) > 1:
        lines.append("Where an orbit lacks a coordinate, it is 0.")
    maps = [f"{name} -> {name} + 1" for name in shifts]
    for layer, (automorphism, cycle, shift) in zip(layers, action.twists):
        rows = elements(action.moduli).take(automorphism, 1).tolist()
        sums = [[f"{a} {name}".removeprefix("1 ") for a, name in zip(row, shifts) if a] for row in rows]
        parts = [f"{name} -> {' + '.join(terms)}" for name, terms in zip(shifts, sums)]
        parts += [f"{layer} -> {layer} + 1"] * (cycle > 1)
        added = (f"{a} to {name}" for a, name in zip(elements(action.moduli)[:, shift].tolist(), shifts) if a)
        maps.append(
            ", ".join(parts) + f", then adding {' and '.join(added)} where {layer} is 0" * bool(shift)
        )
    if action.cycle:
        maps[action.turning] += (
            f", while the colours go {' -> '.join(map(str, (*action.cycle, action.cycle[0])))}"
        )
    return [*lines, *(f"A symmetry is {own}." for own in maps)]


def draw_cells(order: int, rng: random.Random) -> tuple[int, ...]:
    """The sizes of a few cells, mostly equal. Long paths and cycles are best avoided by such."""
    size, cells = rng.randint(max(1, order // _MOST_CELLS), order - 1), list[int]()
    while left := order - sum(cells):
        cells.append(min(size, left) if len(cells) < _MOST_CELLS else left)
        size = size if rng.random() < _EQUAL else rng.randint(max(1, size // 2), size)
    return tuple(sorted(cells, reverse=True))


def within_cells(cells: tuple[int, ...]) -> Symmetry:
    """All permutations that keep each cell."""
    images = np.tile(np.arange(sum(cells)), (2 * len(cells), 1))
    for number, (start, size) in enumerate(zip(np.cumsum([0, *cells]), cells)):
        for row, length in ((2 * number, size), (2 * number + 1, min(size, 2))):
            images[row, start : start + length] = start + np.arange(1, length + 1) % length
    return Symmetry(f"all permutations within {'+'.join(map(str, cells))}", images)
