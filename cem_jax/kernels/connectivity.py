"""Components, and the vertices or edges that it takes to make more of them.

Both connectivities grow a set that no smaller cut divides. A vertex joins it by enough disjoint paths, which
are short, and mostly single edges.
"""

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.graphs import Array, charge, fewest_neighbours, most_neighbours, reachable
from cem_jax.kernels.scratch import new_ints, new_sets
from cem_jax.kernels.sets import Set, below, empty, first, get, put, single

_VERTEX_NS = 5  # for each vertex of each pass


def components(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The number of connected components."""
    rest = below(n)
    while rest:
        rest -= reachable(rows, single(first(rest)), rest)
        out[0] += 1
    charge(left, _VERTEX_NS * n)


@inner
def _fan(rows: Array, source: int, targets: Set, among: Set, cap: int) -> int:
    """The most paths from the source to the targets that share only the source, up to `cap`."""
    # before[w] precedes w on its path. A vertex on no path precedes itself, so this is bipartite matching.
    before, via, finder = new_ints(len(rows)), new_ints(len(rows)), new_ints(len(rows))
    for w in among:
        before[w] = w
    for paths in range(cap):
        unseen, level, found = among - single(source), single(source), empty()
        while level and not found:
            onward = empty()
            for u in level:
                near = (get(rows, u) | single(u)) & unseen
                found = near & targets
                if found:
                    finder[first(found)] = u
                    break
                unseen -= near
                for w in near:
                    if before[w] != source:
                        finder[w], via[before[w]] = u, w
                        onward |= single(before[w])
            level = onward
        if not found:
            return paths
        w = first(found)
        targets -= single(w)
        while finder[w] != source:
            before[w], w = finder[w], via[finder[w]]
        before[w] = source
    return cap


def vertex_connectivity(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The fewest vertices whose removal disconnects the graph; n - 1 for a complete graph."""
    among, removed, passes = below(n), 0, 1
    best = len(get(rows, fewest_neighbours(rows, among, among))) if n else 0
    if best == 1:
        best = int(reachable(rows, below(1), among) == among)
        removed = best
    while removed < best:  # a smaller cut leaves out this root, or holds it and the roots before it
        root = most_neighbours(rows, among, among)
        joined = (get(rows, root) & among) | single(root)
        for v in among - joined:
            if len(get(rows, v) & joined) < best - removed:
                best = removed + _fan(rows, v, joined, among, best - removed)
                passes += best - removed
            joined |= single(v)
        among -= single(root)
        removed += 1
    out[0] = best
    charge(left, _VERTEX_NS * n * (passes + removed))


@inner
def _flow(rows: Array, source: int, targets: Set, cap: int) -> int:
    """The most paths from the source to the targets that share no edge, up to `cap`."""
    full, parent = new_sets(len(rows)), new_ints(len(rows))  # u sends all that it can to full[u]
    for paths in range(cap):
        seen = level = single(source)
        while level and not level & targets:
            onward = empty()
            for u in level:
                for w in get(rows, u) - get(full, u) - seen - onward:
                    parent[w] = u
                    onward |= single(w)
            seen, level = seen | onward, onward
        if not level:
            return paths
        w = first(level & targets)
        while w != source:
            u = parent[w]
            if u in get(full, w):
                put(full, w, get(full, w) - single(u))
            else:
                put(full, u, get(full, u) | single(w))
            w = u
    return cap


def edge_connectivity(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The fewest edges whose removal disconnects the graph.

    A cut below the least degree has a vertex of any dominating set on each side (Matula, 1987).
    """
    rest, joined, passes = below(n), empty(), 1
    best = len(get(rows, fewest_neighbours(rows, rest, rest))) if n else 0
    while rest and best:
        v = first(rest)
        if joined:
            best = _flow(rows, v, joined, best)
            passes += best
        joined |= single(v)
        rest -= get(rows, v) | single(v)
    out[0] = best
    charge(left, _VERTEX_NS * n * passes)
