"""Copies of a large pattern in one graph, by backtracking on rows of bits.

Placing a large core in every way is hopeless, but few partial copies survive in a graph that has almost no
whole one. The loops are scalar and their lengths depend on the graph, so this is for a CPU.
"""

import functools
import math
import operator
from dataclasses import dataclass
from typing import NamedTuple

import jax.numpy as jnp
import networkx as nx
import numpy as np
from jax import Array, lax

from cem_jax import backend
from cem_jax.folds import at
from cem_jax.invariants.batches import Orbits
from cem_jax.invariants.bits import WORD
from cem_jax.invariants.subgraphs import twin_ways
from cem_jax.notation.records import Pattern

Bits = tuple[Array, ...]  # a set of vertices, as W scalars
_LARGEST = 20  # vertices of a pattern; each is a nested loop


class Tally(NamedTuple):
    copies: Array  # float32
    visits: Array  # int32: the partial copies that were looked at


@dataclass(frozen=True)
class Order:
    """The pattern's vertices, numbered as they are placed. The last `leaves` are twins, and only counted."""

    joined: tuple[frozenset[int], ...]  # each vertex's neighbours
    below: tuple[frozenset[int], ...]  # the later vertices that must get a smaller number than it
    leaves: int


@functools.cache
def _order(pattern: Pattern) -> Order:
    """`below` makes the search meet each copy once (Grochow and Kellis, RECOMB 2007)."""
    graph = nx.empty_graph(pattern.order)
    graph.add_edges_from(pattern.edges)
    placed: list[int] = []
    while len({frozenset(graph[v]) for v in graph if v not in placed}) > 1:
        waiting = [v for v in graph if v not in placed]
        ranks = [(len(set(graph[v]) & set(placed)), graph.degree[v]) for v in waiting]
        placed.append(waiting[ranks.index(max(ranks))])
    core = len(placed)
    graph = nx.relabel_nodes(graph, {v: i for i, v in enumerate(dict.fromkeys([*placed, *graph]))})

    def marked(*vertices: int) -> nx.Graph:
        copy = graph.copy()
        nx.set_node_attributes(copy, {v: i for i, v in enumerate(vertices)}, "mark")
        return copy

    def alike(u: int, v: int) -> bool:
        """Whether a symmetry of the pattern takes u to v and fixes the vertices before u."""
        if set(graph[u]) - {v} == set(graph[v]) - {u}:
            return True
        return graph.degree[u] == graph.degree[v] and nx.vf2pp_is_isomorphic(
            marked(*range(u), u), marked(*range(u), v), "mark", -1
        )

    if alike(0, pattern.order - 1):  # then a copy's weight depends on where each leaf lies
        core = pattern.order - 1
    vertices = range(pattern.order)
    below = [frozenset(v for v in vertices if u < min(v, core) and alike(u, v)) for u in vertices]
    return Order(tuple(frozenset(graph[v]) for v in vertices), tuple(below), pattern.order - core)


def expected_visits(pattern: Pattern, order: int) -> float:
    """The partial copies in a random graph with half of all edges, or enough for `order` whole copies."""
    if pattern.order > order:
        return 0.0
    if pattern.order > _LARGEST:
        return math.inf
    how = _order(pattern)

    def partial(depth: int) -> tuple[float, int]:
        """The ways to place the first vertices, and the edges among them."""
        repeats = math.prod(1 + sum(v < depth for v in below) for below in how.below[:depth])
        return math.perm(order, depth) / repeats, sum(u < v for v in range(depth) for u in how.joined[v])

    ways, edges = partial(pattern.order)
    density = min(1, max(0.5, (order * math.factorial(how.leaves) / ways) ** (1 / edges)))
    return sum(ways * density**edges for ways, edges in map(partial, range(pattern.order - how.leaves + 1)))


def _size(bits: Bits) -> Array:
    return functools.reduce(operator.add, map(lax.population_count, bits))


def _meet(a: Bits, b: Bits) -> Bits:
    return tuple(map(lax.bitwise_and, a, b))


