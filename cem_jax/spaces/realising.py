"""A simple graph with a given equitable partition, connected wherever one is."""

import itertools

import networkx as nx
import numpy as np


def realise(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The adjacency matrix, cell after cell: circulants inside cells, edges dealt in turn between them."""
    starts = np.cumsum([0, *sizes])
    matrix = np.zeros((starts[-1], starts[-1]), int)
    for i, j in itertools.combinations_with_replacement(range(len(sizes)), 2):
        degree = counts[i, j]
        tails = np.repeat(np.arange(sizes[i]), degree)
        heads = np.arange(len(tails))
        if i == j:
            half = np.arange(1, degree // 2 + 1)
            heads = tails + np.tile([*half, *-half, *[sizes[i] // 2] * (degree % 2)], sizes[i]).astype(int)
        matrix[starts[i] + tails, starts[j] + heads % sizes[j]] = 1
    matrix |= matrix.T
    return _connect(matrix, np.repeat(np.arange(len(sizes)), sizes))


def _connect(matrix: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """Joins components by switching an edge on a cycle with a like edge, which keeps every count."""
    graph = nx.from_numpy_array(matrix, edge_attr=None)
    for component in list(nx.connected_components(graph))[1:]:
        try:
            a, b = nx.find_cycle(graph, source=0)[0]
        except nx.NetworkXNoCycle:
            break
        c, d = next((c, d) for c in component for d in graph[c] if (cell[c], cell[d]) == (cell[a], cell[b]))
        graph.remove_edges_from([(a, b), (c, d)])
        graph.add_edges_from([(a, d), (c, b)])
    return nx.to_numpy_array(graph, dtype=int)
