"""Copies of a small graph in a large one, by backtracking on bit sets. Copies need not be induced,
unless that is asked for.

Twins (vertices with the same neighbours, each other aside) can be exchanged. So the search gives each twin
class of the pattern a set of vertices, not a sequence, and the last class is only counted. A book thus costs
one step for each edge of the graph, and K2_t one for each pair, whatever their size.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from math import comb

import networkx as nx
import numpy as np

from cem_jax import clock
from cem_jax.checks import cliques, cycles, symmetries, waiting
from cem_jax.checks.bitsets import (
    as_bits,
    bit_rows,
    everyone,
    members,
    rows_of_edges,
    twin_classes,
    twin_sets,
)
from cem_jax.notation.records import Pattern

_REMEMBERED_STATES = 2**17
_REMEMBERED_GRAPHS = 16  # a colouring is checked again once the order of its colours is known
_LONG = 7  # twin classes of a pattern, from which it pays to split the graph first
_SPLIT_ORDER = 600  # above this, splitting a dense graph takes seconds, in which no clock is read
# The steps after which it pays to look for symmetry. A small graph gets more, so that it needs no Numba.
_STEPS, _SMALL_STEPS, _SMALL_ORDER = 1000, 100_000, 52

Copy = tuple[int, ...]  # the images of the pattern's vertices 0, 1, ...


class Impatient(Exception):
    """The search has taken the steps that it was allowed."""


def find_copy(adjacency: np.ndarray, pattern: Pattern) -> Copy | None:
    """Some copy, or None if the graph has no copy."""
    with contextlib.suppress(Impatient):
        return glance(adjacency, pattern)
    return find_hard_copy(adjacency, pattern)


def find_hard_copy(adjacency: np.ndarray, pattern: Pattern) -> Copy | None:
    """As `find_copy`, where a glance did not tell. It uses the graph's symmetry."""
    edges = (np.asarray(adjacency) != 0) & ~np.eye(len(adjacency), dtype=bool)
    return _find_once(edges.tobytes(), len(edges), pattern)


@lru_cache(_REMEMBERED_GRAPHS)
def _find_once(entries: bytes, n: int, pattern: Pattern) -> Copy | None:
    adjacency = np.frombuffer(entries, bool).reshape(n, n)
    if cliques.suits(pattern):
        return cliques.find_copy(adjacency, pattern)
    generators = symmetries.automorphisms(adjacency)
    orbits = symmetries.vertex_orbits(len(adjacency), generators)
    if len(twin_classes(_pattern_rows(pattern))) >= _LONG and len(adjacency) <= _SPLIT_ORDER:
        return _find_by_parts(adjacency, pattern, orbits)
    return _find_by_orbits(adjacency, pattern, orbits)


def glance(adjacency: np.ndarray, pattern: Pattern) -> Copy | None:
    """As `find_copy`, but raises Impatient unless the answer comes soon."""
    small = cliques.suits(pattern) and len(adjacency) <= _SMALL_ORDER
    search = _Search(bit_rows(adjacency), pattern, first_only=True)
    steps = iter(range(_SMALL_STEPS if small else _STEPS))

    def step() -> None:
        clock.poll()
        if next(steps, None) is None:
            raise Impatient

    search.step = step
    return search.find()


def find_induced_copy(adjacency: np.ndarray, pattern: Pattern) -> Copy | None:
    return _Search(bit_rows(adjacency), pattern, first_only=True, induced=True).find()


def _find_by_orbits(adjacency: np.ndarray, pattern: Pattern, orbits: np.ndarray) -> Copy | None:
    """Searches one case for each orbit: the first class to be placed holds the orbit's least vertex."""
    search = _Search(bit_rows(adjacency), pattern, first_only=True)
    left, leaders = everyone(search.rows), np.unique(orbits).tolist()
    with waiting.cases(pattern.name, len(leaders)) as done:

        def step() -> None:
            clock.poll()
            done(0)

        search.step = step
        for leader in leaders:
            if copy := search.find(leader, left):
                return copy
            left &= ~as_bits(np.flatnonzero(orbits == leader).tolist())
            done(1)
    return None


