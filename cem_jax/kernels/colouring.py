"""The chromatic number: reductions, then bounds from cliques and greed, then DSATUR to close the gap."""

import numpy as np

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.graphs import (
    Array,
    common_neighbours,
    complement,
    core,
    fewest_neighbours,
    small_part,
)
from cem_jax.kernels.independence import largest_independent
from cem_jax.kernels.matchings import largest_matching
from cem_jax.kernels.scratch import new_ints, new_sets
from cem_jax.kernels.sets import Set, below, empty, get, put, single

_VERTEX_NS = 10  # for each vertex of each subproblem
_REDUCTION_NS = 40  # for each vertex of each pass


@inner
def _greedy_colours(rows: Array, free: Set) -> int:
    """Fills one colour after another, each time with the vertex that bars the fewest others from it."""
    colours = 0
    while free:
        colours += 1
        fitting = free
        while fitting:
            v = fewest_neighbours(rows, fitting, fitting)
            free -= single(v)
            fitting -= get(rows, v) | single(v)
    return colours


@inner
def _colourable(rows: Array, free: Set, barred: Array, lost: Array, left: Array) -> bool:
    """Whether the free vertices can be coloured. Colour c is closed to barred[c]; v has lost[v] colours."""
    left[0] -= _VERTEX_NS * (len(free) + len(barred))
    v = urgency = -1
    for u in free:
        degree = len(get(rows, u) & free)
        if lost[u] + degree < len(barred):  # it can wait until last
            free -= single(u)
        elif (lost[u] << 8) + degree > urgency:
            v, urgency = u, (lost[u] << 8) + degree
    if not free:
        return True
    free -= single(v)
    for colour in range(len(barred)):
        before = get(barred, colour)
        if v not in before and left[0] >= 0:
            losers = (get(rows, v) & free) - before
            put(barred, colour, before | get(rows, v))
            for u in losers:
                lost[u] += 1
            if _colourable(rows, free, barred, lost, left):
                return True
            put(barred, colour, before)
            for u in losers:
                lost[u] -= 1
            if not before or not losers:  # unused colours are alike, and no colour beats a harmless one
                break
    return False


@inner
def _fits(rows: Array, free: Set, colours: int, left: Array) -> bool:
    """Whether so many colours are enough."""
    return _colourable(rows, core(rows, free, colours), new_sets(colours), new_ints(len(rows)), left)


@inner
def _fewest_colours(rows: Array, others: Array, free: Set, left: Array) -> int:
    """The chromatic number of the graph on `free`. `others` are the rows of the complement."""
    before = empty()
    while before != free:
        before = free
        left[0] -= _REDUCTION_NS * len(free)
        for v in before:  # v can take the colour of a vertex that sees all its neighbours
            if common_neighbours(rows, get(rows, v) & free, get(others, v) & free):
                free -= single(v)
    if len(free) <= 1:
        return len(free)
    part = small_part(others, free)
    if part:  # a join, whose sides share no colour
        return _fewest_colours(rows, others, part, left) + _fewest_colours(rows, others, free - part, left)
    best = _greedy_colours(rows, free)
    least = largest_independent(others, free, np.int64(0), left)
    if least < best:
        largest_class = largest_independent(rows, free, np.int64(0), left)
        if largest_class == 2 and left[0] >= 0:
            return len(free) - largest_matching(others, free)
        while least < best and (best - 1) * largest_class >= len(free) and _fits(rows, free, best - 1, left):
            best -= 1
    return best


def chromatic_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The fewest colours for the vertices such that neighbours differ."""
    out[0] = _fewest_colours(rows, complement(rows, n, new_sets(n)), below(n), left)
