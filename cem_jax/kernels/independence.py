"""Largest independent sets and cliques, by branch and reduce."""

import numpy as np

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.graphs import (
    Array,
    common_neighbours,
    complement,
    fewest_neighbours,
    greedy_clique,
    most_neighbours,
    neighbours,
    small_part,
)
from cem_jax.kernels.scratch import new_sets
from cem_jax.kernels.sets import Set, below, first, get, put, single

_VERTEX_NS = 20  # for each vertex of each subproblem
_SPARSE_DEGREE = 6  # up to here, breaking the graph up pays more than tightening the bound


@inner
def greedy_independent(rows: Array, free: Set) -> int:
    """The size of an independent set that always takes a vertex of least degree."""
    size = 0
    while free:
        v = fewest_neighbours(rows, free, free)
        free -= get(rows, v) | single(v)
        size += 1
    return size


@inner
def largest_independent(rows: Array, free: Set, floor: int, left: Array) -> int:
    """The size of an independent set within `free`: the largest, if that is above `floor`."""
    taken = best = 0
    given, rows = rows, new_sets(len(rows))  # folding changes the graph
    for v in free:
        put(rows, v, get(given, v))
    while True:
        left[0] -= _VERTEX_NS * (len(free) + 1)
        waiting = free
        while waiting:
            v = first(waiting)
            waiting -= single(v)
            near = get(rows, v) & free
            if len(near) <= 2:
                taken += 1
                beyond = neighbours(rows, near)
                free -= near | single(v)
                if len(near) == 2 and not beyond & near:  # fold: v now stands for taking both neighbours
                    put(rows, v, beyond & free)
                    for u in beyond & free:
                        put(rows, u, get(rows, u) | single(v))
                    free |= single(v)
                waiting = (waiting | beyond) & free
        if best <= taken and (floor <= taken or not free):
            best = taken + greedy_independent(rows, free)
        if best > floor:
            floor = best
        # A clique holds one member at most, so a better set needs a vertex outside these cliques.
        outside = free
        for _ in range(floor - taken):
            outside -= greedy_clique(rows, outside)
        if not outside or left[0] < 0:
            return best
        part = small_part(rows, free)
        if part:
            taken += largest_independent(rows, part, floor - taken - len(free - part), left)
            free -= part
            continue
        v = most_neighbours(rows, free, free)
        if len(get(rows, v) & free) > _SPARSE_DEGREE:
            v = most_neighbours(rows, outside, free)
        near, far = get(rows, v) & free, free - get(rows, v) - single(v)
        if not far & get(rows, fewest_neighbours(rows, near, far)):  # that neighbour is as good as v
            free -= single(v)
            continue
        size = taken + 1 + largest_independent(rows, far, floor - taken - 1, left)
        if size > best:
            best = size
        # v could join any set that holds a vertex which sees all of its neighbours.
        free -= common_neighbours(rows, near, far) | single(v)


def independence_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The most vertices of which no two are adjacent."""
    out[0] = largest_independent(rows, below(n), np.int64(0), left)


def clique_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The most vertices of which every two are adjacent: a vertex, and a clique of its later neighbours."""
    others, later, best = complement(rows, n, new_sets(n)), below(n), 0
    for v in range(n):
        later -= single(v)
        near = get(rows, v) & later
        if len(near) >= best:
            size = 1 + largest_independent(others, near, best - 1, left)
            if size > best:
                best = size
    out[0] = best


def local_independence(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """At each vertex, the independence number of the graph on its neighbours."""
    for v in range(n):
        out[v] = largest_independent(rows, get(rows, v), np.int64(0), left)
