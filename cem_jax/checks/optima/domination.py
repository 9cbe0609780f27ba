"""The four domination numbers."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from cem_jax.checks.bitsets import (
    Rows,
    as_bits,
    breadth_first,
    components,
    edge_list,
    everyone,
    members,
    neighbours,
)
from cem_jax.checks.graph import Graph, exact
from cem_jax.checks.intervals import Interval, Undefined
from cem_jax.checks.optima import sat
from cem_jax.checks.optima.race import Method, Optimum, fewest_to_reach


@exact
def domination_number(graph: Graph) -> Interval:
    return _fewest(graph, _closed(graph.rows))


@exact
def total_domination_number(graph: Graph) -> Interval:
    if not all(graph.rows):
        raise Undefined("a graph with an isolated vertex has no total dominating set")
    return _fewest(graph, graph.rows)


@exact
def independent_domination_number(graph: Graph) -> Interval:
    rows = graph.rows
    apart = [[-u - 1, -v - 1] for u, v in edge_list(rows)]
    return _fewest(graph, _closed(rows), lambda chosen: not neighbours(rows, chosen) & chosen, apart)


@exact
def connected_domination_number(graph: Graph) -> Interval:
    rows, vertices = graph.rows, everyone(graph.rows)
    if len(components(rows, vertices)) > 1:
        raise Undefined("a disconnected graph has no connected dominating set")

    def cost(chosen: int) -> int | None:
        dominates = chosen | neighbours(rows, chosen) == vertices
        return chosen.bit_count() if dominates and len(components(rows, chosen)) <= 1 else None

    def separators(chosen: int) -> Iterator[sat.Clause]:
        """A connected dominating set meets every set whose removal disconnects the graph."""
        for part in components(rows, chosen):
            for beyond in components(rows, vertices & ~part & ~neighbours(rows, part)):
                yield sat.some_of(neighbours(rows, beyond) & ~beyond)

    # The set is the inside of a spanning tree, so its degrees, less 1 each, sum to n - 2 or more.
    optimum = Optimum(graph, cost, fewest_to_reach(graph.degrees - 1, graph.n - 2))
    methods = sat.both_ways(
        optimum, lambda: sat.vertex_set(rows, map(sat.some_of, _closed(rows)), separators)
    )
    return optimum.race(_grow_dominating_trees(optimum, rows), *methods)


def _closed(rows: Rows) -> list[int]:
    return [row | 1 << vertex for vertex, row in enumerate(rows)]


def _fewest(
    graph: Graph,
    covers: Rows,
    allowed: Callable[[int], bool] = lambda _: True,
    clauses: Iterable[sat.Clause] = (),
) -> Interval:
    """The smallest allowed set whose `covers` hold every vertex. The clauses say what is allowed."""
    rows = graph.rows

    def cost(chosen: int) -> int | None:
        dominates = neighbours(covers, chosen) == everyone(rows)
        return chosen.bit_count() if dominates and allowed(chosen) else None

    def encode() -> sat.Encoding:
        coverers = list(map(sat.some_of, covers))
        return replace(sat.vertex_set(rows, [*coverers, *clauses]), coverers=lambda: coverers)

    optimum = Optimum(graph, cost, fewest_to_reach(map(int.bit_count, covers), len(rows)))
    return optimum.race(*sat.both_ways(optimum, encode))


def _grow_dominating_trees(optimum: Optimum, rows: Rows) -> Method:
    """Greedily, again and again, from some first part of the best tree so far. It proves no bound."""
    rng, closed = random.Random(0), _closed(rows)
    optimum.offer(everyone(rows))
    best: list[int] = []
    while True:
        yield
        order = best[: rng.randint(0, len(best))] or [rng.randrange(len(rows))]
        chosen = as_bits(order)
        covered = neighbours(closed, chosen)
        while covered != everyone(rows):
            gains = {v: (rows[v] & ~covered).bit_count() + rng.random() for v in members(covered & ~chosen)}
            order.append(vertex := max(gains, key=gains.__getitem__))
            chosen, covered = chosen | 1 << vertex, covered | rows[vertex]
        optimum.offer(chosen)
        if len(order) <= len(best or rows):
            best = breadth_first(rows, rng.choice(order), chosen)
