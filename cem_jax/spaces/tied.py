"""The colourings and graphs that race: one colour for each orbit of pairs, or for each distance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cem_jax.pool.ties import Ties, frozen, tie, tie_distances
from cem_jax.spaces import constructions
from cem_jax.spaces.symmetry import Symmetry, in_cyclic_order


@dataclass(eq=False)
class TiedSpace:
    """It holds little, since a race keeps thousands: `ties` works out its tables afresh."""

    symmetry: Symmetry
    colours: int
    by_distance: bool = False  # whether the colour of ij depends on |i - j| alone. The symmetry is then none
    start: np.ndarray | None = None  # a colouring to begin from,
    origin: str = ""  # what that was made of,
    sound: int = 0  # how many of its first vertices hold no copy,
    frozen: bool = False  # and whether the colours among those must stay
    order: int = 0  # of its graphs, which are the first so many vertices; by default all

    def __post_init__(self) -> None:
        self.order = self.order or self.symmetry.order

    @property
    def described(self) -> str:
        return "colours by distance" if self.by_distance else f"the symmetry {self.symmetry.name}"

    @property
    def steady_colours(self) -> list[int]:
        """Those that the symmetry leaves alone."""
        return [colour for colour in range(self.colours) if colour not in self.symmetry.cycle]

    def ties(self) -> Ties:
        symmetry, cycle = self.symmetry, list(self.symmetry.cycle)
        if self.by_distance:
            return tie_distances(symmetry.order, self.colours)
        turned = np.arange(self.colours)[None].repeat(max(1, len(cycle)), 0)
        for turns in range(1, len(cycle)):
            turned[turns, cycle] = cycle[turns:] + cycle[:turns]
        ties = tie(symmetry.generators, np.array(symmetry.turns or [0] * len(symmetry.generators)), turned)
        if self.frozen and self.start is not None:
            return frozen(ties, self.start[: self.sound, : self.sound])
        return ties

    def first_word(
        self, ties: Ties, rng: np.random.Generator | None = None, afresh: bool = False
    ) -> np.ndarray:
        """That of the start, or a random one."""
        if self.start is not None and not afresh:
            u, v, _ = ties.pairs[ties.start[:-1]].T
            return self.start[u, v]
        assert rng
        word = rng.integers(self.colours, size=len(ties.fixed))
        if ties.fixed.any():
            word[ties.fixed] = rng.choice(self.steady_colours, ties.fixed.sum())
        return word

    def matrix(self, word: np.ndarray) -> np.ndarray:
        """On all the vertices."""
        ties, n = self.ties(), self.symmetry.order
        (u, v, turn), matrix = ties.pairs.T, np.zeros(ties.orbit.shape, np.uint8)
        matrix[u, v] = matrix[v, u] = ties.turned[turn, word.repeat(np.diff(ties.start))]
        return matrix[:n, :n]

    def graph(self, word: np.ndarray) -> np.ndarray:
        return self.matrix(word)[: self.order, : self.order].astype(int)

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        symmetry, matrix = self.symmetry, self.matrix(word)
        known: dict[str, Any] = {
            "space": "distances" if self.by_distance else "graphs",
            "symmetry": symmetry.name,
        }
        if symmetry.name != "none" and self.order == symmetry.order:
            known |= {"generators": symmetry.generators.tolist(), "parts": in_cyclic_order(symmetry)}
        lines = self._construction(matrix)
        if self.order < symmetry.order:
            lines.append(f"Of these {symmetry.order} vertices, the first {self.order} are kept.")
        if self.origin:
            lines.append(f"The search began from {self.origin}.")
        return known | ({"construction": lines} if lines else {})

    def _construction(self, matrix: np.ndarray) -> list[str]:
        if self.by_distance:
            return constructions.by_distance(matrix)
        return constructions.by_symmetry(matrix, self.symmetry)


@dataclass(eq=False)
class TiedGraphs(TiedSpace):
    """Colour 1 is an edge. With `side`, edges join only the first `side` vertices to the others."""

    colours: int = 2
    side: int = 0
    parent: tuple[int, ...] = ()  # the shape of the graph that the start was made of

    @property
    def described(self) -> str:
        return f"symmetry: {self.symmetry.name}"

    def ties(self) -> Ties:
        ties = super().ties()
        if self.side:
            u, v, _ = ties.pairs[ties.start[:-1]].T
            ties.fixed[:] = (u < self.side) == (v < self.side)
        return ties

    def first_word(
        self, ties: Ties, rng: np.random.Generator | None = None, afresh: bool = False
    ) -> np.ndarray:
        """That of the start, or of the graph with no edge."""
        return (
            np.zeros(len(ties.fixed), np.uint8) if self.start is None or afresh else super().first_word(ties)
        )

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        return super().structure(word) | {"space": "bipartite" if self.side else "graphs"}

    def _construction(self, matrix: np.ndarray) -> list[str]:
        return constructions.of_a_graph(matrix, self.symmetry)
