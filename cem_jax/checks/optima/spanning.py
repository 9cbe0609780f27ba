"""Optima over sets of edges: the smallest maximal matching, and covers by paths or by one cycle."""

import math
import random
from collections.abc import Iterator
from itertools import pairwise

import networkx as nx

from cem_jax.checks.bitsets import (
    Rows,
    as_bits,
    components,
    edge_list,
    everyone,
    members,
    neighbours,
    rows_of_edges,
    twin_classes,
)
from cem_jax.checks.graph import Graph, exact
from cem_jax.checks.intervals import ONE, ZERO, Interval, apply
from cem_jax.checks.optima import sat
from cem_jax.checks.optima.race import Method, Optimum, fewest_to_reach
from cem_jax.checks.subgraphs import growing_cliques

_GREEDY_TRIES = 8
_CLAUSES_AN_END = 10  # of an edge, in the encodings here
_Variables = list[dict[int, int]]  # of the edge from each vertex to each neighbour


@exact
def minimum_maximal_matching_number(graph: Graph) -> Interval:
    rows = graph.rows

    def cost(matching: Rows) -> int | None:
        unmatched = as_bits(vertex for vertex, row in enumerate(matching) if not row)
        maximal = _is_subgraph(matching, rows, 1) and not neighbours(rows, unmatched) & unmatched
        return (graph.n - unmatched.bit_count()) // 2 if maximal else None

    def encode() -> sat.Encoding:
        encoding, edges = _edge_set(rows)
        encoding.costly = matched = [encoding.variable() for _ in rows]
        for vertex, incident in enumerate(edges):
            encoding.exactly(1, [*incident.values(), -matched[vertex]])
        encoding.clauses += [[matched[u], matched[v]] for u, v in edge_list(rows)]
        encoding.coverers = lambda: [
            list({*edges[u].values(), *edges[v].values()}) for u, v in edge_list(rows)
        ]
        return encoding

    touched = [rows[u].bit_count() + rows[v].bit_count() - 1 for u, v in edge_list(rows)]
    optimum = Optimum(graph, cost, fewest_to_reach(touched, len(touched)))
    return optimum.race(
        _match_around_independent_sets(optimum, graph), *_if_small(graph, *sat.both_ways(optimum, encode))
    )


