"""Layouts of a connected graph in which distances on the page are near those in the graph."""

import networkx as nx
import numpy as np

from cem_jax.drawing.circles import on_circle
from cem_jax.drawing.geometry import edges_of

_WORK = 3 * 10**6  # pairs that one loop may visit in all its steps
_STEPS = 60
_LEAST_CIRCLE = 5  # vertices
_PLANE_REACH, _REACH = 0.6, 0.3  # within which an edge repels a vertex; a plain edge has length 1
_DENSE = 6  # cycles of length 4 through an edge, as in K5, from which its ends go on a circle


class Springs:
    def __init__(self, adjacency: np.ndarray):
        self._edges, real = edges_of(adjacency), adjacency.astype(np.float32)
        common, degrees = real @ real, real.sum(axis=1)
        self._dense = adjacency & (common @ real - degrees - degrees[:, None] + 1 >= _DENSE)
        # A clique needs room, and so does a crowd of leaves.
        crowds = real @ (degrees <= 2)
        lengths = np.maximum(1 + common / 4, np.maximum.outer(crowds, crowds) / 7)
        lengths[(degrees == 2) & (degrees == 2)[:, None]] = 1
        self._target = _distances(np.where(adjacency, lengths, np.inf))
        self._weights = np.divide(1, self._target**2, out=np.zeros_like(real), where=self._target > 0)

    def unfolded(self) -> np.ndarray:
        """Classical scaling, then stress majorization."""
        n, gram = len(self._target), -(self._target**2)
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
        values, vectors = np.linalg.eigh(gram)
        start = vectors[:, -2:] * np.sqrt(np.abs(values[-2:]) / 2)
        start += np.random.default_rng(0).normal(scale=0.1, size=(n, 2))  # twins would coincide for ever
        points, total = start[:, 1] + 1j * start[:, 0], self._weights.sum(axis=1)
        for _ in range(min(2 * _STEPS, _WORK // n**2)):
            points += self._pull(points) / total
        return points

    def opened(self, points: np.ndarray) -> np.ndarray | None:
        """The points, with each dense part on a circle. None if there is no such part, or nothing else."""
        points, pinned = points.copy(), np.zeros(len(points), bool)
        for members in nx.connected_components(nx.Graph(edges_of(self._dense).tolist())):
            if _LEAST_CIRCLE <= len(part := np.array(sorted(members))) < len(points):
                offsets = points[part] - (centre := points[part].mean())
                order, ring = np.argsort(-np.angle(offsets)), on_circle(np.arange(len(part)) / len(part))
                ring *= np.exp(1j * np.angle(np.vdot(ring, offsets[order])))
                radius = max(1.2 * np.abs(offsets).mean(), len(part) / 7)
                inside = ~pinned & (np.abs(points - centre) < radius + 1)
                points[inside] = centre + (radius + 1) * np.exp(1j * np.angle(points[inside] - centre))
                points[part[order]] = centre + radius * ring
                pinned[part] = True
        return self.relaxed(points, plane=False, pinned=pinned) if pinned.any() else None

    def relaxed(self, points: np.ndarray, plane: bool, pinned: np.ndarray | bool = False) -> np.ndarray:
        """Edges now repel vertices too. If `plane`, no vertex crosses an edge, as in Bertault's PrEd."""
        n, reach = len(points), _PLANE_REACH if plane else _REACH
        total, moves = self._weights.sum(axis=1), np.zeros(n, complex)
        for _ in range(min(_STEPS * (1 + plane), _WORK // (n * len(self._edges)))):
            movers, shares, normals, gaps = self._contacts(points, reach)
            stiffness = np.abs(shares) * (8 * (reach / gaps) ** 2 if plane else 4)
            force, mass = self._pull(points), total + np.bincount(movers.ravel(), stiffness.ravel(), n)
            np.add.at(force, movers, stiffness * np.sign(shares) * normals * (reach - gaps))
            moves = np.where(pinned, 0, force / mass + 0.7 * moves)
            excess = np.maximum(1, np.abs(moves) / (0.45 * reach))
            if plane:  # each side keeps to its own half of the gap
                closing = (moves[movers] * normals.conj()).real * [[-1], [1], [1]]
                np.maximum.at(excess, movers, closing / (0.3 * gaps))
            moves /= excess
            points = points + moves
            if np.abs(moves).max() < 1e-3 * reach:
                break
        return points

    def _pull(self, points: np.ndarray) -> np.ndarray:
        offsets = points[:, None] - points
        return (self._weights * (self._target / (np.abs(offsets) + 1e-12) - 1) * offsets).sum(axis=1)

    def _contacts(self, points: np.ndarray, reach: float) -> tuple[np.ndarray, ...]:
        """For each vertex near an edge: it and the ends [3, C], their shares of the push, its way and gap."""
        start, end = points[self._edges.T, None]
        z = (points - start) * (1 / (end - start))
        along = z.real.clip(0, 1)
        away = (z - along) * (end - start)
        gaps = np.abs(away)
        np.put_along_axis(gaps, self._edges, np.inf, axis=1)
        near = edge, vertex = np.nonzero(gaps < reach)
        along, gaps = along[near], gaps[near] + 1e-12
        shares = np.array([np.ones(len(along)), along - 1, -along])
        return np.array([vertex, *self._edges[edge].T]), shares, away[near] / gaps, gaps


def _distances(lengths: np.ndarray) -> np.ndarray:
    """The lengths of shortest paths, by Floyd and Warshall's algorithm, in place."""
    np.fill_diagonal(lengths, 0)
    for row in lengths:
        np.minimum(lengths, row[:, None] + row, out=lengths)
    return lengths