def _first(count: Array, words: int) -> Bits:
    """The vertices below `count`. A shift by 32 or more gives 0."""
    return tuple(~(~np.uint32(0) << jnp.maximum(count - WORD * w, 0).astype("u4")) for w in range(words))


def _highest(bits: Bits) -> Array:
    vertex = WORD - 1 - lax.clz(bits[0]).astype(jnp.int32)
    for w, word in enumerate(bits[1:], 1):
        vertex = jnp.where(word != 0, WORD * (w + 1) - 1 - lax.clz(word).astype(jnp.int32), vertex)
    return vertex


def count(pattern: Pattern, rows: Array, order: Array, orbits: Orbits, most: Tally, smooth: bool) -> Tally:
    """The copies in the graph of `rows`, [W, N]. Stops once either count passes `most`.

    The first vertex goes only on the last of each orbit. The copy then stands for the whole orbit, shared
    among the `inside` vertices that could have been first and lie in it.
    """
    backend.tracing().small_loops = True
    how, words = _order(pattern), len(rows)
    core = pattern.order - how.leaves

    def going(tally: Tally) -> Array:
        return (tally.copies <= most.copies) & (tally.visits <= most.visits)

    def demands(v: int, depth: int) -> set[tuple[str, int]]:
        """What the vertices before `depth` ask of v."""
        return {(kind, u) for u in range(depth) for kind in ("joined", "below") if v in getattr(how, kind)[u]}

    def place(
        depth: int, vertex: Array, sets: list[Bits], inside: Array, first: Array, tally: Tally
    ) -> Tally:
        """`sets` holds the candidates for each of the pattern's vertices from `depth` on."""
        row, lower = tuple(at(rows[w], vertex) for w in range(words)), _first(vertex, words)
        other = tuple(~(np.uint32(1) << (vertex - WORD * w).astype("u4")) for w in range(words))
        narrowed = []
        for v, bits in enumerate(sets[1:], depth + 1):
            bits = _meet(bits, row if v in how.joined[depth] else other)
            narrowed.append(_meet(bits, lower) if v in how.below[depth] else bits)
        if depth in how.below[0]:
            inside += vertex >= first
        return extend(depth + 1, narrowed, inside, first, tally._replace(visits=tally.visits + 1))

    def extend(depth: int, sets: list[Bits], inside: Array, first: Array, tally: Tally) -> Tally:
        if depth == core:
            size = _size(sets[0])
            ways = twin_ways(size, how.leaves, rows.shape[1], smooth) / inside
            if depth in how.below[0]:
                outside = _size(_meet(sets[0], _first(first, words)))
                ways = outside / inside + (size - outside) / (inside + 1)
            return tally._replace(copies=tally.copies + ways * (orbits.last[first] + 1 - first))
        later = range(depth, pattern.order)
        asked = [demands(v, depth) for v in later]
        room = [_size(bits) >= sum(own <= other for other in asked) for bits, own in zip(sets, asked)]
        needed = 1 + sum(asked[0] <= asked[v - depth] for v in how.below[depth])

        def attempt(carry: tuple[Bits, Tally]) -> tuple[Bits, Tally]:
            vertex = _highest(carry[0])
            return _meet(carry[0], _first(vertex, words)), place(depth, vertex, sets, inside, first, carry[1])

        own = tuple(jnp.where(functools.reduce(operator.and_, room), word, 0) for word in sets[0])
        return lax.while_loop(lambda c: (_size(c[0]) >= needed) & going(c[1]), attempt, (own, tally))[1]

    def one_orbit(carry: tuple[Array, Tally]) -> tuple[Array, Tally]:
        last = orbits.last[carry[0]]
        sets = [_first(order, words)] * pattern.order
        return last + 1, place(0, last, sets, jnp.float32(1), carry[0], carry[1])

    start = (jnp.int32(0), Tally(jnp.float32(0), jnp.int32(0)))
    return lax.while_loop(lambda c: (c[0] < order) & going(c[1]), one_orbit, start)[1]
