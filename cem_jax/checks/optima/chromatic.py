"""The chromatic number."""

from itertools import pairwise

import networkx as nx

from cem_jax.checks.bitsets import Rows, as_bits, edge_list, first, members, neighbours, twin_classes
from cem_jax.checks.graph import Graph, exact
from cem_jax.checks.intervals import Interval
from cem_jax.checks.optima import sat
from cem_jax.checks.optima.race import Method, Optimum
from cem_jax.checks.subgraphs import growing_cliques


@exact
def chromatic_number(graph: Graph) -> Interval:
    rows = graph.rows

    def cost(classes: list[int]) -> int | None:
        proper = not any(neighbours(rows, group) & group for group in classes)
        covered = all(any(group >> vertex & 1 for group in classes) for vertex in range(graph.n))
        return sum(map(bool, classes)) if proper and covered else None

    optimum = Optimum(graph, cost)
    optimum.offer(_colour_greedily(rows))
    return optimum.race(_descend(optimum, graph), _count(optimum, graph))


def _colour_greedily(rows: Rows) -> list[int]:
    """DSATUR: next comes the vertex that sees the most colours."""
    classes: list[int] = []
    seen = dict.fromkeys(range(len(rows)), 0)
    while seen:
        vertex = max(seen, key=lambda vertex: (seen[vertex].bit_count(), rows[vertex].bit_count()))
        colour = first(~seen.pop(vertex))
        classes += [0] * (colour == len(classes))
        classes[colour] |= 1 << vertex
        for other in members(rows[vertex]):
            if other in seen:
                seen[other] |= 1 << colour
    return classes


def _descend(optimum: Optimum, graph: Graph) -> Method:
    """Asks for one colour fewer than the best colouring has, until that is impossible."""
    for clique in growing_cliques(graph.adjacency):
        optimum.at_least(clique.bit_count())
        yield
    if int(graph.degrees.sum()) // 2 * optimum.high > sat.CLAUSES:
        return
    while (yield from sat.Solver(optimum, _encode(graph.rows, clique, optimum.high - 1)).solve([])):
        yield
    optimum.exhausted()


def _encode(rows: Rows, clique: int, colours: int) -> sat.Encoding:
    """The clique takes the first colours, and the other twins take theirs in order."""
    has = [range(vertex * colours + 1, (vertex + 1) * colours + 1) for vertex in range(len(rows))]
    clauses = [list(choices) for choices in has]
    clauses += [[-a, -b] for u, v in edge_list(rows) for a, b in zip(has[u], has[v])]
    clauses += [[has[vertex][colour]] for colour, vertex in enumerate(members(clique))]
    for group in twin_classes(rows):
        for u, v in pairwise(vertex for vertex in group if not clique >> vertex & 1):
            clauses += [[-has[v][colour], *has[u][: colour + 1]] for colour in range(colours)]

    def decode(true: set[int]) -> list[int]:
        return [
            as_bits(v for v, choices in enumerate(has) if choices[colour] in true)
            for colour in range(colours)
        ]

    return sat.Encoding(len(rows) * colours, decode, clauses=clauses)


def _count(optimum: Optimum, graph: Graph) -> Method:
    """Bounds by counting, at which a SAT solver is poor. They hold for a subgraph, so try each k-core."""
    cores = nx.core_number(graph.networkx)
    for least in sorted(set(cores.values()), reverse=True):
        core = graph.induced([vertex for vertex, number in cores.items() if number >= least])
        for independent in growing_cliques(core.adjacency == 0):
            largest = independent.bit_count()
            yield
        optimum.at_least(-(-core.n // largest))
        if largest == 2:  # the colour classes are a matching of the complement
            pairs = nx.max_weight_matching(core.complement().networkx, maxcardinality=True)
            optimum.at_least(core.n - len(pairs))
