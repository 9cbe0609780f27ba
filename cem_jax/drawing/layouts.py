"""Chooses where to put the vertices of a drawing: it tries several layouts, and keeps the clearest."""

from collections.abc import Iterator, Mapping
from typing import Any

import networkx as nx
import numpy as np

from cem_jax.checks.symmetries import automorphisms
from cem_jax.drawing import circles, plane
from cem_jax.drawing.circles import Parts
from cem_jax.drawing.geometry import (
    MOST_LABELS,
    Sketch,
    crossings,
    edges_of,
    fitted,
    full_radius,
    sketch,
    spacing,
)
from cem_jax.drawing.springs import Springs
from cem_jax.errors import InputError

NAMES = ("auto", "planar", "spring", "circular", "symmetric", "bipartite", "matrix")
_MOST_SPRUNG = 300  # vertices
_MOST_COMPARED = 1500  # edges, beyond which counting crossings is slow, and tells little
_MOST_SEARCHED = 64  # vertices of a regular graph whose symmetry is looked for
_SPARSE = 7  # the mean degree beyond which springs only make a tangle
_ORDERLY = 0.6  # the weight of a crossing where the layout shows a structure
_ROOMY = 0.8  # of the full radius


def lay_out(
    matrix: np.ndarray, parts: Parts, layout: Any = "auto", colouring: bool = False, sides: bool = False
) -> Sketch:
    """`layout` is one of NAMES or a position for each vertex. `sides` says that a bipartition matters."""
    joined = (matrix + matrix.T) != 0
    edges = edges_of(np.ones_like(joined) if colouring else joined)
    if isinstance(layout, Mapping):
        return sketch(_given(layout, len(matrix)), edges, False)
    if layout == "auto" and colouring:
        whole = circles.turns(matrix, parts) and min(map(len, parts)) > 1
        return sketch(circles.interleaved(parts) if whole else circles.arcs(parts), edges, False)
    if layout in ("auto", "planar", "spring"):
        points, rigid = _by_components(joined, parts, layout, sides)
        return sketch(points, edges, rigid[edges[:, 0]] & (not colouring))
    if layout == "circular":
        return sketch(circles.arcs([range(len(matrix))]), edges, False)
    if layout == "bipartite":
        return sketch(circles.columns(joined, _left_side(joined)), edges, False)
    options = [sketch(points, edges, False) for points in _symmetric(joined, parts)]
    if not options:
        raise InputError('layout="symmetric" needs a rotation that fixes at most one vertex; none is known.')
    return min(options, key=_clutter) if len(edges) <= _MOST_COMPARED else options[0]


def check_layout(layout: Any) -> None:
    if not isinstance(layout, Mapping) and not (isinstance(layout, str) and layout in NAMES):
        raise InputError(
            f"The layout is one of {', '.join(NAMES)}, or a dict {{vertex: (x, y)}}, not {layout!r:.40}."
        )


def _given(positions: Mapping[int, Any], n: int) -> np.ndarray:
    if missing := [vertex for vertex in range(n) if vertex not in positions]:
        raise InputError(
            f"The layout has no position for vertex {missing[0]}; the vertices are 0 to {n - 1}."
        )
    try:
        table = np.array([positions[vertex] for vertex in range(n)], float)
    except (TypeError, ValueError):
        table = np.zeros(0)
    if table.shape != (n, 2) or not np.isfinite(table).all():
        raise InputError("Each position in the layout must be two finite numbers, (x, y).")
    if not spacing(points := table @ [1, 1j]):
        raise InputError("The layout puts two vertices in one place.")
    return points


def _graph(joined: np.ndarray) -> nx.Graph:
    graph = nx.empty_graph(len(joined))
    graph.add_edges_from(edges_of(joined).tolist())
    return graph


def _left_side(joined: np.ndarray) -> np.ndarray:
    try:
        side = nx.bipartite.color(_graph(joined))
    except nx.NetworkXError:
        raise InputError('layout="bipartite" needs a bipartite graph; this one has an odd cycle.') from None
    return np.array([side[vertex] == 1 for vertex in range(len(joined))])


