"""Proves that a graph lies in the class that a problem is about."""

import numpy as np

from cem_jax.checks.sides import has_sides, levels_from, nearest_side, separates
from cem_jax.notation.records import GraphClass


def class_fault(adjacency: np.ndarray, graphs: GraphClass) -> str | None:
    """Why the graph is not in the class; None if it is."""
    if graphs.kind == "trees" and not (adjacency.sum() == 2 * len(adjacency) - 2 and is_connected(adjacency)):
        return "the graph is not a tree"
    if graphs.kind == "bipartite" and not is_bipartite(adjacency):
        return "the graph is not bipartite"
    if graphs.sides and not has_sides(adjacency, graphs.sides):
        return "the graph has no bipartition with sides of {} and {} vertices".format(*graphs.sides)
    if graphs.connected and not is_connected(adjacency, graphs.directed):
        return f"the graph is not {'strongly ' if graphs.directed else ''}connected"
    return None


def is_connected(adjacency: np.ndarray, directed: bool = False) -> bool:
    """Whether the graph is connected, or the digraph strongly connected."""
    both_ways = [adjacency, adjacency.T] if directed else [adjacency]
    return all(levels_from(arcs, 0).min() >= 0 for arcs in both_ways)


def is_bipartite(adjacency: np.ndarray) -> bool:
    return separates(adjacency, nearest_side(adjacency, 0))
