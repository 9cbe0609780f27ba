"""Largest matchings, independent sets, cliques and induced bipartite graphs."""

import networkx as nx
import numpy as np

from cem_jax.checks import classes
from cem_jax.checks.bitsets import edge_list, members, neighbours
from cem_jax.checks.graph import Graph, exact
from cem_jax.checks.intervals import Interval, Undecided, point
from cem_jax.checks.optima import sat
from cem_jax.checks.optima.race import Method, Optimum
from cem_jax.checks.subgraphs import growing_cliques

_LARGE = 40  # vertices from which a matching is found sooner than a branch and bound ends


@exact
def matching_number(graph: Graph) -> int:
    return len(nx.max_weight_matching(graph.networkx, maxcardinality=True))


@exact
def independence_number(graph: Graph) -> Interval:
    if graph.n >= _LARGE and classes.is_bipartite(graph.adjacency):  # König's theorem
        return point(graph.n - matching_number(graph))
    rows = graph.rows
    optimum = Optimum(
        graph, lambda kept: None if neighbours(rows, kept) & kept else graph.n - kept.bit_count()
    )

    def encode() -> sat.Encoding:
        return sat.vertex_set(rows, ([-u - 1, -v - 1] for u, v in edge_list(rows)), largest=True)

    return optimum.most_kept(_branch(optimum, graph.adjacency), sat.from_below(optimum, encode))


@exact
def clique_number(graph: Graph) -> Interval:
    return independence_number(graph.complement())


@exact
def local_independence(graph: Graph) -> np.ndarray:
    numbers = {row: independence_number(graph.induced(list(members(row)))) for row in set(graph.rows)}
    if not all(number.exact for number in numbers.values()):
        raise Undecided("local_independence takes too long to prove")
    return np.array([int(numbers[row].low) for row in graph.rows], np.int64)


@exact
def induced_bipartite_number(graph: Graph) -> Interval:
    rows, n = graph.rows, graph.n

    def cost(kept: int) -> int | None:
        bipartite = classes.is_bipartite(graph.induced(list(members(kept))).adjacency)
        return n - kept.bit_count() if bipartite else None

    def encode() -> sat.Encoding:
        encoding = sat.vertex_set(rows, (), largest=True)
        sides = [(encoding.variable(), encoding.variable()) for _ in rows]
        encoding.clauses += [[-vertex - 1, *sides[vertex]] for vertex in range(n)]
        encoding.clauses += [[-a, -b] for u, v in edge_list(rows) for a, b in zip(sides[u], sides[v])]
        return encoding

    optimum = Optimum(graph, cost)
    # Two disjoint independent sets are one independent set of the prism over the graph.
    prism = np.block([[graph.adjacency, np.eye(n)], [np.eye(n), graph.adjacency]])
    return optimum.most_kept(_branch(optimum, prism, layers=2), *sat.both_ways(optimum, encode))


def _branch(optimum: Optimum, adjacency: np.ndarray, layers: int = 1) -> Method:
    """Offers ever larger independent sets. With two `layers` of vertices, it lays one over the other."""
    n, offered = len(adjacency) // layers, None
    for found in growing_cliques(adjacency == 0):
        if found != offered:
            confirmed = optimum.offer(found % (1 << n) | found >> n)
            assert confirmed
            offered = found
        yield
    optimum.exhausted()
