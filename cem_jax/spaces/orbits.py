"""Graphs, digraphs and colourings with one symbol for each orbit of pairs under a symmetry.

Every edge is free under the identity. Bipartite graphs are those whose pairs within a side have no symbol.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from cem_jax.checks.sides import nearest_side
from cem_jax.spaces.space import Space, pad, resize
from cem_jax.spaces.symmetry import Symmetry, in_cyclic_order, keeps, orbits, pair_orbits, subgroups

_ABSENT = 2**30  # the position of a pair that has no symbol
_SHARED_CAPACITY = 2048  # racing spaces are padded to at least this, or to all pairs, so as to share programs


class OrbitTables(NamedTuple):
    """On the device the vertices are renumbered, so that each orbit is a run and the longest come last."""

    position: Any  # [N, N] of each pair's symbol in the word; beyond the word for a pair that has none
    ends: Any  # [2, L] a pair in each orbit
    first: Any  # [N] the first vertex of each vertex's orbit
    last: Any  # [N]
    order: Any
    length: Any


def _onto_sides(matrix: np.ndarray, first: int, second: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted by side, with random vertices deleted or doubled until the sides have these sizes."""
    side, chosen = nearest_side(matrix, round(first * len(matrix) / (first + second))), []
    for mask, size in ((side, first), (~side, second)):
        members = np.flatnonzero(mask) if mask.any() else np.arange(len(matrix))
        chosen.append(np.sort(np.resize(rng.permutation(members), size)))
    vertices = np.concatenate(chosen)
    return matrix[np.ix_(vertices, vertices)]


class OrbitSpace(Space):
    """With `side`, edges join only the first `side` vertices to the others.

    A space that is `racing` is one of many whose symmetry the search chose, and not the user.
    """

    def __init__(self, encoding: Any, symmetry: Symmetry, side: int = 0, racing: bool = False):
        self.encoding, self.symmetry, self._side, self._racing = encoding, symmetry, side, racing
        images, size, directed = symmetry.generators, encoding.size, encoding.directed
        self.order = n = images.shape[1]
        self._orbit = orbits(images)
        self._free = bool((self._orbit == np.arange(n)).all())
        self._kind = "digraphs" if directed else "bipartite" if side else "graphs"
        self.name = f"{self._kind} n={n}" + (f" sides {side}+{n - side}" if side else "")
        self.name += "" if self._free else f" symmetry {symmetry.name}"

        least = pair_orbits(images)
        least = least if directed else np.minimum(least, least.T)
        left = np.arange(n) < side
        free = left[:, None] != left if side else ~np.eye(n, dtype=bool)
        pairs, positions = np.unique(least[free], return_inverse=True)
        self.length = len(pairs)
        self._ends = np.stack(np.divmod(pairs, n))
        self._position = np.full((n, n), _ABSENT)
        self._position[free] = positions

        floor = _SHARED_CAPACITY if racing or self._free else 1
        all_pairs = size * (size - 1) // (1 if directed else 2)
        self.capacity = min(all_pairs, max(floor, 1 << (self.length - 1).bit_length()))

    @functools.cached_property
    def _tables(self) -> OrbitTables:
        n, size, sizes = self.order, self.encoding.size, np.bincount(self._orbit)[self._orbit]
        vertices = np.lexsort((self._orbit, sizes))
        number = np.argsort(vertices).astype(np.int32)
        position = np.full((size, size), _ABSENT, np.int32)
        position[:n, :n] = self._position[np.ix_(vertices, vertices)]
        first = number[self._orbit[vertices]]
        first, last = (pad(array.astype(np.int32), size) for array in (first, first + sizes[vertices] - 1))
        return OrbitTables(position, number[self._ends], first, last, np.int32(n), np.int32(self.length))

    def tables(self, capacity: int) -> OrbitTables:
        return self._tables._replace(ends=pad(self._tables.ends.T, capacity).T)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Each graph has its own density, from that of a tree to nearly complete."""
        density = np.exp(rng.uniform(np.log(min(2.5 / self.order, 0.5)), np.log(0.9), count))
        return (rng.random((self.length, count)) < density).astype(np.uint8)

    def graph(self, word: np.ndarray) -> np.ndarray:
        return np.pad(word, (0, 1)).astype(int)[np.minimum(self._position, len(word))]

    def relaxed(self) -> list[Space]:
        groups = subgroups(self.symmetry) if self._racing else []
        return [type(self)(self.encoding, group, self._side, racing=True) for group in groups]

    def adopt(self, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
        """A space with a symmetry takes only a graph that has it. Any other resizes the graph."""
        if self._free and self._side:
            matrix = _onto_sides(matrix, self._side, self.order - self._side, rng)
        elif self._free:
            matrix = resize(matrix, self.order, rng)
        elif len(matrix) != self.order or not keeps(self.symmetry, matrix):
            return None
        return matrix[tuple(self._ends)].astype(np.uint8)

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        known: dict[str, Any] = {"space": self._kind, "symmetry": self.symmetry.name}
        if not self._free:
            known["generators"] = self.symmetry.generators.tolist()
            known["parts"] = in_cyclic_order(self.symmetry)
        return known
