"""Finds a clique, or a clique less an edge, in a large graph. Its symmetry splits the work into cases."""

import contextlib
import math
from collections.abc import Iterable, Iterator

import numpy as np

from cem_jax.checks import mending, symmetries, waiting
from cem_jax.checks.bitsets import bit_rows
from cem_jax.notation.records import Pattern

_EDGE_CASES = 4  # for each vertex; with more orbits of edges than this, the cases are those of the vertices
# Looking for a near symmetry takes about (n / _MENDING_ORDER)**3 of the kernel's pauses, so it waits as long.
_MENDING_ORDER = 80
_SMALL_ORBIT = 8  # vertices on average; with larger orbits, the graph's own symmetry is enough
_MOST_IMAGES = 20_000  # cliques of a symmetric model

Case = tuple[list[int], np.ndarray]  # a vertex or an edge that a clique must have, and the graph to look in


class _Unlike(Exception):
    """No symmetric graph was found that is like enough to this one."""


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
    n, generators = len(adjacency), symmetries.automorphisms(adjacency)
    asymmetric = len(np.unique(symmetries.vertex_orbits(n, generators))) * _SMALL_ORBIT >= n
    pauses, patience = 0, int((n / _MENDING_ORDER) ** 3)
    for batch in _in_cases(*_cases(adjacency, generators), size, name):
        if len(batch):
            yield batch
        elif (pauses := pauses + 1) == patience + 1 and asymmetric:
            with contextlib.suppress(_Unlike):
                yield from _by_likeness(adjacency, size, name)
                return


def _in_cases(total: int, cases: Iterable[Case], size: int, name: str) -> Iterator[np.ndarray]:
    """The cliques of each case. An empty batch is a pause."""
    from cem_jax.checks.clique_kernel import batches  # Numba is slow to import

    with waiting.cases(name, total) as done:
        for anchor, graph in cases:
            part, missing = np.flatnonzero(graph[anchor].all(axis=0)), size - len(anchor)
            for batch in batches(graph[part][:, part], missing) if len(part) >= missing else ():
                done(0)
                yield np.hstack([np.tile(anchor, (len(batch), 1)), part[batch]])
            done(1)


def _by_likeness(adjacency: np.ndarray, size: int, name: str) -> Iterator[np.ndarray]:
    """All cliques of a nearly symmetric graph. Each lies in a symmetric model of it, or uses an addition."""
    n, guess = len(adjacency), mending.mended(adjacency)
    if guess is None:
        raise _Unlike
    model = np.triu(guess, 1) | np.triu(guess, 1).T
    graph = np.pad(adjacency, (0, len(model) - n))
    modelled = model.any(axis=1)
    added_edges = np.triu(graph & ~model & np.outer(modelled, modelled))
    additions = np.argwhere(~modelled).tolist() + np.argwhere(added_edges).tolist()
    if len(additions) > n:
        raise _Unlike
    # The model may have cliques that the edits broke, but not in all their images.
    for batch in _all_cliques(model, size, name):
        edges = graph[batch[:, :, None], batch[:, None, :]].sum(axis=(1, 2)) // 2
        if len(whole := batch[edges == math.comb(size, 2)]):
            yield whole
    yield from filter(len, _in_cases(len(additions), ((anchor, graph) for anchor in additions), size, name))


def _all_cliques(model: np.ndarray, size: int, name: str) -> Iterator[np.ndarray]:
    """Every clique: those of the model's cases, and their images under its automorphisms."""
    generators = symmetries.automorphisms(model)
    seen: set[tuple[int, ...]] = set()
    for batch in _in_cases(*_cases(model, generators), size, name):
        while new := set(map(tuple, np.sort(batch).tolist())) - seen:
            seen |= new
            if len(seen) > _MOST_IMAGES:
                raise _Unlike
            yield (batch := np.array(sorted(new)))
            batch = np.vstack([batch, *(image[batch] for image in generators)])


def _cases(adjacency: np.ndarray, generators: list[np.ndarray]) -> tuple[int, Iterator[Case]]:
    """The number of cases, and the cases: one for each orbit of edges, or of vertices.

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

    def cases(left: np.ndarray) -> Iterator[Case]:
        graph = adjacency.copy()
        while len(left):
            index = np.count_nonzero(graph[left].all(axis=1), axis=1).argmin()
            anchor, left = left[index].tolist(), np.delete(left, index, axis=0)
            yield anchor, graph
            settled = orbits == orbits[tuple(anchor)]
            graph[settled] = False
            graph.T[settled] = False

    return len(anchors), cases(anchors)
