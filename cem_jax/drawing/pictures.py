"""Draws a graph or a colouring with matplotlib."""

from typing import TYPE_CHECKING, Any

import numpy as np

from cem_jax.drawing import figures
from cem_jax.drawing.circles import Parts
from cem_jax.drawing.figures import COLOURS, INK, Title
from cem_jax.drawing.geometry import MOST_LABELS, Sketch
from cem_jax.drawing.subjects import MOST_COLOURED, Subject

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARGIN = 0.13  # around a sketch
_MOST_SHARP = 700  # rows of a matrix that still get a pixel each
_MOST_BORDERS = 24  # between the parts in a matrix; more would hide its entries


def draw_graph(subject: Subject, title: Title, layout: Any = "auto") -> "Figure":
    """A graph, or each colour of a colouring beside its matrix. Of a very large one, only the matrix."""
    sketch, n = subject.sketch(layout), len(subject.matrix)
    layers = subject.layers(sketch) if sketch else []
    crowded = sketch is None or subject.colours > 0 or len(sketch.edges) > max(200, 3 * n)
    tall = 1.0 if crowded or not sketch else (_height(sketch) + _MARGIN) / (1 + _MARGIN)
    figure, axes = panels(len(layers) + crowded, title, tall=tall)
    for colour, (panel, layer) in enumerate(zip(axes, layers)):
        _draw_edges(panel, layer, COLOURS[colour] if subject.colours else INK, subject.directed)
        _draw_vertices(panel, layer, subject, labels=True)
        opening = f"colour {colour}: " if subject.colours else f"{n} vertices, "
        caption(panel, f"{opening}{len(layer.edges)} {'arcs' if subject.directed else 'edges'}")
    if crowded:
        _draw_matrix(axes[-1], subject.matrix, subject.parts, subject.colours > 0)
        if subject.colours and not layers:
            _name_colours(axes[-1], subject.colours)
        else:
            caption(axes[-1], "colour matrix" if subject.colours else "adjacency matrix")
    return figure


def draw_on(axes: "Axes", subject: Subject, layout: Any = "auto", labels: bool = True) -> None:
    """Draws the graph, or all the colours of a colouring, in one panel."""
    sketch = subject.sketch(layout)
    axes.set_aspect("equal")
    axes.set_axis_off()
    if sketch is None:
        _draw_matrix(axes, subject.matrix, subject.parts, subject.colours > 0)
        return
    for colour, layer in enumerate(subject.layers(sketch)):
        _draw_edges(axes, layer, COLOURS[colour] if subject.colours else INK, subject.directed)
    _draw_vertices(axes, sketch, subject, labels)


def panels(
    count: int, title: Title, columns: int = 0, side: float = 0, tall: float = 1, below: float = 0.35
) -> tuple["Figure", list["Axes"]]:
    """Panels, each `side` inches wide and `tall` times as high, with inches `below` it for a caption."""
    columns = columns or (count if count <= 4 else 3 if count <= 6 else 4)
    rows, side = -(-count // columns), side or (5.5 if count == 1 else 4)
    width, cell = max(side * columns, 6), side * tall + below
    figure, share = figures.titled(width, cell * rows, title)
    across, up, axes = side / width, share / rows, []
    for index in range(count):
        row, column = divmod(index, columns)
        left, bottom = 0.5 + (column - columns / 2 + 0.02) * across, (rows - row - 1 + below / cell) * up
        axes.append(figure.add_axes((left, bottom, 0.96 * across, (1 - below / cell) * up), aspect="equal"))
        axes[-1].set_axis_off()
    return figure, axes


def caption(axes: "Axes", text: str, size: float = 10) -> None:
    box = axes.get_position(original=True)  # so that the captions of a row are level
    style: dict[str, Any] = {"ha": "center", "va": "top", "size": size, "color": INK} | figures.AS_TEXT
    axes.figure.text((box.x0 + box.x1) / 2, box.y0, text, **style)


def _height(sketch: Sketch) -> float:
    """How far the vertices and edges reach above or below the middle."""
    return float(max(sketch.points.imag.max(), np.abs(sketch.curves(np.array([0.5])).imag).max(initial=0)))


def _inches(axes: "Axes") -> float:
    """The length on these axes of one unit of a sketch."""
    axes.apply_aspect()
    return axes.bbox.width / axes.figure.dpi / np.ptp(axes.get_xlim())


def _xy(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], axis=-1)


