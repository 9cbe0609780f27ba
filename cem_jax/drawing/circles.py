"""Layouts that show a partition of the vertices: on one circle, on rings, or in two columns."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from cem_jax.errors import InputError

Parts = Sequence[Sequence[int]]
_MOST_CELLS = 20  # a finer partition shows nothing
_MOST_RINGS = 4


def partition(matrix: np.ndarray, parts: Parts | None) -> Parts:
    """All the vertices in parts; those that the given parts leave out are fixed."""
    n = len(matrix)
    given = [list(part) for part in (() if parts is None else parts) if len(part)]
    named = [vertex for part in given for vertex in part]
    if len(set(named)) < len(named) or not set(named) <= set(range(n)):
        raise InputError(f"The parts must be disjoint lists of vertices from 0 to {n - 1}.")
    if len(named) == len(given):
        return equitable_cells(matrix) or [list(range(n))]
    return given + [[vertex] for vertex in sorted(set(range(n)) - set(named))]


def equitable_cells(matrix: np.ndarray) -> Parts | None:
    """The coarsest equitable partition, unless it has one cell, only singletons, or too many cells."""
    # Random weights stand for multisets of (colour, cell). A rare collision only merges cells in a picture.
    random = np.random.default_rng(0)
    weighted = random.integers(2**20, size=(matrix.max() + 1,) * 2).astype(float)[matrix, matrix.T]
    np.fill_diagonal(weighted, 0)
    cells, count = np.zeros(len(matrix), dtype=int), 1
    while count <= _MOST_CELLS:
        signatures = np.stack([cells, weighted @ random.integers(2**20, size=count)[cells]], axis=1)
        cells = np.unique(signatures, axis=0, return_inverse=True)[1].ravel()
        if cells.max() + 1 == count:
            groups = sorted(np.flatnonzero(cells == cell).tolist() for cell in range(count))
            return groups if 1 < count < len(matrix) else None
        count = int(cells.max()) + 1
    return None


def on_circle(turns: np.ndarray) -> np.ndarray:
    """The points that lie these fractions of a turn round the unit circle, clockwise from the top."""
    return 1j * np.exp(-2j * np.pi * turns)


def arcs(parts: Parts, widths: np.ndarray | None = None) -> np.ndarray:
    """One circle, with a gap after each part. Each vertex may have a width of its own."""
    order = np.concatenate(parts)
    own = np.ones(len(order)) if widths is None else widths[order]
    gap = 0.7 if 1 < len(parts) <= _MOST_CELLS else 0
    steps = own + np.concatenate([[gap] + [0] * (len(part) - 1) for part in parts])
    middles, points = steps.cumsum() - own / 2, np.zeros(len(order), dtype=complex)
    points[order] = on_circle((middles - middles[0]) / steps.sum())
    return points


def columns(adjacency: np.ndarray, left: np.ndarray) -> np.ndarray:
    """The two sides of a bipartite graph, each vertex about level with its neighbours."""
    heights = np.zeros(len(left))
    for side in (left, ~left) * 4:
        means = adjacency[side] @ heights / np.maximum(1, adjacency[side].sum(axis=1))
        ranks = np.argsort(np.argsort(means, kind="stable"))
        heights[side] = (2 * ranks + 1) / max(1, len(ranks)) - 1
    return np.where(left, -0.7, 0.7) + 1j * heights


def turns(matrix: np.ndarray, orbits: Parts) -> bool:
    """Whether these are the cycles of a symmetry that can be a rotation of the picture."""
    image, longest = np.arange(len(matrix)), max(map(len, orbits))
    for orbit in orbits:
        image[list(orbit)] = np.roll(orbit, -1)
    fits = longest > 2 and sum(len(orbit) for orbit in orbits if len(orbit) < longest) <= 1
    return fits and np.array_equal(matrix[np.ix_(image, image)], matrix)


def interleaved(orbits: Parts) -> np.ndarray:
    """The orbits of a rotation on one circle, about the vertex that it fixes."""
    ring = np.array([orbit for orbit in orbits if len(orbit) > 1]).T.ravel()
    points = np.zeros(sum(map(len, orbits)), dtype=complex)
    points[ring] = on_circle(np.arange(len(ring)) / len(ring))
    return points


def rings(adjacency: np.ndarray, orbits: Parts) -> Iterator[np.ndarray]:
    """A ring for each orbit of a rotation, with each orbit in turn outermost."""
    moved = [np.array(orbit) for orbit in orbits if len(orbit) > 1]
    length = len(moved[0])
    steps = [step for step in range(1, length // 2 + 1) if math.gcd(step, length) == 1]
    for first in range(len(moved) if len(moved) <= _MOST_RINGS else 0):
        for twist in (0, np.pi / length / 2):  # rings in line may put a vertex on an edge
            tried = [_rings(adjacency, moved[first:] + moved[:first], step, twist) for step in steps]
            yield min(tried, key=lambda points: np.abs(points[:, None] - points)[adjacency].sum().round(6))


def _rings(adjacency: np.ndarray, orbits: list[np.ndarray], step: int, twist: float) -> np.ndarray:
    """Each ring is turned toward its neighbours further out."""
    points = np.zeros(len(adjacency), complex)
    ring = on_circle(np.arange(len(orbits[0])) * step / len(orbits[0]))
    for index, orbit in enumerate(orbits):
        turn = np.angle(np.vdot(ring, adjacency[orbit] @ points) + 1e-6) + twist * bool(index)
        points[orbit] = ring * np.exp(1j * turn) * (1 - index / (len(orbits) + 0.2))
    return points
