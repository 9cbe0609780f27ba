"""Graphs, digraphs and colourings with one symbol for each orbit of pairs under a symmetry.

Every edge is free under the identity. Bipartite graphs are those whose pairs within a side have no symbol.
"""

from typing import Any, NamedTuple

import numpy as np

from cem_jax.spaces.space import Coding, resize
from cem_jax.spaces.symmetry import Symmetry, orbits


class OrbitTables(NamedTuple):
    """On the device the vertices are renumbered, so that each orbit is a run and the longest come last."""

    position: Any  # [N, N] of each pair's symbol in the word; L for a pair that has none
    ends: Any  # [2, L] a pair in each orbit
    first: Any  # [N] the first vertex of each vertex's orbit
    last: Any  # [N]
    order: Any
    length: Any


class OrbitSpace:
    """With `side`, edges join only the first `side` vertices to the others."""

    def __init__(
        self,
        coding: Coding,
        size: int,
        symmetry: Symmetry,
        *,
        colouring: bool = False,
        directed: bool = False,
        side: int = 0,
    ):
        self.coding, self.symmetry, self._side, self._colouring = coding, symmetry, side, colouring
        images = symmetry.generators
        self.order = n = images.shape[1]
        self._orbit = orbits(images)
        sizes = np.bincount(self._orbit)[self._orbit]
        self._free = bool(sizes.max() == 1)
        self._kind = "digraphs" if directed else "bipartite" if side else "graphs"
        self.name = f"{self._kind} n={n}" + (f" sides {side}+{n - side}" if side else "")
        self.name += "" if self._free else f" symmetry {symmetry.name}"

        least = orbits((images[:, :, None] * n + images[:, None]).reshape(len(images), -1)).reshape(n, n)
        least = least if directed else np.minimum(least, least.T)
        left = np.arange(n) < side
        free = left[:, None] != left if side else ~np.eye(n, dtype=bool)
        pairs, positions = np.unique(least[free], return_inverse=True)
        self.length = len(pairs)
        self._ends = np.stack(np.divmod(pairs, n))
        self._position = np.full((n, n), coding.length)
        self._position[free] = positions

        vertices = np.lexsort((self._orbit, sizes))
        position = np.full((size, size), coding.length, np.int32)
        position[:n, :n] = self._position[np.ix_(vertices, vertices)]
        ends = np.zeros((2, coding.length), np.int32)
        ends[:, : self.length] = np.argsort(vertices)[self._ends]
        first, last = np.zeros((2, size), np.int32)
        first[:n] = np.argsort(vertices)[self._orbit[vertices]]
        last[:n] = first[:n] + sizes[vertices] - 1
        self.tables = OrbitTables(position, ends, first, last, np.int32(n), np.int32(self.length))

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Each graph has its own density, from that of a tree to nearly complete."""
        density = np.exp(rng.uniform(np.log(min(2.5 / self.order, 0.5)), np.log(0.9), count))
        words = np.zeros((self.coding.length, count), np.uint8)
        if self._colouring:
            words[: self.length] = rng.integers(self.coding.symbols, size=(self.length, count))
        else:
            words[: self.length] = rng.random((self.length, count)) < density
        return words

    def graph(self, word: np.ndarray) -> np.ndarray:
        return np.pad(word, (0, 1)).astype(int)[self._position]

    def adopt(self, matrix: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
        """With a symmetry, only a graph that has it."""
        if self._free:
            matrix = resize(matrix, self.order, rng)
        elif len(matrix) != self.order or any(
            (matrix[g][:, g] != matrix).any() for g in self.symmetry.generators
        ):
            return None
        if self._free and self._side:
            # The least eigenvector's signs give the sides of a connected bipartite graph.
            vector = np.linalg.eigh(matrix)[1][:, 0]
            by_side = np.argsort(vector if 2 * (vector < 0).sum() <= self.order else -vector)
            matrix = matrix[np.ix_(by_side, by_side)]
        return np.pad(matrix[tuple(self._ends)], (0, self.coding.length - self.length)).astype(np.uint8)

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        known: dict[str, Any] = {"space": self._kind, "symmetry": self.symmetry.name}
        if not self._free:
            known["generators"] = self.symmetry.generators.tolist()
            known["parts"] = [self._in_cyclic_order(least) for least in np.unique(self._orbit)]
        return known

    def _in_cyclic_order(self, least: int) -> list[int]:
        part: list[int] = []
        for vertex in np.flatnonzero(self._orbit == least):
            while vertex not in part:
                part.append(int(vertex))
                vertex = self.symmetry.generators[0, vertex]
        return part
