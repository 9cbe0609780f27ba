"""Measures a drawing, and bends its edges round the vertices. Points are complex numbers [n].

Edges are pairs of vertices [m, 2]. Each is an arc of a circle, whose bend is how far its middle lies to the
left of the straight line, in half lengths.
"""

from typing import NamedTuple

import numpy as np

MOST_LABELS = 40  # vertices that are still numbered
_EDGE_GAP, _VERTEX_GAP = 1.6, 2.5  # the least distances from a vertex's centre, in radii
_BENDS = np.array([0.04, 0.08, 0.13, 0.19, 0.26, 0.34, 0.44, 0.56])
_LEAST_DISC = 4.8  # the radius, in points, that holds a legible number
_CHUNK = 2**16  # pairs of an edge and a vertex that are measured at once


class Sketch(NamedTuple):
    """Lies in the square from -1-1j to 1+1j. Vertices of this radius touch only their own edges."""

    points: np.ndarray
    edges: np.ndarray
    bends: np.ndarray
    radius: float

    def curves(self, shares: np.ndarray) -> np.ndarray:
        """The points [m, S] that lie these shares, [S] or [m, S], of the way along each edge."""
        start, end = self.points[self.edges.T, None]
        angle = 2 * np.arctan(self.bends)[:, None]
        chord = shares * np.sinc(shares * angle / np.pi) / np.sinc(angle / np.pi)
        return start + (end - start) * chord * np.exp(1j * angle * (1 - shares))

    def labelled(self, points_a_unit: float) -> tuple[float, np.ndarray | None]:
        """The radius to draw, and the places of the vertices' numbers: `points` itself if they fit inside."""
        if len(self.points) > MOST_LABELS:
            return self.radius, None
        if self.radius * points_a_unit >= _LEAST_DISC:
            return self.radius, self.points
        # Each goes to the emptiest side of its vertex.
        radius = min(self.radius, _LEAST_DISC / 2 / points_a_unit)
        places = self.points[:, None] + (radius + _LEAST_DISC / points_a_unit) * np.exp(0.5j * np.arange(13))
        taken = np.append(self.curves(np.linspace(0, 1, 30)), self.points)
        sides = [np.abs(near[:, None] - taken).min(axis=1).argmax() for near in places]
        return radius, places[np.arange(len(places)), sides]


def edges_of(adjacency: np.ndarray) -> np.ndarray:
    return np.argwhere(np.triu(adjacency, 1))


def full_radius(n: int) -> float:
    """The radius of a vertex that has all the room that it needs."""
    return min(0.06, (0.26 if n <= MOST_LABELS else 0.17) / n**0.5)


def sketch(points: np.ndarray, edges: np.ndarray, rigid: np.ndarray | bool) -> Sketch:
    """An edge that comes too near a vertex is bent, unless it is `rigid`. Failing that, vertices shrink."""
    points = fitted(points)
    radius = min(full_radius(len(points)), spacing(points) / _VERTEX_GAP)
    bends = np.zeros(len(edges))
    gaps = _gaps(points, edges, bends)
    for size in _BENDS:
        near = np.flatnonzero((gaps < _EDGE_GAP * radius) & ~np.asarray(rigid))
        for bend in (size, -size) if len(near) else ():
            tried = _gaps(points, edges[near], np.full(len(near), bend))
            better = tried > gaps[near] * 1.02
            gaps[near[better]], bends[near[better]] = tried[better], bend
    return Sketch(points, edges, bends, min(radius, gaps.min(initial=1) / _EDGE_GAP))


def fitted(points: np.ndarray) -> np.ndarray:
    x, y = points.real, points.imag
    centre = complex(x.max() + x.min(), y.max() + y.min()) / 2
    return (points - centre) / (max(np.ptp(x), np.ptp(y)) / 2 or 1)


def spacing(points: np.ndarray) -> float:
    """The least distance between two points."""
    distances = np.abs(points[:, None] - points)
    np.fill_diagonal(distances, np.inf)
    return float(distances.min())


def crossings(points: np.ndarray, edges: np.ndarray) -> int:
    """How many pairs of edges cross, if all are straight."""
    start, end = points[edges.T, None]
    areas = ((points - start) * (end - start).conj()).imag
    sides = (areas > 1e-12).astype(np.int8) - (areas < -1e-12)
    parted = sides[:, edges[:, 0]] * sides[:, edges[:, 1]] < 0
    return int((parted & parted.T).sum()) // 2


def _gaps(points: np.ndarray, edges: np.ndarray, bends: np.ndarray) -> np.ndarray:
    """The distance from each edge to the nearest vertex beside it. `spacing` keeps away those beyond it."""
    gaps, rows = np.zeros(len(edges)), _CHUNK // len(points) + 1
    for first in range(0, len(edges), rows):
        some, h = edges[first : first + rows], bends[first : first + rows, None]
        start, end = points[some.T, None]
        half = np.where(start == end, 1, end - start) / 2
        z = (points - (start + end) / 2) * (1 / half)  # the ends are now -1 and 1
        x, y = z.real, z.imag
        # A point's power about the circle gives its distance, in a form that holds for a line too.
        power = h * (x * x + y * y - 1) + (1 - h * h) * y
        distances = 2 * np.abs(power) / (np.abs(2 * h * z + 1j * (1 - h * h)) + 1 + h * h)
        distances[(np.abs(x) - 1) * (1 - h * h) > 2 * h * y] = np.inf
        np.put_along_axis(distances, some, np.inf, axis=1)
        gaps[first : first + rows] = distances.min(axis=1) * np.abs(half[:, 0])
    return gaps