def _by_components(
    joined: np.ndarray, parts: Parts, layout: str, sides: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The points, and which of them lie in a component that has no crossing."""
    components = sorted(map(sorted, nx.connected_components(_graph(joined))), key=len, reverse=True)
    points, rigid = np.zeros(len(joined), complex), np.zeros(len(joined), bool)
    boxes = []
    for vertices in components:
        number = {vertex: place for place, vertex in enumerate(vertices)}
        own = [inside for part in parts if (inside := [number[v] for v in part if v in number])]
        shape, rigid[vertices] = _connected(joined[np.ix_(vertices, vertices)], own, layout, sides)
        shape = fitted(shape)
        points[vertices] = shape = shape / min(2, spacing(shape), 3 / len(shape) ** 0.5)
        boxes.append((np.ptp(shape.real) + 1, np.ptp(shape.imag) + 1))
    for vertices, centre in zip(components, _in_rows(boxes)):
        points[vertices] += centre
    return points, rigid


def _in_rows(boxes: list[tuple[float, float]]) -> Iterator[complex]:
    """The centres of boxes with these widths and heights, when they fill centred rows."""
    width = max(1.4 * sum(across * up for across, up in boxes) ** 0.5, *(across for across, _ in boxes))
    rows: list[list[tuple[float, float]]] = [[]]
    for box in boxes:
        if rows[-1] and sum(across for across, _ in rows[-1]) + box[0] / 2 > width:
            rows.append([])
        rows[-1].append(box)
    top = 0.0
    for row in rows:
        left, height = -sum(across for across, _ in row) / 2, max(up for _, up in row)
        for across, _ in row:
            yield complex(left + across / 2, top - height / 2)
            left += across
        top -= height


def _connected(joined: np.ndarray, parts: Parts, layout: str, sides: bool) -> tuple[np.ndarray, bool]:
    """The points, and whether no edges cross."""
    n, edges = len(joined), edges_of(joined)
    if n <= 2:
        return np.arange(n, dtype=complex), True
    if layout == "spring":
        if n > _MOST_SPRUNG:
            raise InputError(f'layout="spring" takes components of up to {_MOST_SPRUNG} vertices, not {n}.')
        return next(_sprung(joined)), False
    graph, best = _graph(joined), None
    for points in _plane(joined, graph):
        if not crossings(points := fitted(points), edges):
            option = sketch(points, edges, True)
            best = option if best is None or option.radius > 1.15 * best.radius else best
            if best.radius >= _ROOMY * full_radius(n):
                break
    if best:
        return best.points, True
    if layout == "planar":
        raise InputError('layout="planar" needs a planar graph, and this one is not.')
    if len(edges) > _MOST_COMPARED:
        return circles.arcs(parts, _widths(joined)), False
    options = (
        (weight, sketch(points, edges, False)) for weight, points in _crossed(joined, graph, parts, sides)
    )
    return min(options, key=lambda option: option[0] * _clutter(option[1]))[1].points, False


def _clutter(drawn: Sketch) -> float:
    flaws = 5 + crossings(drawn.points, drawn.edges) + 6 * np.count_nonzero(drawn.bends)
    return flaws * full_radius(len(drawn.points)) / (drawn.radius + 1e-12)


def _plane(joined: np.ndarray, graph: nx.Graph) -> Iterator[np.ndarray]:
    """Layouts of a planar graph, the more natural first. Some may have crossings, but not all."""
    tree = graph.size() < len(graph)
    if not tree and not (embedding := plane.embed(graph)):
        return
    yield from plane.spindle(graph)
    springs = Springs(joined) if len(graph) <= _MOST_SPRUNG else None
    for start in [plane.spread_tree(graph)] if tree else _plane_starts(joined, embedding, springs):
        if spacing(start) > 1e-9 and not crossings(start, edges_of(joined)):
            for points in [springs.relaxed(start, plane=True), start] if springs else [start]:
                yield (points := _lying(points, triangle=graph.size() == 3 * len(graph) - 6))
                yield from _curled(points)


def _plane_starts(
    joined: np.ndarray, embedding: nx.PlanarEmbedding, springs: Springs | None
) -> Iterator[np.ndarray]:
    if springs:
        yield springs.unfolded()
    for points in plane.drawings(embedding):
        yield fitted(points) * len(joined) ** 0.5


def _crossed(
    joined: np.ndarray, graph: nx.Graph, parts: Parts, sides: bool
) -> Iterator[tuple[float, np.ndarray]]:
    """Layouts of any connected graph, each with the weight of its flaws."""
    yield from ((_ORDERLY, points) for points in _symmetric(joined, parts))
    if sides and nx.is_bipartite(graph):
        yield _ORDERLY**2, circles.columns(joined, _left_side(joined))
    # A circle hides that a graph hangs together loosely.
    loose = 1 if nx.is_biconnected(graph) else 3
    yield loose * (_ORDERLY if len(parts) > 1 else 0.9), circles.arcs(parts, _widths(joined))
    depth_first = list(nx.dfs_preorder_nodes(graph, int(joined.sum(axis=1).argmin())))
    yield loose, circles.arcs([depth_first], _widths(joined))
    if len(joined) <= _MOST_SPRUNG and (loose > 1 or joined.sum() <= _SPARSE * len(joined)):
        for weight, points in zip((1, 1.5), _sprung(joined)):
            yield weight, points
            yield from ((weight, curled) for curled in _curled(points))
        yield loose, circles.arcs([np.argsort(np.angle(points)).tolist()])


def _widths(joined: np.ndarray) -> np.ndarray | None:
    """On a crowded circle, a vertex with many edges gets more room."""
    degrees = joined.sum(axis=1)
    return np.maximum(1, degrees / degrees.mean()) if len(joined) > MOST_LABELS else None


def _sprung(joined: np.ndarray) -> Iterator[np.ndarray]:
    springs = Springs(joined)
    if (opened := springs.opened(points := springs.unfolded())) is not None:
        yield _lying(opened)
    yield _lying(springs.relaxed(points, plane=False))


def _symmetric(joined: np.ndarray, parts: Parts) -> Iterator[np.ndarray]:
    """Layouts in which a symmetry is a rotation: the given one, or else some of a regular graph's."""
    cycles = [parts] if circles.turns(joined, parts) else []
    if not cycles and len(joined) <= _MOST_SEARCHED and not np.ptp(joined.sum(axis=1)):
        found = (
            list(nx.simple_cycles(nx.DiGraph(enumerate(image.tolist())))) for image in automorphisms(joined)
        )
        cycles = list({len(orbits): orbits for orbits in found if circles.turns(joined, orbits)}.values())
    for orbits in cycles:
        yield circles.interleaved(orbits)
        yield from circles.rings(joined, orbits)


def _lying(points: np.ndarray, triangle: bool = False) -> np.ndarray:
    """The points, turned so that the drawing is wide and low."""
    points = points - points.mean()
    moment = (points**2).sum()
    if not triangle and abs(moment) > 0.05 * (np.abs(points) ** 2).sum():
        turn = np.angle(moment) / 2
    else:  # it stands on a side
        angles = np.radians(np.arange(0, 360, 0.5))
        heights = (points * np.exp(-1j * angles[:, None])).imag
        turn = angles[(heights.max(axis=1) - 1.01 * heights.min(axis=1)).argmin()]
    return fitted(points * np.exp(-1j * turn))


def _curled(points: np.ndarray) -> list[np.ndarray]:
    """A long, thin layout has more room as a horseshoe."""
    return [1j * np.exp(-2.7j * points)] if np.ptp(points.imag) < 0.4 and spacing(points) < 0.07 else []
