"""Proves that a graph lies in the class that a problem is about."""

import numpy as np

from cem_jax.notation.records import GraphClass


def class_fault(adjacency: np.ndarray, graphs: GraphClass) -> str | None:
    """Why the graph is not in the class; None if it is."""
    if graphs.kind == "trees" and not (adjacency.sum() == 2 * len(adjacency) - 2 and is_connected(adjacency)):
        return "the graph is not a tree"
    if graphs.kind == "bipartite" and not is_bipartite(adjacency):
        return "the graph is not bipartite"
    if graphs.connected and not is_connected(adjacency, graphs.directed):
        return f"the graph is not {'strongly ' if graphs.directed else ''}connected"
    return None


def is_connected(adjacency: np.ndarray, directed: bool = False) -> bool:
    """Strongly, for a digraph."""
    return all(
        _levels(arcs, 0).min() >= 0 for arcs in ([adjacency, adjacency.T] if directed else [adjacency])
    )


def is_bipartite(adjacency: np.ndarray) -> bool:
    levels = np.full(len(adjacency), -1)
    while (levels < 0).any():
        levels = np.maximum(levels, _levels(adjacency, int(levels.argmin())))
    return not adjacency[levels[:, None] == levels].any()


def _levels(adjacency: np.ndarray, root: int) -> np.ndarray:
    """The distances from the root, and -1 where there is no path."""
    levels = np.full(len(adjacency), -1)
    frontier = np.arange(len(adjacency)) == root
    while frontier.any():
        levels[frontier] = levels.max() + 1
        frontier = adjacency[frontier].any(axis=0) & (levels < 0)
    return levels
