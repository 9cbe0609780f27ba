"""Where to put the vertices of a drawing. Positions are complex numbers."""

from collections.abc import Sequence
from itertools import groupby

import networkx as nx
import numpy as np

Parts = Sequence[Sequence[int]]
MOST_CELLS = 20  # a finer partition shows nothing


def equitable_cells(matrix: np.ndarray) -> Parts | None:
    """The coarsest equitable partition, unless it has one cell, only singletons, or too many cells."""
    # Random weights stand for multisets of (colour, cell). A rare collision only merges cells in a picture.
    random = np.random.default_rng(0)
    weighted = random.integers(2**20, size=(matrix.max() + 1,) * 2).astype(float)[matrix, matrix.T]
    np.fill_diagonal(weighted, 0)
    cells, count = np.zeros(len(matrix), dtype=int), 1
    while count <= MOST_CELLS:
        signatures = np.stack([cells, weighted @ random.integers(2**20, size=count)[cells]], axis=1)
        cells = np.unique(signatures, axis=0, return_inverse=True)[1].ravel()
        if cells.max() + 1 == count:
            groups = sorted(np.flatnonzero(cells == cell).tolist() for cell in range(count))
            return groups if 1 < count < len(matrix) else None
        count = int(cells.max()) + 1
    return None


def positions(matrix: np.ndarray, parts: Parts, colouring: bool) -> np.ndarray:
    """Positions [n] within the square from -1-1j to 1+1j. `parts` is a partition of the vertices."""
    n = len(matrix)
    adjacency = (matrix + matrix.T) != 0
    edges = adjacency.sum() // 2
    sparse = not colouring and 0 < edges <= (3 if n <= 60 else 5) * n
    distances = _distances(adjacency) if sparse else None
    if distances is not None and edges == n - 1 and np.isfinite(distances).all():
        points = _tree(distances)
    elif _suits_rings(parts, sparse) and _rotates(matrix, parts):
        points = _rings(parts)
    elif not colouring and n > 30 and 1 < len(parts) <= MOST_CELLS:
        points = _clusters(parts)
    elif distances is not None:
        points = _stress(distances)
    else:
        points = _arcs(parts)
    points = (
        points - complex(points.real.max() + points.real.min(), points.imag.max() + points.imag.min()) / 2
    )
    return points / (max(points.real.max(), points.imag.max()) or 1)


def _on_circle(turns: np.ndarray) -> np.ndarray:
    """Clockwise from the top."""
    return 1j * np.exp(-2j * np.pi * turns)


def _suits_rings(parts: Parts, sparse: bool) -> bool:
    """Rings help when most vertices turn together. A sparse graph under a mere swap reads better unfolded."""
    lengths = np.array([len(part) for part in parts])
    longest = int(lengths.max())
    return longest > (2 if sparse else 1) and bool(2 * lengths[lengths == longest].sum() > lengths.sum())


def _rotates(matrix: np.ndarray, parts: Parts) -> bool:
    """Whether the parts are the cycles of a symmetry."""
    image = np.arange(len(matrix))
    for part in parts:
        image[list(part)] = np.roll(part, -1)
    return np.array_equal(matrix[np.ix_(image, image)], matrix)


def _rings(orbits: Parts) -> np.ndarray:
    """Orbits of one length interleave on one ring, so that the symmetry is a rotation of the picture."""
    by_length = groupby(sorted(orbits, key=len), key=len)
    rings = sorted((np.array(list(group)).T.ravel() for _, group in by_length), key=len)
    points = np.zeros(sum(map(len, rings)), dtype=complex)
    for index, ring in enumerate(rings):
        radius = 0 if len(ring) == 1 else index + 1
        points[ring] = radius * _on_circle((np.arange(len(ring)) + index / 3) / len(ring))
    return points


def _arcs(parts: Parts) -> np.ndarray:
    """One circle, with a gap after each part."""
    gap = 0.7 if len(parts) > 1 else 0
    steps = np.concatenate([[1 + gap] + [1] * (len(part) - 1) for part in parts])
    points = np.zeros(len(steps), dtype=complex)
    points[np.concatenate(parts)] = _on_circle((steps.cumsum() - steps[0]) / steps.sum())
    return points


def _clusters(cells: Parts) -> np.ndarray:
    """A small circle for each cell."""
    points = np.zeros(sum(map(len, cells)), dtype=complex)
    room = 0.7 * np.sin(np.pi / len(cells)) / np.sqrt(max(map(len, cells)) - 0.99)
    for centre, cell in zip(_on_circle((np.arange(len(cells)) + 0.5) / len(cells)), cells):
        points[list(cell)] = centre + room * np.sqrt(len(cell) - 1) * _on_circle(
            np.arange(len(cell)) / len(cell)
        )
    return points


def _distances(adjacency: np.ndarray) -> np.ndarray:
    distances = np.full(adjacency.shape, np.inf)
    for source, lengths in nx.all_pairs_shortest_path_length(nx.from_numpy_array(adjacency)):
        distances[source, list(lengths)] = list(lengths.values())
    return distances


def _tree(distances: np.ndarray) -> np.ndarray:
    """Hung from its centre, or spread around it if the leaves are many."""
    depth = distances[distances.max(axis=1).argmin()]
    children = [np.flatnonzero((row == 1) & (depth > level)) for row, level in zip(distances, depth)]
    radial = sum(not len(below) for below in children) > 16
    across = np.zeros(len(depth))
    visited, waiting, width = [], [depth.argmin()], 0.0
    while waiting:
        visited.append(vertex := waiting.pop())
        waiting.extend(children[vertex][::-1])
        if not len(children[vertex]):
            room = depth[vertex] ** 2 if radial else 1  # or a crowd of leaves would squeeze the long arms
            across[vertex] = width + room / 2
            width += room
    for vertex in reversed(visited):
        if len(children[vertex]):
            across[vertex] = across[children[vertex]].mean()
    if radial:
        return depth * _on_circle(across / width)
    return across / max(width - 1, 1) - 1j * depth / max(depth.max(), 3)


def _stress(distances: np.ndarray) -> np.ndarray:
    """Distances on the page near those in the graph: classical scaling, then stress majorization."""
    n = len(distances)
    finite = np.isfinite(distances)
    target = np.where(finite, distances, distances[finite].max() + 1).astype(np.float32)
    gram = -(target**2)
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(gram)
    start = vectors[:, -2:] * np.sqrt(np.abs(values[-2:]) / 2)
    start += np.random.default_rng(0).normal(scale=0.1, size=(n, 2))  # twins would coincide for ever
    points = (start[:, 1] + 1j * start[:, 0]).astype(np.complex64)
    weights = np.divide(1, target**2, out=np.zeros_like(target), where=target > 0)
    for _ in range(min(300, 2 * 10**7 // n**2)):
        offsets = points[:, None] - points
        wanted = points + offsets * (target / np.maximum(np.abs(offsets), 1e-6))
        points = (weights * wanted).sum(axis=1) / weights.sum(axis=1)
    return points
