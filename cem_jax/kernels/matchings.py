"""The largest matching, and the smallest that cannot be extended."""

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.graphs import (
    Array,
    charge,
    common_neighbours,
    fewest_neighbours,
    greedy_clique,
    most_neighbours,
    small_part,
    twins,
)
from cem_jax.kernels.scratch import new_ints
from cem_jax.kernels.sets import Set, below, empty, first, get, single

_MATCHING_NS = 30  # for each vertex
_VERTEX_NS = 30  # for each vertex of each subproblem


@inner
def _augment(rows: Array, among: Set, root: int, mate: Array) -> bool:
    """Grows an alternating tree from an unmatched root, and flips a path to another if there is one."""
    parent, base = new_ints(len(mate)), new_ints(len(mate))
    for v in among:
        base[v] = v
    even, odd, waiting = single(root), empty(), single(root)
    while waiting:
        v = first(waiting)
        waiting -= single(v)
        for u in (get(rows, v) & among) - odd:
            if u not in even and u not in odd:
                parent[u] = v
                if mate[u] < 0:
                    while u >= 0:
                        v = parent[u]
                        mate[u], mate[v], u = v, u, mate[v]
                    return True
                odd |= single(u)
                even |= single(mate[u])
                waiting |= single(mate[u])
            elif u in even and base[u] != base[v]:  # an odd cycle: shrink it into the base of its stem
                stem, above = base[v], single(root)
                while stem != root:
                    above |= single(stem)
                    stem = base[parent[mate[stem]]]
                stem = base[u]
                while stem not in above:
                    stem = base[parent[mate[stem]]]
                blossom = empty()
                for side in range(2):
                    w, child = (u, v) if side else (v, u)
                    while base[w] != stem:
                        blossom |= single(base[w]) | single(base[mate[w]])
                        parent[w], child = child, mate[w]
                        w = parent[child]
                for w in even | odd:
                    if base[w] in blossom:
                        base[w] = stem
                waiting |= blossom & odd
                even |= blossom
                odd -= blossom
    return False


@inner
def largest_matching(rows: Array, among: Set) -> int:
    """Edmonds' blossom algorithm, from a greedy start."""
    mate, unmatched, size = new_ints(len(rows)), empty(), 0
    for v in among:
        if get(rows, v) & unmatched:
            u = first(get(rows, v) & unmatched)
            mate[u], mate[v] = v, u
            unmatched -= single(u)
            size += 1
        else:
            mate[v] = -1
            unmatched |= single(v)
    hopeful = len(unmatched)
    for v in unmatched:
        if mate[v] < 0 and hopeful > 1:
            found = _augment(rows, among, v, mate)
            size += found
            hopeful -= 1 + found
    return size


def matching_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The most edges of which no two share a vertex."""
    out[0] = largest_matching(rows, below(n))
    charge(left, _MATCHING_NS * n)


@inner
def _edges_needed(rows: Array, free: Set, due: Set) -> int:
    """A lower bound for `_fewest_edges`, from the vertices to touch and from the edges to meet."""
    touched, rest = len(due), free
    while rest:
        rest -= greedy_clique(rows, rest)
        touched -= 1
    by_vertices = (touched + len(free) + 1) // 2
    ends, most = 0, 1
    for v in free:
        degree = len(get(rows, v) & free)
        ends += degree
        degree += bool(get(rows, v) & due)
        if degree > most:
            most = degree
    # An edge meets 2 * most - 1 free edges at best, and `most` fewer if it serves a due vertex.
    work, capacity = ends // 2 + most * len(due), 2 * most - 1
    if work > by_vertices * capacity:
        work -= largest_matching(rows, due)  # an edge that serves two saves one more
    by_edges = (work + capacity - 1) // capacity
    return by_edges if by_edges > by_vertices else by_vertices


@inner
def _fewest_edges(rows: Array, free: Set, due: Set, cap: int, left: Array) -> int:
    """The fewest edges that touch every due vertex and an end of each edge within `free`, or else `cap`."""
    taken = 0
    while True:
        left[0] -= _VERTEX_NS * (len(free | due) + 1)
        before = empty()
        while before != free | due:
            before = free | due
            for v in before:
                near = get(rows, v) & (free | due)
                if v in due and len(near) <= 1:
                    taken += 1
                    free -= near
                    due -= near | single(v)
                elif v in free and (len(near) == 1 or not near & free):
                    due |= near
                    free -= near | single(v)
        if taken + _edges_needed(rows, free, due) >= cap:
            return cap
        if not free:
            taken += len(due) - largest_matching(rows, due)
            return taken if taken < cap else cap
        part = small_part(rows, free | due)
        if part:
            room = cap - taken - _edges_needed(rows, free - part, due - part)
            taken += _fewest_edges(rows, free & part, due & part, room, left)
            free, due = free - part, due - part
            continue
        # Either v is touched, or all its neighbours are. Only minimal vertex covers need to be tried.
        # Staying beside a vertex of least degree keeps the choices together, where the bound feels them.
        v = most_neighbours(rows, get(rows, fewest_neighbours(rows, free, free)) & free, free)
        near = get(rows, v) & free
        alike = common_neighbours(rows, near, free) | twins(rows, v, near, free | due)
        cap = taken + _fewest_edges(rows, free - alike, due | alike, cap - taken, left)
        if left[0] < 0:
            return cap
        free, due = free - near - single(v), due | near


def minimum_maximal_matching_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The fewest edges in a matching that cannot be extended, or equally the fewest that meet every edge."""
    out[0] = _fewest_edges(rows, below(n), empty(), n + 1, left)
