"""Covers by disjoint paths, and Hamiltonian paths and cycles, by extending one path at a time."""

import numpy as np

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.graphs import Array, core, fewest_neighbours, reachable, small_part, twins
from cem_jax.kernels.scratch import new_ints, new_sets
from cem_jax.kernels.sets import Set, below, empty, first, get, put, single

_VERTEX_NS = 12  # for each vertex of each subproblem
_BOUND_NS = 50  # for each vertex of a bound by `_loose_ends`


@inner
def trim(rows: Array, free: Set) -> tuple[Set, int]:
    """Takes pendant paths off. Returns the rest, and by how much its path cover number is less.

    The zero forcing number is less by the same (Row, 2012). Nothing is left of a forest.
    """
    paths, before = 0, empty()
    while before != free:
        before = free
        for v in before:
            near = get(rows, v) & free
            if v not in free or len(near) > 1:
                continue
            if not near:
                paths += 1
                free -= single(v)
            elif len(get(rows, first(near)) & free) <= 2:
                free -= single(v)
            else:
                for u in (get(rows, first(near)) & free) - single(v):
                    if get(rows, u) & free == near:  # two leaves and their neighbour are one path
                        paths += 1
                        free -= near | single(u) | single(v)
                        break
    return free, paths


@inner
def _pick(rows: Array, v: int, pickers: Array, room: Array, unseen: Array) -> bool:
    """Lets v pick one more neighbour, if need be by making others pick anew. unseen[0] may be tried."""
    options = get(rows, v) & get(unseen, 0)
    for u in options:
        if room[u] and v not in get(pickers, u):
            room[u] -= 1
            put(pickers, u, get(pickers, u) | single(v))
            return True
    for u in options:
        if u in get(unseen, 0) and v not in get(pickers, u):
            put(unseen, 0, get(unseen, 0) - single(u))
            for rival in get(pickers, u):
                if _pick(rows, rival, pickers, room, unseen):
                    put(pickers, u, get(pickers, u) ^ single(rival) ^ single(v))
                    return True
    return False


@inner
def _loose_ends(rows: Array, free: Set, tip: Set, left: Array) -> int:
    """A lower bound on the ends in a cover by paths, the tip's aside, where the tip must be an end.

    Each vertex picks two neighbours, and is picked twice at most. A flow finds how many picks must fail.
    It also finds the overbooked vertices, each of which can link only two of the components between them.
    """
    left[0] -= _BOUND_NS * len(free)
    pickers, room, unseen, failed = new_sets(len(rows)), new_ints(len(rows)), new_sets(1), 0
    for v in free | tip:
        room[v] = 1 if v in tip else 2
    hopeful = free | tip
    for v in free | tip:
        for _ in range(1 if v in tip else 2):
            put(unseen, 0, hopeful)
            if not _pick(rows, v, pickers, room, unseen):
                failed, hopeful = failed + 1, get(unseen, 0)
    ends = -2 * len(free - hopeful) - len(tip)
    while hopeful and failed:
        hopeful -= reachable(rows, single(first(hopeful)), hopeful)
        ends += 2
    return ends if ends > failed else failed


@inner
def _new_paths(rows: Array, free: Set, tip: Set, home: Set, cap: int, left: Array) -> int:
    """The fewest paths that cover `free`, or else `cap`. One that goes on from the tip, if any, is free.

    With a `home`, the cap is 1 and that path must end there.
    """
    left[0] -= _VERTEX_NS * (len(free) + 4)
    options, taken = get(rows, first(tip)) & free if tip else empty(), 0
    if home and not (options and free & home):
        return 0 if tip & home and not free else cap
    if not options:
        tip = empty()
        free, taken = trim(rows, free)
    if not free or taken + (not tip) >= cap:
        return taken if not free and taken < cap else cap
    part = small_part(rows, free)
    if part and home:
        return cap
    if part:
        for side in range(2 if tip else 1):  # the tip leads into one side only
            into, beyond = (empty(), tip) if side else (tip, empty())
            paths = taken + _new_paths(rows, part, into, home, cap - taken, left)
            cap = paths + _new_paths(rows, free - part, beyond, home, cap - paths, left)
            if left[0] < 0:
                break
        return cap
    leaves = empty()
    for v in free:
        if len(get(rows, v) & (free | tip)) < 2:
            leaves |= single(v)
    if not tip:
        taken += 1
        options = single(first(leaves)) if leaves else free
    least = taken + (len(leaves) - (not tip)) // 2 if leaves else taken
    if home and leaves - home:
        return cap
    bounded = False
    while options and least < cap:
        v = fewest_neighbours(rows, options, free)
        cap = taken + _new_paths(rows, free - single(v), single(v), home, cap - taken, left)
        if left[0] < 0 or cap <= least:
            break
        options -= twins(rows, v, options & home if v in home else options - home, free)
        if options and not bounded:  # only now, as the first try mostly succeeds
            bounded = True
            ends = _loose_ends(rows, free, tip, left)
            least = taken + (ends - (not tip)) // 2
    return cap


def path_cover_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The fewest disjoint paths that cover the vertices."""
    out[0] = _new_paths(rows, below(n), empty(), empty(), n, left)


def is_traceable(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """Whether one path visits every vertex. The defect is the further paths that a cover needs."""
    out[0] = _new_paths(rows, below(n), empty(), empty(), n, left) - 1 if n else 1


def is_hamiltonian(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """Whether one cycle visits every vertex. The defect is the fewest edges to add: the path cover number."""
    free = below(n)
    if n >= 3 and core(rows, free, np.int64(2)) == free and not _loose_ends(rows, free, empty(), left):
        v = fewest_neighbours(rows, free, free)
        if not _new_paths(rows, free - single(v), single(v), get(rows, v), np.int64(1), left):
            return
    out[0] = _new_paths(rows, free, empty(), empty(), n, left) if n else 1
