"""The exact forms of the plainer invariants. Importing this attaches those of all the others too."""

from collections import Counter
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np

from cem_jax import clock
from cem_jax.checks import bitsets, classes, connectivity, spectral, subgraphs  # noqa: F401
from cem_jax.checks.graph import EXACT, Graph, Ratios, exact
from cem_jax.checks.intervals import INFINITY, ZERO, Interval, Undefined, apply, point, total
from cem_jax.checks.optima import chromatic, domination, forcing, independence, induced, spanning  # noqa: F401
from cem_jax.notation.patterns import parse_pattern
from cem_jax.notation.records import Pattern

__all__ = ["EXACT", "Graph"]


@exact
def n(graph: Graph) -> int:
    return graph.n


@exact
def edges(graph: Graph) -> int:
    return int(graph.degrees.sum()) // (1 if graph.directed else 2)


@exact
def d(graph: Graph) -> np.ndarray:
    return graph.degrees


@exact
def m(graph: Graph) -> Ratios:
    return Ratios(graph.adjacency @ graph.degrees, graph.degrees)


@exact
def distinct_degrees(graph: Graph) -> int:
    return len(set(graph.degrees.tolist()))


@exact
def max_degree_frequency(graph: Graph) -> int:
    return max(Counter(graph.degrees.tolist()).values(), default=0)


@exact
def residue(graph: Graph) -> int:
    degrees = sorted(graph.degrees.tolist(), reverse=True)
    while degrees and (largest := degrees[0]):
        lowered = [degree - 1 for degree in degrees[1 : largest + 1]]
        degrees = sorted(lowered + degrees[largest + 1 :], reverse=True)
    return len(degrees)


@exact
def annihilation_number(graph: Graph) -> int:
    return int(np.sum(np.sort(graph.degrees).cumsum() <= edges(graph)))


@exact
def degeneracy(graph: Graph) -> int:
    return max(nx.core_number(graph.networkx).values(), default=0)


@exact
def eccentricity(graph: Graph) -> np.ndarray:
    return graph.distances.max(axis=1, initial=0)


@exact
def transmission(graph: Graph) -> np.ndarray:
    return graph.distances.sum(axis=1)


@exact
def even_distance(graph: Graph) -> np.ndarray:
    return graph.n - odd_distance(graph)


@exact
def odd_distance(graph: Graph) -> np.ndarray:
    return (graph.distances % 2).sum(axis=1)


@exact
def wiener(graph: Graph) -> int:
    return graph.distances.sum() // (1 if graph.directed else 2)


@exact
def distance_excess(graph: Graph, limit: Interval) -> Interval:
    if not graph.n:
        raise Undefined("a mean over no vertices")
    lengths, counts = np.unique(graph.distances[~np.eye(graph.n, dtype=bool)], return_counts=True)
    excesses = (apply("max", ZERO, apply("-", point(length), limit)) for length in lengths.tolist())
    shares = (point(Fraction(count, graph.n)) for count in counts.tolist())
    return total(map(partial(apply, "*"), shares, excesses))


@exact
def set_eccentricity(graph: Graph, members: np.ndarray) -> int:
    if not members.any():
        raise Undefined("the eccentricity of an empty set")
    return graph.distances[members].min(axis=0).max()


@exact
def set_min_distance(graph: Graph, members: np.ndarray) -> int:
    return min(_pair_distances(graph, members))


@exact
def set_max_distance(graph: Graph, members: np.ndarray) -> int:
    return max(_pair_distances(graph, members))


@exact
def set_mean_distance(graph: Graph, members: np.ndarray) -> Fraction:
    distances = _pair_distances(graph, members)
    return Fraction(sum(distances), len(distances))


def _pair_distances(graph: Graph, members: np.ndarray) -> list[int]:
    """The distances between members; just a 0, if there is no pair."""
    among = graph.distances[np.ix_(members, members)]
    return among[among > 0].tolist() or [0]


@exact
def triangles(graph: Graph) -> np.ndarray:
    return np.array([sum(bitsets.degrees_within(graph.rows, row)) // 2 for row in graph.rows], np.int64)


@exact
def copies(graph: Graph, pattern: Pattern) -> int:
    return subgraphs.count_copies(graph.adjacency, pattern)


@exact
def induced_copies(graph: Graph, pattern: Pattern) -> int:
    return subgraphs.count_induced_copies(graph.adjacency, pattern)


@exact
def girth(graph: Graph) -> int | Interval:
    length = nx.girth(graph.networkx)
    return length if isinstance(length, int) else INFINITY


@exact
def is_bipartite(graph: Graph) -> bool:
    return classes.is_bipartite(graph.adjacency)


@exact
def is_planar(graph: Graph) -> bool:
    return nx.is_planar(graph.networkx)


@exact
def is_claw_free(graph: Graph) -> bool:
    return subgraphs.find_induced_copy(graph.adjacency, parse_pattern("K1_3")) is None


@exact
def is_cograph(graph: Graph) -> bool:
    return subgraphs.find_induced_copy(graph.adjacency, parse_pattern("P4")) is None


@exact
def is_chordal(graph: Graph) -> bool:
    """Whether deleting vertices whose neighbours form a clique deletes all. networkx's test is far slower."""
    rows, left, before = graph.rows, bitsets.everyone(graph.rows), 0
    while left not in (0, before):
        clock.poll()
        before = left
        for vertex in bitsets.members(before):
            near = rows[vertex] & left
            if all(near & ~rows[other] == 1 << other for other in bitsets.members(near)):
                left ^= 1 << vertex
    return not left