def _draw_edges(axes: "Axes", sketch: Sketch, colour: str, directed: bool) -> None:
    from matplotlib.collections import LineCollection, PolyCollection

    weight = float(np.clip(9 / np.sqrt(len(sketch.edges) + 1), 0.15, 1.2))
    curves = _xy(sketch.curves(np.linspace(0, 1, 25)))
    lines = [curve if bend else curve[[0, -1]] for curve, bend in zip(curves, sketch.bends)]
    axes.add_collection(LineCollection(lines, colors=colour, linewidths=weight, alpha=0.8), autolim=False)
    if directed:
        lengths = np.abs(np.diff(sketch.points[sketch.edges]))
        head = np.minimum(0.055 * weight, lengths / 4)
        tips, backs = sketch.curves(1 - (sketch.radius + head * [0, 1]) / lengths).T
        corners = np.stack([tips, backs + 0.3j * (tips - backs), backs - 0.3j * (tips - backs)], axis=1)
        axes.add_collection(PolyCollection(list(_xy(corners)), color=colour, linewidths=0), autolim=False)


def _draw_vertices(axes: "Axes", sketch: Sketch, subject: Subject, labels: bool) -> None:
    """Their size is in the sketch's units, so that they keep clear of the edges on any axes."""
    from matplotlib.collections import EllipseCollection

    wide = max(1, np.abs(sketch.curves(np.array([0.5])).real).max(initial=0)) + _MARGIN
    axes.set(xlim=(-wide, wide), ylim=(-_height(sketch) - _MARGIN, _height(sketch) + _MARGIN))
    points_a_unit = 72 * _inches(axes)
    radius, places = sketch.labelled(points_a_unit) if labels else (min(sketch.radius, 0.045), None)
    inside, rim = places is sketch.points, min(0.8, radius * points_a_unit / 5)
    style: dict[str, Any] = {"facecolors": subject.fills(pale=inside), "edgecolors": INK, "zorder": 3}
    style |= {"linewidths": rim, "units": "xy", "offset_transform": axes.transData}
    discs = EllipseCollection(2 * radius, 2 * radius, 0, offsets=_xy(sketch.points), **style)
    axes.add_collection(discs, autolim=False)
    size = min(9, 1.15 * radius * points_a_unit) if inside else 6.5
    for vertex, place in enumerate(() if places is None else places):
        axes.text(place.real, place.imag, str(vertex), ha="center", va="center_baseline", size=size)


def _draw_matrix(axes: "Axes", matrix: np.ndarray, parts: Parts, colouring: bool) -> None:
    from matplotlib.colors import to_rgba_array

    n = len(matrix)
    order = np.concatenate(parts)
    palette = (255 * to_rgba_array(COLOURS if colouring else ["#EEEEEE", INK])).astype(np.uint8)
    image = palette[matrix[np.ix_(order, order)].clip(max=len(palette) - 1)]
    image[np.arange(n), np.arange(n)] = 255
    axes.imshow(image, extent=(0, n, n, 0), interpolation="nearest" if n <= _MOST_SHARP else "antialiased")
    lengths = np.array([len(part) for part in parts])
    borders = lengths.cumsum()[:-1]
    if n > MOST_COLOURED:  # a line would be wider than a fixed vertex
        borders = borders[(lengths[:-1] > 1) & (len(parts) <= _MOST_BORDERS)]
    rule, width = "white" if colouring else COLOURS[1], 1.2 if n <= MOST_COLOURED else 0.5
    axes.hlines(borders, 0, n, colors=rule, linewidths=width)
    axes.vlines(borders, 0, n, colors=rule, linewidths=width)
    for place, vertex in enumerate(order if n <= MOST_LABELS else ()):
        axes.text(-0.2, place + 0.5, str(vertex), ha="right", va="center", fontsize=min(7.5, 200 / n))
    axes.set(xlim=(-0.06 * n, 1.04 * n), ylim=(1.05 * n, -0.05 * n))


def _name_colours(axes: "Axes", count: int) -> None:
    from matplotlib.patches import Patch

    keys = [Patch(color=COLOURS[colour], label=f"colour {colour}") for colour in range(count)]
    style: dict[str, Any] = {"frameon": False, "fontsize": 9, "handlelength": 1, "columnspacing": 1.2}
    axes.legend(handles=keys, loc="center", bbox_to_anchor=(0.5, 0), ncols=5, **style)