def _find_by_parts(adjacency: np.ndarray, pattern: Pattern, orbits: np.ndarray) -> Copy | None:
    """Searches only where a copy could lie, which settles long cycles and wheels in extremal graphs."""
    host, shape = _graph(bit_rows(adjacency)), _graph(_pattern_rows(pattern))
    if hubs := [vertex for vertex in shape if shape.degree[vertex] == pattern.order - 1]:
        # The rest of the copy lies among the neighbours of its hub.
        hub, centres = hubs[0], np.unique(orbits).tolist()
        edges = tuple((u - (u > hub), v - (v > hub)) for u, v in pattern.edges if hub not in (u, v))
        rest = Pattern(pattern.name, pattern.order - 1, edges)
        for centre in centres:
            part = list(host[centre])
            if copy := find_copy(adjacency[np.ix_(part, part)], rest):
                images = [part[vertex] for vertex in copy]
                return (*images[:hub], centre, *images[hub:])
        return None
    # Of each edge in a matching of the pattern, one end lies outside any independent set.
    if len(host) - _independent_count(bit_rows(adjacency)) < len(nx.max_weight_matching(shape)):
        return None
    # A pattern with no cut vertex lies in one block, and one with an odd cycle in no bipartite graph.
    has_odd_cycle = not nx.is_bipartite(shape)
    for part in map(list, nx.biconnected_components(host) if nx.is_biconnected(shape) else [host]):
        if len(part) < pattern.order or (has_odd_cycle and nx.is_bipartite(host.subgraph(part))):
            continue
        if len(part) == len(host):
            return _find_in_block(adjacency, pattern, shape, orbits)
        if copy := find_copy(adjacency[np.ix_(part, part)], pattern):
            return tuple(part[vertex] for vertex in copy)
    return None


def _find_in_block(
    adjacency: np.ndarray, pattern: Pattern, shape: nx.Graph, orbits: np.ndarray
) -> Copy | None:
    if not (nx.is_k_regular(shape, 2) and nx.is_connected(shape)):
        return _find_by_orbits(adjacency, pattern, orbits)
    if cycle := cycles.find_cycle(bit_rows(adjacency), pattern.order, orbits, pattern.name):
        return tuple(image for _, image in sorted(zip(nx.dfs_preorder_nodes(shape), cycle)))
    return None


def _independent_count(rows: Sequence[int]) -> int:
    """The size of a greedy independent set."""
    taken = 0
    for vertex in sorted(range(len(rows)), key=lambda vertex: rows[vertex].bit_count()):
        taken |= 0 if rows[vertex] & taken else 1 << vertex
    return taken.bit_count()


def _graph(rows: Sequence[int]) -> nx.Graph:
    return nx.Graph({vertex: list(members(row)) for vertex, row in enumerate(rows)})


def count_copies(adjacency: np.ndarray, pattern: Pattern) -> int:
    """The number of subgraphs isomorphic to the pattern."""
    placements = _Search(bit_rows(adjacency), pattern).run()
    # Each copy is met as often as the pattern is met in itself.
    return placements and placements // _Search(_pattern_rows(pattern), pattern).run()


def count_induced_copies(adjacency: np.ndarray, pattern: Pattern) -> int:
    """The number of vertex sets that induce the pattern."""
    placements = _Search(bit_rows(adjacency), pattern, induced=True).run()
    return placements and placements // _Search(_pattern_rows(pattern), pattern, induced=True).run()


def growing_cliques(adjacency: np.ndarray) -> Iterator[int]:
    """The largest clique so far, after each step of a branch and bound. The last is a largest one.

    The stack is our own, since a clique can be deeper than Python's.
    """
    by_degree = np.argsort(adjacency.sum(axis=1), kind="stable").tolist()
    rows = bit_rows(adjacency[np.ix_(by_degree, by_degree)])
    best, stack = 0, [(0, everyone(rows))]
    while stack:
        clique, candidates = stack.pop()
        if not candidates and clique.bit_count() > best.bit_count():
            best = as_bits(by_degree[vertex] for vertex in members(clique))
        yield best
        missing = best.bit_count() + 1 - clique.bit_count()
        if candidates.bit_count() < missing:
            continue
        branches = []
        for vertex in _clique_leaders(rows, candidates, missing):
            candidates ^= 1 << vertex
            branches.append((clique | 1 << vertex, candidates & rows[vertex]))
        stack += reversed(branches)


