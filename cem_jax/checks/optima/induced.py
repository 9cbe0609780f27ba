"""The largest induced forest, tree and path."""

import random
from collections.abc import Iterator
from functools import reduce
from itertools import combinations

from cem_jax.checks.bitsets import (
    Rows,
    breadth_first,
    components,
    degrees_within,
    everyone,
    first,
    members,
    neighbours,
    reach,
    twin_sets,
)
from cem_jax.checks.graph import Graph, exact
from cem_jax.checks.intervals import Interval
from cem_jax.checks.optima import sat
from cem_jax.checks.optima.race import Method, Optimum, fewest_to_reach


@exact
def induced_forest_number(graph: Graph) -> Interval:
    return _Shape(graph, connected=False, path=False).largest()


@exact
def induced_tree_number(graph: Graph) -> Interval:
    return _Shape(graph, connected=True, path=False).largest()


@exact
def induced_path_number(graph: Graph) -> Interval:
    return _Shape(graph, connected=True, path=True).largest()


# The vertices taken; those that may still be; and of these, the ones with a neighbour that is taken.
_State = tuple[int, int, int]


class _Shape:
    """Induced forests, which may have to be `connected`, or even a `path`."""

    def __init__(self, graph: Graph, connected: bool, path: bool):
        self.graph, self.connected, self.path = graph, connected, path
        self.rows, self.n, self.twins = graph.rows, graph.n, twin_sets(graph.rows)

    def largest(self) -> Interval:
        # Deleting a vertex of degree d takes at most d - 1 from the excess of edges over vertices.
        degrees = [row.bit_count() for row in self.rows]
        excess = sum(degrees) // 2 - self.n + 1 if self.n else 0
        optimum = Optimum(self.graph, self.cost, fewest_to_reach((degree - 1 for degree in degrees), excess))
        optimum.offer(0)
        return optimum.most_kept(
            self.branch(optimum), sat.from_below(optimum, self.encode), self.sample(optimum)
        )

    def cost(self, kept: int) -> int | None:
        degrees, trees = degrees_within(self.rows, kept), len(components(self.rows, kept))
        acyclic = sum(degrees) // 2 == len(degrees) - trees
        fits = acyclic and not (self.connected and trees > 1) and not (self.path and max([0, *degrees]) > 2)
        return self.n - len(degrees) if fits else None

    def take(self, state: _State, vertex: int) -> _State:
        """A tree is finished before the next starts, so two neighbours that are taken close a cycle."""
        taken, free, frontier = state
        row = self.rows[vertex]
        taken, free = taken | 1 << vertex, free & ~(1 << vertex) & ~(row & frontier)
        if self.path and (parent := row & taken) and (self.rows[first(parent)] & taken).bit_count() == 2:
            free &= ~self.rows[first(parent)]
        return taken, free, (frontier | row) & free

    def choices(self, state: _State) -> int:
        taken, free, frontier = state
        return frontier if frontier or (taken and self.connected) else free

    def branch(self, optimum: Optimum) -> Method:
        rows, stack = self.rows, [(0, everyone(self.rows), 0)]
        while stack:
            yield
            taken, free, frontier = state = stack.pop()
            if self.n - taken.bit_count() < optimum.high:
                confirmed = optimum.offer(taken)
                assert confirmed
            if self.n - (taken | free).bit_count() >= optimum.high or not (choices := self.choices(state)):
                continue
            if self.connected and taken:
                free = reach(rows, frontier, free)
            vertex = max(members(choices), key=lambda vertex: (rows[vertex] & free).bit_count())
            # What holds a twin in place of the vertex has a mirror image that holds the vertex.
            others = ~self.twins[vertex]
            stack += [(taken, free & others, frontier & others), self.take((taken, free, frontier), vertex)]
        optimum.exhausted()

    def sample(self, optimum: Optimum) -> Method:
        """Grows shapes greedily, from some part of the best one so far. It proves no bound."""
        rng, rows = random.Random(0), self.rows
        best: list[int] = []
        while True:
            yield
            kept = best[: rng.randint(0, len(best))] or [rng.randrange(self.n)]
            state = reduce(self.take, kept, (0, everyone(rows), 0))
            while choices := self.choices(state):
                options = (self.take(state, vertex) for vertex in members(choices))
                state = max(options, key=lambda option: option[1].bit_count() + rng.random())
            optimum.offer(state[0])
            if state[0].bit_count() >= len(best):
                roots = (rng.choice(list(members(tree))) for tree in components(rows, state[0]))
                best = [vertex for root in roots for vertex in breadth_first(rows, root, state[0])]

    def encode(self) -> sat.Encoding:
        encoding = sat.vertex_set(self.rows, (), self.cuts, largest=True)
        for vertex, row in enumerate(self.rows) if self.path else ():
            encoding.at_most(2, sat.some_of(row), unless=[-vertex - 1])
        return encoding

    def cuts(self, kept: int) -> Iterator[sat.Clause]:
        rows = self.rows
        cycles = {cycle for vertex in members(kept) if (cycle := _short_cycle(rows, kept, vertex))}
        yield from map(sat.not_all_of, cycles)
        if self.connected and not cycles:
            for one, other in combinations(components(rows, kept), 2):
                beyond = reach(rows, other, everyone(rows) & ~one & ~neighbours(rows, one))
                between = sat.some_of(neighbours(rows, beyond) & ~beyond)
                yield [-first(one) - 1, -first(other) - 1, *between]


def _short_cycle(rows: Rows, within: int, root: int) -> int:
    """The vertices of the first cycle that a breadth-first search from the root closes; 0 if none."""
    paths, queue = {root: 1 << root}, [root]
    for u in queue:
        for v in members(rows[u] & within & ~paths[u]):
            if v in paths:
                shared = paths[u] & paths[v]
                fork = max(members(shared), key=lambda vertex: paths[vertex].bit_count())
                return paths[u] ^ paths[v] | 1 << fork
            paths[v] = paths[u] | 1 << v
            queue.append(v)
    return 0
