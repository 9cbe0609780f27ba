"""The zero forcing number."""

import heapq
from collections.abc import Iterator

from cem_jax.checks.bitsets import Rows, as_bits, everyone, members, neighbours, twin_classes
from cem_jax.checks.graph import Graph, exact
from cem_jax.checks.intervals import Interval
from cem_jax.checks.optima import sat
from cem_jax.checks.optima.race import Method, Optimum

_STATES = 2_000_000  # that the wavefront may remember, before it leaves the race


@exact
def zero_forcing_number(graph: Graph) -> Interval:
    rows, vertices = graph.rows, everyone(graph.rows)
    optimum = Optimum(
        graph, lambda chosen: chosen.bit_count() if _closure(rows, chosen) == vertices else None
    )
    # Two unfilled twins are never filled, so all of each class but its last may be taken as chosen.
    given = as_bits(vertex for group in twin_classes(rows) for vertex in group[:-1])

    def forts(chosen: int) -> Iterator[sat.Clause]:
        """What stays unfilled is a fort, which every forcing set meets. Filling more makes it smaller."""
        filled = _closure(rows, chosen)
        for vertex in members(vertices & ~filled):
            if (more := _closure(rows, filled | 1 << vertex, 1 << vertex)) != vertices:
                filled = more
        yield sat.some_of(vertices & ~filled)

    def encode() -> sat.Encoding:
        return sat.vertex_set(rows, ([literal] for literal in sat.some_of(given)), forts)

    return optimum.race(_wavefront(optimum, rows, given), sat.from_below(optimum, encode))


def _closure(rows: Rows, filled: int, fresh: int | None = None) -> int:
    """All that gets filled. If `fresh` is given, nothing could be forced before those were filled."""
    waiting = filled if fresh is None else (fresh | neighbours(rows, fresh)) & filled
    while waiting:
        vertex = waiting.bit_length() - 1
        waiting ^= 1 << vertex
        unfilled = rows[vertex] & ~filled
        if unfilled.bit_count() == 1:
            filled |= unfilled
            waiting |= unfilled | rows[unfilled.bit_length() - 1] & filled
    return filled


def _wavefront(optimum: Optimum, rows: Rows, given: int) -> Method:
    """Dijkstra's algorithm over closed sets. A step buys all that one vertex lacks in order to force."""
    start = _closure(rows, given)
    costs, queue = {start: given.bit_count()}, [(given.bit_count(), -start.bit_count(), start, given)]
    optimum.offer(given)
    while queue:
        if len(costs) > _STATES:
            return
        cost, _, filled, chosen = heapq.heappop(queue)
        if cost > costs[filled]:
            continue
        # Each cheaper set has been extended, and no extension is free.
        optimum.at_least(min(cost + 1, optimum.high))
        yield
        for vertex, row in enumerate(rows):
            unfilled = row & ~filled
            fresh = (row | 1 << vertex) & ~filled
            bought = chosen | (fresh ^ (unfilled & -unfilled))  # one neighbour is forced, not bought
            if fresh and (price := bought.bit_count()) < optimum.high:
                closed = _closure(rows, filled | fresh, fresh)
                if price < costs.get(closed, optimum.high):
                    costs[closed] = price
                    heapq.heappush(queue, (price, -closed.bit_count(), closed, bought))
                    if closed == everyone(rows):
                        optimum.offer(bought)
    optimum.exhausted()
