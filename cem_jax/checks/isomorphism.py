"""Telling witnesses apart up to isomorphism. Colours are never exchanged."""

import networkx as nx
import numpy as np


class IsomorphismClasses:
    def __init__(self) -> None:
        self._alike: dict[int, list[nx.DiGraph]] = {}

    def add(self, matrix: np.ndarray) -> bool:
        """Whether the graph, digraph or colouring is the first of its class."""
        # Counts of short walks tell most regular graphs apart, which degrees cannot.
        square = matrix @ matrix
        walks = np.sort((square * square) @ matrix * 1024 + square * 16 + matrix, 1)
        graph = nx.from_numpy_array(matrix, create_using=nx.DiGraph)
        nx.set_node_attributes(graph, {vertex: row.tobytes() for vertex, row in enumerate(walks)}, "walks")
        alike = self._alike.setdefault(hash(tuple(sorted(row.tobytes() for row in walks))), [])
        if any(nx.is_isomorphic(graph, other, dict.__eq__, dict.__eq__) for other in alike):
            return False
        alike.append(graph)
        return True
