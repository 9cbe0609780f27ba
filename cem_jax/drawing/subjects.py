"""What a drawing shows, whether matplotlib or TikZ then draws it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from cem_jax.drawing import layouts
from cem_jax.drawing.circles import Parts, partition
from cem_jax.drawing.figures import COLOURS
from cem_jax.drawing.geometry import Sketch

if TYPE_CHECKING:
    from cem_jax.results import Result

MOST_COLOURED = 64  # vertices of a colouring whose colours are drawn; beyond, each is a ball of edges
_MOST_EDGES = 8000  # more lines are a blot, and slow


class Subject:
    """A graph, a digraph or a colouring [n, n].

    `parts` are the orbits of a symmetry, each in cyclic order, or the cells of a quotient. Without them, the
    coarsest equitable partition is shown. `sides` says that the problem is about the sides of the graph.
    """

    def __init__(
        self,
        matrix: np.ndarray,
        colours: int = 0,
        directed: bool = False,
        parts: Parts | None = None,
        sides: bool = False,
    ):
        self.matrix, self.colours, self.directed, self.sides = matrix, colours, directed, sides
        self.parts = partition(matrix, parts)

    @staticmethod
    def of(result: "Result") -> "Subject":
        parts, sides = result.structure.get("parts"), "sides" in result.structure | result.verdict.figures
        return Subject(result.matrix, result.colours, result.directed, parts, sides)

    def sketch(self, layout: Any = "auto", most_edges: int = _MOST_EDGES) -> Sketch | None:
        """Places the vertices and edges. None if the matrix is to be shown instead."""
        layouts.check_layout(layout)
        edges = np.count_nonzero(self.matrix + self.matrix.T) // 2
        blot = len(self.matrix) > MOST_COLOURED if self.colours else edges > most_edges
        if layout == "matrix" or (layout == "auto" and blot):
            return None
        return layouts.lay_out(self.matrix, self.parts, layout, self.colours > 0, self.sides)

    def layers(self, sketch: Sketch) -> list[Sketch]:
        """The sketch for each colour; or for the graph, with each arc pointing its own way."""
        edges, bends = sketch.edges, sketch.bends
        if self.directed:
            edges, bends = np.concatenate([edges, edges[:, ::-1]]), np.concatenate([bends, -bends])
        entries = self.matrix[tuple(edges.T)]
        chosen = (entries == colour for colour in range(self.colours) or [1])
        return [sketch._replace(edges=edges[own], bends=bends[own]) for own in chosen]

    def fills(self, pale: bool) -> np.ndarray:
        """Red, green and blue [n, 3], by parts. They are `pale` behind a number."""
        fills, parts = np.full((len(self.matrix), 3), 1.0 if pale else 0.25), self.parts
        tinted = [part for part in parts if len(part) > 1]
        for part, colour in zip(tinted if len(parts) > 1 and len(tinted) <= len(COLOURS) else (), COLOURS):
            ink = 1 - np.array(list(bytes.fromhex(colour[1:]))) / 255
            fills[list(part)] = 1 - (0.45 if pale else 1) * ink
        return fills
