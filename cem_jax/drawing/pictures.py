"""Figures of witnesses and of searches. Without pyplot, they need no display and leave no global state."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from cem_jax.drawing.layouts import Parts, equitable_cells, positions
from cem_jax.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The first six are Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"),
    *("#56B4E9", "#555555", "#C9BC1F", "#7B3294", "#8C510A"),
)
_INK = "#333333"
_MOST_EDGES = 8000  # more lines are a blot, and slow: the matrix is shown alone
_MOST_LABELS = 40
_MOST_DRAWN = 64  # vertices of a colouring whose colours are drawn; beyond, each is a ball of edges
_MOST_SHARP = 700  # rows of a matrix that still get a pixel each
_MOST_BORDERS = 24  # between the parts in a matrix; more would hide its entries


def draw_graph(
    matrix: np.ndarray,
    *,
    colouring: bool = False,
    parts: Parts | None = None,
    title: str = "",
    directed: bool = False,
) -> "Figure":
    """A drawing of a graph [n, n], or of each colour of a colouring beside its matrix.

    Of a large colouring or a dense graph, it shows only the matrix.

    `parts` are the orbits of a symmetry, each in cyclic order, or the cells of a quotient. Without them, the
    coarsest equitable partition is shown.
    """
    matrix = np.asarray(matrix).astype(int)
    n = len(matrix)
    parts = _partition(matrix, parts)
    if colouring:
        pairs = ~np.eye(n, dtype=bool)
        colours = range(max(2, matrix.max() + 1))
        layers = [((matrix == colour) & pairs, _COLOURS[colour], f"colour {colour}: ") for colour in colours]
    else:
        layers = [(matrix != 0, _INK, f"{n} vertices, ")]
    drawings = [
        (np.argwhere(graph if directed else np.triu(graph)), ink, text) for graph, ink, text in layers
    ]
    edge_count = sum(len(edges) for edges, *_ in drawings)
    if edge_count > _MOST_EDGES or (colouring and n > _MOST_DRAWN):
        drawings = []
    with_matrix = colouring or edge_count > max(200, 3 * n) or not drawings

    figure, panels = _panels(len(drawings) + with_matrix, title)
    if drawings:
        points = positions(matrix, parts, colouring)
        for axes, (edges, colour, caption) in zip(panels, drawings):
            _draw_edges(axes, points[edges], colour, directed, n)
            _draw_vertices(axes, points, parts)
            _caption(axes, f"{caption}{len(edges)} {'arcs' if directed else 'edges'}")
    if with_matrix:
        _draw_matrix(panels[-1], matrix, parts, colouring)
    if colouring and not drawings:
        _name_colours(panels[-1], len(layers))
    elif with_matrix:
        _caption(panels[-1], "colour matrix" if colouring else "adjacency matrix")
    return figure


def plot_history(generations: np.ndarray, scores: np.ndarray, title: str = "") -> "Figure":
    """Each model's best score [T, M] against the generation [T]. Scores that are not finite leave a gap."""
    from matplotlib.ticker import MaxNLocator

    scores = np.asarray(scores, dtype=float)
    scores = np.where(np.isfinite(scores), scores, np.nan)
    figure, height = _figure(7, 4, title)
    axes = figure.add_axes((0.13, 0.14 * height, 0.84, 0.82 * height))
    if scores.size:
        models = scores.shape[1]
        marker = "." if len(scores) < 20 else ""
        axes.set_prop_cycle(color=_COLOURS if models <= len(_COLOURS) else _COLOURS[:1])
        alpha = max(0.1, min(0.8, 8 / models))
        axes.plot(generations, scores, linewidth=1, marker=marker, alpha=alpha)
    axes.set(xlabel="generation", ylabel="score")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure


def _partition(matrix: np.ndarray, parts: Parts | None) -> Parts:
    """All the vertices in parts; those that the given parts leave out are fixed."""
    n = len(matrix)
    given = [list(part) for part in (() if parts is None else parts) if len(part)]
    named = [vertex for part in given for vertex in part]
    if len(set(named)) < len(named) or not set(named) <= set(range(n)):
        raise InputError(f"The parts must be disjoint lists of vertices from 0 to {n - 1}.")
    if len(named) == len(given):
        return equitable_cells(matrix) or [list(range(n))]
    return given + [[vertex] for vertex in sorted(set(range(n)) - set(named))]


def _figure(width: float, height: float, title: str) -> tuple["Figure", float]:
    """A figure with this many inches below its title, and the share of its height that they are."""
    from matplotlib.figure import Figure

    lines = textwrap.wrap(title, int(10 * width), max_lines=4)
    total = height + 0.15 + 0.22 * len(lines)
    figure = Figure(figsize=(width, total), dpi=150)
    figure.suptitle("\n".join(lines), y=1 - 0.1 / total, fontsize=12, parse_math=False, usetex=False)
    return figure, height / total


