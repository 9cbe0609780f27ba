"""Counts of small subgraphs."""

import numpy as np

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.graphs import (
    Array,
    charge,
    fewest_neighbours,
    most_neighbours,
    neighbours,
    reachable,
    twins,
)
from cem_jax.kernels.scratch import new_ints, new_sets
from cem_jax.kernels.sets import below, empty, get, put, single

_STEP_NS = 10


def triangles(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """At each vertex, the triangles through it."""
    steps = n
    for v in range(n):
        ends = 0
        for u in get(rows, v):
            ends += len(get(rows, u) & get(rows, v))
        out[v] = ends // 2
        steps += len(get(rows, v))
    charge(left, _STEP_NS * steps // 2)


@inner
def _place(
    rows: Array, links: Array, alike: Array, places: Array, i: int, induced: bool, left: Array
) -> float:
    """The ways to place the pattern's vertices from i on. Vertex j may go to places[i * k + j].

    A symmetry that fixes the earlier vertices takes i to each of alike[i]. So i is only placed lowest of
    those, and counted once for each.
    """
    k = len(links)
    here, last = get(places, i * k + i), get(places, i * k + k - 1)
    if i == k - 1:
        return len(here)
    if i == k - 2:
        joined, count = k - 1 in get(links, i), len(here) * len(last) - len(here & last)
        if joined or induced:
            left[0] -= _STEP_NS * len(here)
            edges = 0
            for v in here:
                edges += len(get(rows, v) & last)
            count = edges if joined else count - edges
        return count
    if i and not get(links, i) & below(i):  # it must still be near the places of its later neighbours
        for j in get(links, i):
            here &= neighbours(rows, get(places, i * k + j))
    total = 0.0
    for v in here:
        left[0] -= _STEP_NS * (k - i)
        if left[0] < 0:
            break
        for j in range(i + 1, k):
            fitting = get(places, i * k + j) - (below(v + 1) if j in get(alike, i) else single(v))
            if j in get(links, i):
                fitting &= get(rows, v)
            elif induced:
                fitting -= get(rows, v)
            if not fitting:
                break
            put(places, (i + 1) * k + j, fitting)
        else:
            total += _place(rows, links, alike, places, i + 1, induced, left)
    return total * len(get(alike, i))


@inner
def _embeddings(rows: Array, n: int, pattern: Array, induced: bool, left: Array) -> float:
    """Orders the pattern so that each vertex has many neighbours before it, and counts."""
    k = len(pattern)
    if not 0 < k <= n:
        return k == 0
    left[0] -= _STEP_NS * 2 * k * k
    order, links, alike, places = new_ints(k), new_sets(k), new_sets(k), new_sets(k * k)
    tail, placed = empty(), empty()
    if not induced:  # two vertices with no edge between them are counted at once, if they come last
        u = fewest_neighbours(pattern, below(k), below(k))
        apart = below(k) - get(pattern, u) - single(u)
        if apart:
            tail = single(u) | single(fewest_neighbours(pattern, apart, below(k)))
    for i in range(k):
        rest = below(k) - placed
        order[i] = most_neighbours(
            pattern, rest - tail if rest - tail else rest, placed if i else rest - tail
        )
        placed |= single(order[i])
    for i in range(k):
        put(places, i, below(n))
        same = twins(pattern, order[i], below(k), below(k))
        for j in range(k):
            if order[j] in get(pattern, order[i]):
                put(links, i, get(links, i) | single(j))
            if j >= i and order[j] in same:
                put(alike, i, get(alike, i) | single(j))
    cycle = reachable(links, below(1), below(k)) == below(k)
    for i in range(k):
        cycle &= len(get(links, i)) == 2
    if cycle:  # any of its vertices can be turned to the lowest place
        put(alike, 0, below(k))
    return _place(rows, links, alike, places, np.int64(0), induced, left)


def copies(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The one-to-one maps of the pattern's vertices that take edges to edges."""
    out[0] = _embeddings(rows, n, argument, np.False_, left)


def induced_copies(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The one-to-one maps of the pattern's vertices that keep both edges and their absence."""
    out[0] = _embeddings(rows, n, argument, np.True_, left)
