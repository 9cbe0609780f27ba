"""Pictures of results."""

from typing import TYPE_CHECKING

from cem_jax.drawing.pictures import draw_graph

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from cem_jax.results import Result


def draw(result: "Result", ax: "Axes | None", layout: object) -> "Figure":
    title = result.headline if result.found else f"{result.headline}; the best graph"
    title += f" ({result.description})" if result.description else ""
    parts = result.structure.get("parts")
    return draw_graph(
        result.matrix, colouring=result.colours > 0, parts=parts, title=title, directed=result.directed
    )


def gallery(results: "list[Result]") -> "Figure":
    """The best graphs of each order."""
    return draw(results[-1], None, "auto")
