"""The largest induced bipartite graphs, forests, trees and paths."""

import numpy as np

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.graphs import (
    Array,
    core,
    fewest_neighbours,
    greedy_clique,
    most_neighbours,
    neighbours,
    reachable,
    small_part,
    twins,
)
from cem_jax.kernels.scratch import new_sets
from cem_jax.kernels.sets import Set, below, empty, first, get, put, single

_VERTEX_NS = 30  # for each vertex of each subproblem
_PATH_NS = 6
_SPARSE_DEGREE = 3


@inner
def _lost_to_cliques(rows: Array, free: Set) -> int:
    """A lower bound on the vertices to delete: only two of a clique can stay."""
    lost = 0
    while free:
        clique = greedy_clique(rows, free)
        lost += len(clique) - 2 if len(clique) > 2 else 0
        free -= clique if len(clique) > 2 else single(first(free))
    return lost


@inner
def _lost_to_cycles(rows: Array, free: Set, among: Set, border: Set) -> int:
    """A lower bound on the free vertices to delete for a forest, if a further vertex is joined to `border`.

    Deleting a vertex lowers the number of independent cycles by less than its degree.
    """
    ends, most = len(border), 2
    for v in among:
        degree = len(get(rows, v) & among) + (v in border)
        ends += degree
        if v in free and degree > most:
            most = degree
    cycles = ends // 2 - len(among) + (not border)
    return (cycles + most - 2) // (most - 1)


@inner
def _odd_cycle(rows: Array, among: Set) -> Set:
    """The vertices of a short closed walk of odd length; empty if the graph is bipartite."""
    levels, unseen = new_sets(len(among) + 1), among
    while unseen:
        level, depth = single(first(unseen)), 0
        while level:
            put(levels, depth, level)
            unseen -= level
            onward = neighbours(rows, level)
            if onward & level:
                u = first(onward & level)
                v, cycle = first(get(rows, u) & level), empty()
                while u != v:
                    cycle |= single(u) | single(v)
                    depth -= 1
                    above = get(levels, depth)
                    if get(rows, u) & get(rows, v) & above:
                        above &= get(rows, u) & get(rows, v)
                    u, v = first(get(rows, u) & above), first(get(rows, v) & above)
                return cycle | single(u)
            level, depth = onward & unseen, depth + 1
    return empty()


@inner
def _spoilers(rows: Array, kept: Set, v: int, forest: bool) -> Set:
    """The vertices that would close a cycle, or an odd one, with the component of v in `kept`."""
    level, once, twice, this_side, that_side = single(v), empty(), empty(), empty(), empty()
    while level:
        kept -= level
        for u in level:
            twice |= once & get(rows, u)
            once |= get(rows, u)
            this_side |= get(rows, u)
        level, this_side, that_side = once & kept, that_side, this_side
    return twice if forest else this_side & that_side


@inner
def _fewest_deleted(rows: Array, free: Set, kept: Set, forest: bool, cap: int, left: Array) -> int:
    """The fewest free vertices to delete to leave a forest, or a bipartite graph; or else `cap`."""
    lost = 0
    while lost < cap:
        left[0] -= _VERTEX_NS * (len(free | kept) + 1)
        among = core(rows, free | kept, np.int64(2))
        free, kept = free & among, kept & among
        choices = free if forest else _odd_cycle(rows, among) & free
        if not choices:
            return lost
        part = small_part(rows, among)
        if part:
            lost += _fewest_deleted(rows, free & part, kept & part, forest, cap - lost, left)
            free, kept = free - part, kept - part
            continue
        if lost + _lost_to_cliques(rows, free) >= cap:
            break
        if forest:
            least = _lost_to_cycles(rows, free, among, empty())
        else:  # odd cycles that share no free vertex
            least, cycle, rest = 0, choices, among
            while cycle and lost + least < cap:
                least, rest = least + 1, rest - cycle
                cycle = _odd_cycle(rows, rest) & free
                left[0] -= _PATH_NS * len(rest)
                if cycle and len(cycle) < len(choices):
                    choices = cycle
        if lost + least >= cap:
            break
        v = most_neighbours(rows, choices, among)
        if forest and len(get(rows, v) & among) <= _SPARSE_DEGREE:  # nearby choices meet dead ends early
            u = fewest_neighbours(rows, among & neighbours(rows, free), among)
            v = most_neighbours(rows, get(rows, u) & free, among)
        gone = twins(rows, v, free, among)  # of twins, those that stay may as well come first
        cap = (
            lost + len(gone) + _fewest_deleted(rows, free - gone, kept, forest, cap - lost - len(gone), left)
        )
        if left[0] < 0:
            break
        kept |= single(v)
        gone = (_spoilers(rows, kept, v, forest) & free) - single(v)
        free -= gone | single(v)
        lost += len(gone)
    return cap


