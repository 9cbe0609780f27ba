"""How far a graph is from a hereditary class. Each kernel gives 0 for the members."""

from cem_jax.kernels.graphs import Array, charge, most_neighbours
from cem_jax.kernels.scratch import new_ints
from cem_jax.kernels.sets import below, empty, first, get, single

_STEP_NS = 7


def is_bipartite(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """Whether there is no odd cycle. The defect is the edges within the levels of a breadth-first search."""
    unseen, level, ends = below(n), empty(), 0
    while unseen:
        level = level if level else single(first(unseen))
        unseen -= level
        onward = empty()
        for v in level:
            ends += len(get(rows, v) & level)
            onward |= get(rows, v)
        level = onward & unseen
    out[0] = ends // 2
    charge(left, _STEP_NS * n)


def is_claw_free(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """Whether no vertex has three independent neighbours. The defect is the number of induced claws."""
    claws, steps = 0, n
    for centre in range(n):
        later = get(rows, centre)
        for u in get(rows, centre):
            later -= single(u)
            apart = later - get(rows, u)
            steps += 1 + len(apart)
            for v in apart:
                apart -= single(v)
                claws += len(apart - get(rows, v))
    out[0] = claws
    charge(left, _STEP_NS * steps)


def is_chordal(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """Whether every cycle beyond a triangle has a chord.

    Then, in a maximum cardinality search, the latest visited neighbour of a vertex sees its other visited
    neighbours (Tarjan and Yannakakis, 1984). The defect is how many it misses.
    """
    visited, latest, missed = empty(), new_ints(n), 0
    for _ in range(n):
        v = most_neighbours(rows, below(n) - visited, visited)
        missed += len((get(rows, v) & visited) - get(rows, latest[v]) - single(latest[v]))
        visited |= single(v)
        for u in get(rows, v) - visited:
            latest[u] = v
    out[0] = missed
    charge(left, _STEP_NS * n * (n // 2 + 4))


def is_cograph(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """Whether no four vertices induce a path. The defect is the number of such paths."""
    paths, steps = 0, n
    for u in range(n):
        for v in get(rows, u) & below(u):  # the middle edge
            starts = get(rows, u) - get(rows, v) - single(v)
            ends = get(rows, v) - get(rows, u) - single(u)
            steps += 2
            if ends:
                steps += len(starts)
                for start in starts:
                    paths += len(ends - get(rows, start))
    out[0] = paths
    charge(left, _STEP_NS * steps)
