"""Finds a clique, or a clique less an edge, in a large graph. Its symmetry splits the work into cases."""

from collections.abc import Iterator

import numpy as np

from cem_jax.checks import symmetries, waiting
from cem_jax.checks.bitsets import bit_rows
from cem_jax.notation.records import Pattern

_EDGE_CASES = 4  # for each vertex; with more orbits of edges than this, the cases are those of the vertices


def suits(pattern: Pattern) -> bool:
    return pattern.order >= 4 and len(_missing(pattern)) <= 1


def find_copy(adjacency: np.ndarray, pattern: Pattern) -> tuple[int, ...] | None:
    """The images of the pattern's vertices in some copy, or None if the graph has no copy."""
    if missing := _missing(pattern):
        return _find_less_an_edge(adjacency, pattern, *missing[0])
    # No clique has two vertices with the same neighbours, and either would do.
    kept = np.array(list({row: vertex for vertex, row in enumerate(bit_rows(adjacency))}.values()))
    for batch in cliques(adjacency[np.ix_(kept, kept)], pattern.order, pattern.name):
        return tuple(sorted(kept[batch[0]].tolist()))
    return None


def _missing(pattern: Pattern) -> list[tuple[int, int]]:
    edges = set(pattern.edges)
    return [(u, v) for v in range(pattern.order) for u in range(v) if (u, v) not in edges]


def _find_less_an_edge(adjacency: np.ndarray, pattern: Pattern, u: int, v: int) -> tuple[int, ...] | None:
    """A copy is a clique on one vertex fewer, and a further vertex that is joined to all of it but one."""
    size = pattern.order - 1
    for batch in cliques(adjacency, size, pattern.name):
        joined = adjacency[batch].sum(axis=1)
        np.put_along_axis(joined, batch, 0, axis=1)
        for index, further in np.argwhere(joined >= size - 1).tolist():
            apart, *copy = sorted(batch[index].tolist(), key=adjacency[further].item)
            copy.insert(u, apart)
            copy.insert(v, further)
            return tuple(copy)
    return None


def cliques(adjacency: np.ndarray, size: int, name: str) -> Iterator[np.ndarray]:
    """Batches [count, size] of cliques, such that an automorphism takes any clique to one of them."""
    from cem_jax.checks.clique_kernel import batches  # Numba is slow to import

    generators = symmetries.confirmed(adjacency, symmetries.automorphisms(adjacency))
    total, cases = _cases(adjacency, generators)
    with waiting.cases(name, total) as done:
        for anchor, graph in cases:
            part = np.flatnonzero(graph[anchor].all(axis=0))
            for batch in batches(graph[part][:, part], size - len(anchor)) if len(part) >= size - 2 else ():
                done(0)
                if len(batch):
                    yield np.hstack([np.tile(anchor, (len(batch), 1)), part[batch]])
            done(1)


def _cases(
    adjacency: np.ndarray, generators: list[np.ndarray]
) -> tuple[int, Iterator[tuple[list, np.ndarray]]]:
    """The number of cases, and for each an edge or a vertex that a clique must have, and a graph to look in.

    If a clique meets an orbit, some image of it has the orbit's chosen member. So after that one case, the
    whole orbit is deleted, which leaves the symmetry as it was. The case with the fewest candidates is next.
    """
    n = len(adjacency)
    orbits = symmetries.pair_orbits(n, generators)
    anchors = np.stack(np.divmod(np.unique(orbits[adjacency]), n), axis=1)
    by_edges = len(anchors) <= _EDGE_CASES * n
    if not by_edges:
        orbits = symmetries.vertex_orbits(n, generators)
        anchors = np.unique(orbits)[:, None]

    def cases(left: np.ndarray) -> Iterator[tuple[list, np.ndarray]]:
        graph = adjacency.copy()
        while len(left):
            index = np.count_nonzero(graph[left].all(axis=1), axis=1).argmin()
            anchor, left = left[index].tolist(), np.delete(left, index, axis=0)
            yield anchor, graph
            settled = orbits == orbits[tuple(anchor)]
            graph[settled] = False
            graph.T[settled] = False

    return len(anchors), cases(anchors)