def _panels(count: int, title: str) -> tuple["Figure", list["Axes"]]:
    columns = count if count <= 4 else 3 if count <= 6 else 4
    rows = -(-count // columns)
    side = 5.5 if count == 1 else 4
    figure, height = _figure(side * columns, (side + 0.3) * rows, title)
    panels = []
    for index in range(count):
        row, column = divmod(index, columns)
        left, bottom = (column + 0.02) / columns, (rows - row - 0.92) / rows * height
        panels.append(figure.add_axes((left, bottom, 0.96 / columns, 0.92 / rows * height), aspect="equal"))
        panels[-1].set_axis_off()
    return figure, panels


def _caption(axes: "Axes", text: str) -> None:
    axes.text(0.5, -0.01, text, transform=axes.transAxes, ha="center", va="top", fontsize=10, color=_INK)


def _draw_edges(axes: "Axes", ends: np.ndarray, colour: str, directed: bool, n: int) -> None:
    from matplotlib.collections import LineCollection

    weight = float(np.clip(9 / np.sqrt(len(ends) + 1), 0.15, 1.2))
    segments = np.stack([ends.real, ends.imag], axis=-1)
    axes.add_collection(LineCollection(list(segments), colors=colour, linewidths=weight, alpha=0.8))
    if directed and len(ends):
        heading = np.exp(1j * np.angle(ends[:, 1] - ends[:, 0]))
        tips = ends[:, 1] - heading * (0.06 if n <= _MOST_LABELS else 0.02)  # at the rim of the vertex
        style: dict[str, Any] = {
            "pivot": "tip",
            "units": "xy",
            "scale": 16 / weight,
            "width": 0.01 * weight,
            "headwidth": 4,
        }
        axes.quiver(tips.real, tips.imag, heading.real, heading.imag, color=colour, **style)
    axes.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1))


def _draw_vertices(axes: "Axes", points: np.ndarray, parts: Parts) -> None:
    from matplotlib.colors import to_rgb

    n = len(points)
    fills = np.full((n, 3), 1.0 if n <= _MOST_LABELS else 0.3)
    tinted = parts if len(parts) <= len(_COLOURS) else [part for part in parts if len(part) > 1]
    for index, part in enumerate(tinted if len(parts) > 1 else ()):
        strength = (0.45 if n <= _MOST_LABELS else 1) / (1 + index // len(_COLOURS))
        fills[list(part)] = 1 - strength * (1 - np.array(to_rgb(_COLOURS[index % len(_COLOURS)])))
    size = 190 if n <= _MOST_LABELS else max(2, 3000 / n)
    rim = min(0.8, size / 40)
    axes.scatter(points.real, points.imag, s=size, c=fills, edgecolors=_INK, linewidths=rim, zorder=3)
    for vertex, point in enumerate(points if n <= _MOST_LABELS else ()):
        axes.text(point.real, point.imag, str(vertex), ha="center", va="center_baseline", fontsize=7.5)


def _draw_matrix(axes: "Axes", matrix: np.ndarray, parts: Parts, colouring: bool) -> None:
    from matplotlib.colors import to_rgba_array

    n = len(matrix)
    order = np.concatenate(parts)
    palette = (255 * to_rgba_array(_COLOURS if colouring else ["#EEEEEE", _INK])).astype(np.uint8)
    image = palette[matrix[np.ix_(order, order)].clip(max=len(palette) - 1)]
    image[np.arange(n), np.arange(n)] = 255
    axes.imshow(image, extent=(0, n, n, 0), interpolation="nearest" if n <= _MOST_SHARP else "antialiased")
    lengths = np.array([len(part) for part in parts])
    borders = lengths.cumsum()[:-1]
    if n > _MOST_DRAWN:  # a line would be wider than a fixed vertex
        borders = borders[(lengths[:-1] > 1) & (len(parts) <= _MOST_BORDERS)]
    rule, width = "white" if colouring else _COLOURS[1], 1.2 if n <= _MOST_DRAWN else 0.5
    axes.hlines(borders, 0, n, colors=rule, linewidths=width)
    axes.vlines(borders, 0, n, colors=rule, linewidths=width)
    for place, vertex in enumerate(order if n <= _MOST_LABELS else ()):
        axes.text(-0.2, place + 0.5, str(vertex), ha="right", va="center", fontsize=min(7.5, 200 / n))
    axes.set(xlim=(-0.06 * n, 1.04 * n), ylim=(1.05 * n, -0.05 * n))


def _name_colours(axes: "Axes", count: int) -> None:
    from matplotlib.patches import Patch

    keys = [Patch(color=_COLOURS[colour], label=f"colour {colour}") for colour in range(count)]
    style: dict[str, Any] = {"frameon": False, "fontsize": 9, "handlelength": 1, "columnspacing": 1.2}
    axes.legend(handles=keys, loc="center", bbox_to_anchor=(0.5, 0), ncols=5, **style)