@inner
def _largest_kept(rows: Array, n: int, forest: bool, left: Array) -> int:
    """Starts from a greedy solution, which keeps the vertices of least degree."""
    free, kept = below(n), empty()
    while free:
        v = fewest_neighbours(rows, free, free | kept)
        kept |= single(v)
        free -= _spoilers(rows, kept, v, forest) | single(v)
    left[0] -= _PATH_NS * n * len(kept)
    return n - _fewest_deleted(rows, below(n), empty(), forest, n - len(kept), left)


def induced_bipartite_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The most vertices that induce a graph with no odd cycle."""
    out[0] = _largest_kept(rows, n, np.False_, left)


def induced_forest_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The most vertices that induce a graph with no cycle."""
    out[0] = _largest_kept(rows, n, np.True_, left)


@inner
def _tree_growth(rows: Array, free: Set, border: Set, floor: int, left: Array) -> int:
    """The most free vertices that can join a tree, or else `floor`. Those of `border` have an edge to it."""
    taken = 0
    while True:
        left[0] -= _VERTEX_NS * (len(free) + 1)
        free = reachable(rows, border, free)
        if not free:
            return taken if taken > floor else floor
        spare = taken + len(free) - floor
        if _lost_to_cliques(rows, free) >= spare or _lost_to_cycles(rows, free, free, border) >= spare:
            return floor
        part = small_part(rows, free)
        if part:
            taken += _tree_growth(rows, part, border & part, floor - taken - len(free - part), left)
            free, border = free - part, border - part
            continue
        v = fewest_neighbours(rows, border, border)
        near = get(rows, v) & free
        rest = free - (near & border) - single(v)
        floor = taken + 1 + _tree_growth(rows, rest, (border | near) & rest, floor - taken - 1, left)
        if left[0] < 0:
            return floor
        gone = twins(rows, v, border, free)
        free, border = free - gone, border - gone


def induced_tree_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The most vertices that induce a tree. It is grown from each root in turn, without the earlier roots."""
    free, best = below(n), np.int64(0)
    while len(free) > best and (left[0] >= 0 or not best):
        v = most_neighbours(rows, free, free)
        best = _tree_growth(rows, free, single(v), best, left)
        free -= twins(rows, v, free, free)
    out[0] = best


@inner
def _path_growth(rows: Array, free: Set, options: Set, floor: int, left: Array) -> int:
    """The most vertices in an induced path from one of the options on into `free`, or else `floor`."""
    if floor < 0:
        floor = 0
    while options:
        v = first(options)
        near, rest = get(rows, v) & free, free - get(rows, v) - single(v)
        left[0] -= _PATH_NS * (len(rest) + len(options) + 2)
        rest = reachable(rows, near, rest) - near
        if 1 + (len(near) > 0) + len(rest) > floor:
            floor = 1 + _path_growth(rows, rest, near, floor - 1, left)
        if left[0] < 0:
            break
        options -= twins(rows, v, options, free)
    return floor


def induced_path_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The most vertices that induce a path."""
    out[0] = _path_growth(rows, below(n), below(n), np.int64(0), left)