class _Search:
    """Places the pattern's twin classes in turn, keeping a bit set of candidates for each one to come."""

    def __init__(
        self, rows: Sequence[int], pattern: Pattern, first_only: bool = False, induced: bool = False
    ) -> None:
        joined = _pattern_rows(pattern)
        self.rows, self.induced = rows, induced
        # Where a vertex may go that the pattern does not join to one placed here.
        self.apart = [~(1 << vertex | (row if induced else 0)) for vertex, row in enumerate(rows)]
        self.first_only = first_only
        self.step: Callable[[], None] = clock.poll
        self.chosen: list[int] = []  # the copy found, last vertex first
        self.classes = _search_order(joined)
        self.degrees = [joined[group[0]].bit_count() for group in self.classes]
        self.is_clique = [bool(joined[group[0]] >> group[-1] & 1) for group in self.classes]
        self.demands = [
            [(joined[group[0]] >> later[0] & 1, len(later)) for later in self.classes[index + 1 :]]
            for index, group in enumerate(self.classes)
        ]
        self.twins = twin_sets(rows)
        self.at_least = cache(lambda d: as_bits(v for v, row in enumerate(rows) if row.bit_count() >= d))
        # Paths through the same vertices leave the same candidates, which tames long cycles and wheels.
        self.open_class = lru_cache(_REMEMBERED_STATES)(self._open_class)

    def run(self, leader: int | None = None, allowed: int = -1) -> int:
        """The placements whose first class has only `allowed` vertices, and among them the `leader`."""
        if sum(map(len, self.classes)) > len(self.rows):
            return 0
        own, *later = (self.at_least(degree) for degree in self.degrees)
        total = self._fill(0, len(self.classes[0]), own & allowed, later, leader)
        self.open_class.cache_clear()
        return total

    def find(self, leader: int | None = None, allowed: int = -1) -> Copy | None:
        if not self.run(leader, allowed):
            return None
        image = dict(zip((vertex for group in self.classes for vertex in group), reversed(self.chosen)))
        return tuple(image[vertex] for vertex in range(len(image)))

    def _open_class(self, own: int, *later: int) -> int:
        index = len(self.classes) - 1 - len(later)
        return self._fill(index, len(self.classes[index]), own, later)

    def _fill(
        self, index: int, missing: int, own: int, later: Sequence[int], leader: int | None = None
    ) -> int:
        """The ways to give class `index` its `missing` vertices from `own`, and then place the rest."""
        clique = self.is_clique[index] and missing > 1
        if not later and not clique and (missing == 1 or not self.induced):
            total = comb(own.bit_count(), missing)
            if total and self.first_only:
                self.chosen += list(members(own))[:missing]
            return total
        self.step()
        total = 0
        leaders = _clique_leaders(self.rows, own, missing) if clique else members(own)
        for vertex in leaders if leader is None else [leader]:
            bit, row, apart = 1 << vertex, self.rows[vertex], self.apart[vertex]
            if not own & bit:
                continue
            own ^= bit
            narrowed = []
            for candidates, (joined, size) in zip(later, self.demands[index]):
                candidates &= row if joined else apart
                if candidates.bit_count() < size:
                    break
                narrowed.append(candidates)
            else:
                if missing > 1:
                    total += self._fill(index, missing - 1, own & (row if clique else apart), narrowed)
                else:
                    # Each unused twin of the vertex would lead to as many.
                    twins = own & self.twins[vertex]
                    total += self.open_class(*narrowed) * (1 + twins.bit_count())
                    own ^= twins
            if self.first_only:
                if total:
                    self.chosen.append(vertex)
                    break
                own &= ~self.twins[vertex]  # where a vertex fails, so do its unused twins
        return total


def _clique_leaders(rows: Sequence[int], candidates: int, size: int) -> list[int]:
    """Vertices that meet every clique of this size: those left once size-1 independent sets are removed."""
    leaders = []
    while candidates:
        size -= 1
        free = candidates
        while free:
            vertex = free.bit_length() - 1
            bit = 1 << vertex
            candidates ^= bit
            free &= ~(rows[vertex] | bit)
            if size <= 0:
                leaders.append(vertex)
    return leaders[::-1]


def _search_order(rows: Sequence[int]) -> list[list[int]]:
    """Twin classes, each with the most edges to those before it. The largest independent one comes last."""
    left = twin_classes(rows)
    independent = [group for group in left if len(group) > 1 and not rows[group[0]] >> group[1] & 1]
    last = sorted(independent, key=len)[-1:]
    left = [group for group in left if group not in last]
    order, placed = [], 0
    while left:
        ranks = [((rows[group[0]] & placed).bit_count(), rows[group[0]].bit_count()) for group in left]
        order.append(left.pop(ranks.index(max(ranks))))
        placed |= as_bits(order[-1])
    return order + last


def _pattern_rows(pattern: Pattern) -> list[int]:
    return rows_of_edges(pattern.order, pattern.edges)