def _match_around_independent_sets(optimum: Optimum, graph: Graph) -> Method:
    """The unmatched vertices are independent. That gives a bound, which dense graphs mostly meet."""
    for independent in growing_cliques(graph.adjacency == 0):
        spared = independent
        yield
    optimum.at_least((graph.n - spared.bit_count() + 1) // 2)
    rng, edges = random.Random(0), edge_list(graph.rows)
    for _ in range(_GREEDY_TRIES):
        yield
        matching = [0] * graph.n
        for u, v in sorted(edges, key=lambda edge: (spared & as_bits(edge)).bit_count() + rng.random()):
            if not matching[u] and not matching[v]:
                matching[u], matching[v] = 1 << v, 1 << u
        optimum.offer(matching)


@exact
def path_cover_number(graph: Graph) -> Interval:
    return _fewest_paths(graph, least=1) if graph.n else ZERO


@exact
def is_traceable(graph: Graph) -> Interval:
    return apply("==", _fewest_paths(graph, least=1, enough=2), ONE) if graph.n else ZERO


@exact
def is_hamiltonian(graph: Graph) -> Interval:
    return apply("==", _fewest_paths(graph, least=0, enough=1), ZERO) if graph.n >= 3 else ZERO


def _fewest_paths(graph: Graph, least: int, enough: float = math.inf) -> Interval:
    """The fewest paths that cover the vertices. A Hamiltonian cycle counts as `least` paths: 0 or 1."""
    rows, vertices = graph.rows, everyone(graph.rows)

    def short_cycles(cover: Rows) -> list[int]:
        parts = (part for part in components(cover, vertices) if part != vertices)
        return [part for part in parts if all(cover[vertex].bit_count() == 2 for vertex in members(part))]

    def cost(cover: Rows) -> int | None:
        valid = _is_subgraph(cover, rows, 2) and not short_cycles(cover)
        return max(least, len(rows) - len(edge_list(cover))) if valid else None

    def encode() -> sat.Encoding:
        encoding, edges = _edge_set(rows)
        ends = [(encoding.variable(), encoding.variable()) for _ in rows]  # a lone vertex is both ends
        encoding.costly = [end for pair in ends for end in pair]
        for incident, (one, both) in zip(edges, ends):
            encoding.exactly(2, [*incident.values(), one, both])
            encoding.clauses.append([one, -both])

        def cuts(cover: Rows) -> Iterator[sat.Clause]:
            """Some path ends in the vertices of a short cycle, or leaves them."""
            for cycle in short_cycles(cover):
                leaving = [edges[u][v] for u in members(cycle) for v in members(rows[u] & ~cycle)]
                yield leaving + [ends[vertex][0] for vertex in members(cycle)]

        encoding.cuts = cuts
        return encoding

    optimum = Optimum(graph, cost, least)
    return optimum.race(
        _rotate(optimum, rows),
        _scatter(optimum, rows),
        *_if_small(graph, sat.from_below(optimum, encode)),
        enough=enough,
    )


def _if_small(graph: Graph, *methods: Method) -> tuple[Method, ...]:
    return methods if graph.degrees.sum() * _CLAUSES_AN_END <= sat.CLAUSES else ()


def _is_subgraph(chosen: Rows, rows: Rows, max_degree: int) -> bool:
    return all(not part & ~row and part.bit_count() <= max_degree for part, row in zip(chosen, rows))


def _edge_set(rows: Rows) -> tuple[sat.Encoding, _Variables]:
    """An encoding of a subgraph, whose cost is counted at the two ends of each edge or path."""
    pairs = dict(enumerate(edge_list(rows), 1))
    edges: _Variables = [{} for _ in rows]
    for variable, (u, v) in pairs.items():
        edges[u][v] = edges[v][u] = variable

    def decode(true: set[int]) -> Rows:
        return rows_of_edges(len(rows), (pairs[variable] for variable in true & pairs.keys()))

    encoding = sat.Encoding(len(pairs), decode, scale=2)
    # Of the subgraphs that exchanging twins gives, the one with the greatest matrix has their rows in order.
    for u, v in (pair for group in twin_classes(rows) for pair in pairwise(group)):
        ahead: sat.Clause = []  # says that the row of u is already the greater
        for other in members(rows[u] & rows[v]):
            a, b, tied = edges[u][other], edges[v][other], encoding.variable()
            encoding.clauses += [[*ahead, a, -b], [*ahead, a, tied], [*ahead, -b, tied]]
            ahead = [-tied]
    return encoding, edges


def _rotate(optimum: Optimum, rows: Rows) -> Method:
    """Pósa's rotations close the gaps in a round tour of the vertices. They prove no bound."""
    rng, n = random.Random(0), len(rows)
    tour, near = list(range(n)), [list(members(row)) or [vertex] for vertex, row in enumerate(rows)]
    while True:
        steps = list(pairwise([*tour, tour[0]]))
        gaps = [place for place, (u, v) in enumerate(steps) if not rows[u] >> v & 1]
        if len(gaps) < optimum.high:
            optimum.offer(rows_of_edges(n, ((u, v) for u, v in steps if rows[u] >> v & 1)))
        yield
        # Open the tour at a gap, and join one of its ends to a neighbour.
        cut = rng.choice(gaps) + 1
        tour = (tour[cut:] + tour[:cut])[:: rng.choice((1, -1))]
        place = tour.index(rng.choice(near[tour[-1]])) + 1
        tour[place:] = tour[place:][::-1]


def _scatter(optimum: Optimum, rows: Rows) -> Method:
    """Bounds by counting, at which a SAT solver is poor."""
    # Deleting k vertices adds at most k to the number of paths.
    degrees = [row.bit_count() for row in rows]
    hubs = (as_bits(v for v, degree in enumerate(degrees) if degree >= least) for least in set(degrees))
    for deleted in {*hubs, *rows}:
        optimum.at_least(len(components(rows, everyone(rows) & ~deleted)) - deleted.bit_count())
        yield
    # Along the paths, all vertices but the last of each have successors, and these are distinct.
    successors = nx.Graph([(u, ~v) for u, row in enumerate(rows) for v in members(row)])
    matched = nx.bipartite.hopcroft_karp_matching(successors, [u for u in successors if u >= 0])
    optimum.at_least(len(rows) - len(matched) // 2)
