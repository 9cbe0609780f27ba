"""Groups of permutations that a graph is asked to keep, and the cycle types worth trying."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cem_jax.errors import InputError

_DEALS, _DEALS_SEEN = 3, 500  # of a symmetry's orbits to two sides: those tried, and those compared


class Recipe(Protocol):
    def legend(self) -> list[str]:
        """Sentences on how the vertices are numbered, and what the generators do."""


@dataclass(frozen=True, eq=False)
class Symmetry:
    name: str
    generators: np.ndarray  # [G, n]: each row holds the image of every vertex
    recipe: Recipe | None = None
    cycle: tuple[int, ...] = ()  # of colours,
    turns: tuple[int, ...] = ()  # and the steps by which each generator moves them along it

    @property
    def order(self) -> int:
        """The number of vertices."""
        return self.generators.shape[1]


def orbits(generators: np.ndarray) -> np.ndarray:
    """The least point in the orbit of each point."""
    least = np.arange(generators.shape[1])
    while True:
        before = least
        for generator in generators:
            least = np.minimum(least, least[generator])
        least = least[least]
        if (least == before).all():
            return least


def pair_orbits(generators: np.ndarray) -> np.ndarray:
    """[n, n]: the least `n * i + j` in the orbit of each ordered pair."""
    n = generators.shape[1]
    on_pairs = generators[:, :, None] * n + generators[:, None]
    return orbits(on_pairs.reshape(len(generators), -1)).reshape(n, n)


def keeps(symmetry: Symmetry, matrix: np.ndarray) -> bool:
    return all((matrix[image][:, image] == matrix).all() for image in symmetry.generators)


def no_symmetry(order: int) -> Symmetry:
    return cycles([], order)


def of_permutation(image: np.ndarray) -> Symmetry:
    """Named by its cycle type."""
    return Symmetry(cycles(list(Counter(orbits(image[None])).values()), len(image)).name, image[None].copy())


def cycles(lengths: Sequence[int], order: int) -> Symmetry:
    """One permutation with cycles of these lengths. The vertices left over are fixed, and come first."""
    image = list(range(order - sum(lengths)))
    for length in sorted(lengths):
        image += [len(image) + (i + 1) % length for i in range(length)]
    counts = sorted(Counter(length for length in lengths if length > 1).items(), reverse=True)
    return Symmetry("+".join(f"{count}x{length}" for length, count in counts) or "none", np.array([image]))


def parse_cycle_type(text: str) -> list[int]:
    """The cycle lengths in a text such as `3x9` or `2x6+1x3`."""
    lengths = []
    for term in re.split(r"[+,]", text):
        match = re.fullmatch(r"\s*(?:(\d{1,3})\s*[xX×*]\s*)?(\d{1,3})\s*", term)
        if not match or int(match[1] or 1) * int(match[2]) == 0:
            raise InputError(
                f"The symmetry {text!r} is not auto, none or a cycle type such as 3x9 or 2x6+1x3."
            )
        lengths += [int(match[2])] * int(match[1] or 1)
    return lengths


def generated(generators: Sequence[Sequence[int]]) -> Symmetry:
    """The group of the user's permutations."""
    return Symmetry("given generators", np.array(generators, int))


def cycle_types(order: int) -> Iterator[Symmetry]:
    """The plausible cycle types, the likeliest first: equal cycles, with few other vertices.

    Those others are fixed, or lie on one or two shorter cycles whose length divides the long ones'.
    """
    ranked = []
    for length in range(2, order + 1):
        divisors = [d for d in range(2, length) if length % d == 0]
        shorts = [(), *((d,) for d in divisors), *((d, e) for d in divisors for e in divisors if d <= e)]
        for count in range(1, order // length + 1):
            for short in shorts:
                fixed = order - count * length - sum(short)
                if 0 <= fixed <= max(3, order / length):
                    oddity = fixed + 2 * len(short) + abs(math.log2(count / 2))
                    ranked.append((oddity, (length,) * count + short))
    yield from (cycles(lengths, order) for _, lengths in sorted(ranked))


def with_sides(symmetry: Symmetry, first: int = 0) -> Iterator[tuple[Symmetry, int]]:
    """Ways to deal its orbits to two sides, the evenest first; or those with `first` vertices on one.

    Each is the symmetry, renumbered so that one side comes first, and the size of that side.
    """
    least = orbits(symmetry.generators)
    leaders, sizes = np.unique(least, return_counts=True)
    lengths = np.unique(sizes).tolist()
    alike = [leaders[sizes == length] for length in lengths]
    counts = list(map(len, alike))
    deals = _deals_of(first, lengths, counts) if first else itertools.product(*(range(k + 1) for k in counts))
    # Taking the other orbits of each size would only swap the sides.
    swapping = 2 * first in (0, len(least))
    kept = (
        deal
        for deal in itertools.islice(deals, _DEALS_SEEN)
        if not swapping or deal <= tuple(count - taken for count, taken in zip(counts, deal))
    )
    sides = [np.isin(least, np.concatenate([own[:k] for own, k in zip(alike, deal)])) for deal in kept]
    sides = sorted(filter(np.any, sides), key=lambda side: abs(len(least) - 2 * side.sum()))
    for side in sides[:_DEALS]:
        vertices = np.argsort(~side, kind="stable")
        yield Symmetry(symmetry.name, np.argsort(vertices)[symmetry.generators[:, vertices]]), int(side.sum())


def _deals_of(total: int, lengths: list[int], counts: list[int]) -> Iterator[tuple[int, ...]]:
    """How many of each length, up to its count, make the total."""
    if not lengths:
        yield from [()] * (total == 0)
    elif 0 <= total <= np.dot(lengths, counts):
        for taken in range(counts[0] + 1):
            yield from (
                (taken, *rest) for rest in _deals_of(total - taken * lengths[0], lengths[1:], counts[1:])
            )


def subgroups(symmetry: Symmetry) -> list[Symmetry]:
    """Some smaller groups: that of each generator alone or, with only one, those of its prime powers."""
    generators = symmetry.generators
    order = generators.shape[1]
    if len(generators) > 1:
        smaller = list(generators)
    else:
        steps = period(generators[0])
        primes = [p for p in range(2, order + 1) if steps % p == 0 and all(p % d for d in range(2, p))]
        smaller = [power(generators[0], prime) for prime in primes]
    smaller = [image for image in smaller if len(generators) == 1 or (image != np.arange(order)).any()]
    return list(map(of_permutation, smaller))


def period(image: np.ndarray) -> int:
    """The least power of a permutation that is the identity."""
    return math.lcm(*Counter(orbits(image[None])).values())


def power(image: np.ndarray, exponent: int) -> np.ndarray:
    result = np.arange(len(image))
    for _ in range(exponent):
        result = image[result]
    return result


def in_cyclic_order(symmetry: Symmetry) -> list[list[int]]:
    """The orbits of vertices, each listed cycle by cycle of the first generator."""
    least, parts = orbits(symmetry.generators), []
    for leader in np.unique(least):
        part: dict[int, None] = {}
        for vertex in np.flatnonzero(least == leader).tolist():
            while vertex not in part:
                part[vertex], vertex = None, int(symmetry.generators[0, vertex])
        parts.append(list(part))
    return parts
