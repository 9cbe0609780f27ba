"""Steps that many kernels share. `among` is the set of vertices to which a step confines the graph.

Numba compiles a function anew for each literal argument, so constants are passed as NumPy's scalars.
"""

import numpy as np

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.sets import Set, below, empty, first, get, put, single

Array = np.ndarray
NO_VERTEX = 256  # what `first` gives for the empty set


@inner
def charge(left: Array, work: int) -> None:
    """Takes work off the budget of a kernel that always finishes, and so must not seem to have run out."""
    left[0] = left[0] - work if left[0] > work else 0


@inner
def neighbours(rows: Array, members: Set) -> Set:
    """The vertices with a neighbour among the members."""
    reached = empty()
    for v in members:
        reached |= get(rows, v)
    return reached


@inner
def common_neighbours(rows: Array, members: Set, among: Set) -> Set:
    """The vertices that are joined to every member."""
    for v in members:
        among &= get(rows, v)
        if not among:
            break
    return among


@inner
def reachable(rows: Array, sources: Set, among: Set) -> Set:
    """The sources, and all that paths from them reach."""
    level, unseen = sources, among - sources
    while level and unseen:
        level = neighbours(rows, level) & unseen
        unseen -= level
    return sources | (among - unseen)


@inner
def small_part(rows: Array, among: Set) -> Set:
    """Whole components with at most half of the vertices; empty if the graph is connected."""
    part = reachable(rows, single(first(among)), among)
    return part if 2 * len(part) <= len(among) else among - part


@inner
def twins(rows: Array, v: int, candidates: Set, among: Set) -> Set:
    """The candidates whose neighbours are those of v, the two themselves aside. v is its own twin."""
    found = empty()
    for u in candidates:
        if not ((get(rows, u) ^ get(rows, v)) & among) - single(u) - single(v):
            found |= single(u)
    return found


@inner
def fewest_neighbours(rows: Array, candidates: Set, among: Set) -> int:
    """The first candidate of least degree."""
    chosen, least = NO_VERTEX, NO_VERTEX + 1
    for v in candidates:
        degree = len(get(rows, v) & among)
        if degree < least:
            chosen, least = v, degree
    return chosen


@inner
def most_neighbours(rows: Array, candidates: Set, among: Set) -> int:
    """The first candidate of largest degree."""
    chosen, most = NO_VERTEX, -1
    for v in candidates:
        degree = len(get(rows, v) & among)
        if degree > most:
            chosen, most = v, degree
    return chosen


@inner
def greedy_clique(rows: Array, among: Set) -> Set:
    """A maximal clique through the first vertex."""
    clique = empty()
    while among:
        v = first(among)
        clique |= single(v)
        among &= get(rows, v)
    return clique


@inner
def core(rows: Array, among: Set, degree: int) -> Set:
    """What is left once vertices with fewer neighbours than `degree` are removed, again and again."""
    waiting = among
    while waiting:
        v = first(waiting)
        waiting -= single(v)
        if len(get(rows, v) & among) < degree:
            among -= single(v)
            waiting |= get(rows, v) & among
    return among


@inner
def complement(rows: Array, n: int, others: Array) -> Array:
    """Writes the rows of the complement to `others`."""
    for v in range(n):
        put(others, v, below(n) - get(rows, v) - single(v))
    return others
