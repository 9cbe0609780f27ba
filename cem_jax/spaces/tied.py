"""The colourings that the pool searches: one colour for each orbit of pairs, or for each distance."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cem_jax.pool.ties import Ties, tie, tie_distances
from cem_jax.spaces.space import HostSpace
from cem_jax.spaces.symmetry import Symmetry, cycles, in_cyclic_order


@dataclass(eq=False)
class TiedSpace(HostSpace):
    """It holds little, since a search keeps thousands: `ties` works out its tables afresh."""

    symmetry: Symmetry
    colours: int
    by_distance: bool = False  # whether the colour of ij depends on |i - j|. The symmetry is then none
    start: np.ndarray | None = None  # a colouring to begin from,
    kept: int = 0  # whose first so many vertices keep the colours among them
    history: tuple[str, ...] = field(default=())  # sentences on where that came from
    order: int = 0  # of its graphs, which are the first so many vertices

    def __post_init__(self) -> None:
        self.order = self.order or self.symmetry.order
        self.name = f"distances n={self.order}" if self.by_distance else self.symmetry.name

    def ties(self) -> Ties:
        symmetry = self.symmetry
        if self.by_distance:
            return tie_distances(symmetry.order, self.colours)
        cycle, turned = list(symmetry.cycle), np.arange(self.colours)[None].copy()
        if cycle:
            turned = turned.repeat(len(cycle), 0)
            turned[:, cycle] = [cycle[steps:] + cycle[:steps] for steps in range(len(cycle))]
        ties = tie(symmetry.generators, np.array(symmetry.turns or [0] * len(symmetry.generators)), turned)
        if self.kept:
            ties.fixed[ties.pairs[ties.start[:-1], :2].max(1) < self.kept] = True
        return ties

    def first_word(self, ties: Ties, rng: np.random.Generator) -> np.ndarray | None:
        """That of the start, or a random one. None if an orbit needs a colour that no turn changes."""
        if self.start is not None:
            u, v, _ = ties.pairs[ties.start[:-1]].T
            return self.start[u, v]
        word = rng.integers(self.colours, size=len(ties.fixed))
        if ties.fixed.any():
            if not (steady := [own for own in range(self.colours) if own not in self.symmetry.cycle]):
                return None
            word[ties.fixed] = rng.choice(steady, ties.fixed.sum())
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
        symmetry = self.symmetry
        known: dict[str, Any] = {"space": "distances" if self.by_distance else "graphs", "symmetry": symmetry.name}
        if symmetry.name != "none" and self.order == symmetry.order:
            known |= {"generators": symmetry.generators.tolist(), "parts": in_cyclic_order(symmetry)}
        return known | {"construction": list(self.history)}


def free_space(order: int, colours: int) -> TiedSpace:
    return TiedSpace(cycles([], order), colours)
