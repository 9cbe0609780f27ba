"""Telling witnesses apart up to isomorphism. Colours are never exchanged."""

import networkx as nx
import numpy as np

from cem_jax import clock


def vertex_signatures(matrix: np.ndarray) -> list[bytes]:
    """Counts of short walks from each vertex. They tell most regular graphs apart, which degrees cannot."""
    real = matrix.astype(np.float64)
    square = real @ real
    return [row.tobytes() for row in np.sort((square * square) @ real * 1024 + square * 16 + real, 1)]


def fingerprint(matrix: np.ndarray) -> int:
    """Equal for isomorphic graphs, and seldom for others."""
    return hash(tuple(sorted(vertex_signatures(matrix))))


class IsomorphismClasses:
    def __init__(self) -> None:
        self._alike: dict[int, list[nx.DiGraph]] = {}

    def add(self, matrix: np.ndarray) -> bool:
        """Whether the graph, digraph or colouring is the first of its class."""
        graph = nx.from_numpy_array(matrix, create_using=nx.DiGraph)
        nx.set_node_attributes(graph, dict(enumerate(vertex_signatures(matrix))), "walks")
        alike = self._alike.setdefault(fingerprint(matrix), [])
        if any(nx.is_isomorphic(graph, other, _same, dict.__eq__) for other in alike):
            return False
        alike.append(graph)
        return True


def _same(one: dict, other: dict) -> bool:
    clock.poll()
    return one == other
