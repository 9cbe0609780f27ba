"""Components, and connectivity by Menger's theorem. networkx's flows would take most of a typical check."""

from itertools import combinations, pairwise

from cem_jax import clock
from cem_jax.checks import bitsets
from cem_jax.checks.bitsets import Rows, first, members
from cem_jax.checks.graph import Graph, exact


@exact
def components(graph: Graph) -> int:
    return len(bitsets.components(graph.rows, bitsets.everyone(graph.rows)))


@exact
def edge_connectivity(graph: Graph) -> int:
    least = min(graph.degrees.tolist(), default=0)
    for vertex in range(1, graph.n):
        least = _disjoint_paths(graph.rows, vertex - 1, vertex, least)
    return least


@exact
def vertex_connectivity(graph: Graph) -> int:
    """A smallest cut parts any given vertex from another or, if it holds it, two of its neighbours."""
    if not graph.n:
        return 0
    rows, n, pivot = graph.rows, graph.n, int(graph.degrees.argmin())
    least = rows[pivot].bit_count()
    # Each vertex becomes an entrance v and an exit n + v, with one arc between them.
    split = [1 << (n + vertex) for vertex in range(n)] + list(rows)
    pairs = [(pivot, other) for other in range(n)] + list(combinations(members(rows[pivot]), 2))
    for u, v in pairs:
        if u != v and not rows[u] >> v & 1 and (shared := rows[u] & rows[v]).bit_count() < least:
            # Each shared neighbour is a path already.
            arcs = [row & ~shared for row in split]
            least = shared.bit_count() + _disjoint_paths(arcs, n + u, v, least - shared.bit_count())
    return least


def _disjoint_paths(arcs: Rows, source: int, sink: int, enough: int) -> int:
    """The most paths that share no arc, or `enough` if that is fewer."""
    clock.poll()
    unused, undoable = list(arcs), [0] * len(arcs)
    for found in range(enough):
        path, seen = [source], 1 << source
        while path and path[-1] != sink:
            if onward := (unused[path[-1]] | undoable[path[-1]]) & ~seen:
                path.append(sink if onward >> sink & 1 else first(onward))
                seen |= 1 << path[-1]
            else:
                path.pop()
        if not path:
            return found
        for u, v in pairwise(path):
            if undoable[u] >> v & 1:
                undoable[u] ^= 1 << v
                unused[v] |= 1 << u
            else:
                unused[u] ^= 1 << v
                undoable[v] |= 1 << u
    return enough
