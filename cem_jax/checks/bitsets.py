"""Sets of vertices as Python integers, and a graph as its `rows`: the set of each vertex's neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

Rows = Sequence[int]


def twin_classes(rows: Rows) -> list[list[int]]:
    """Twins have the same neighbours, each other aside, so exchanging two is an automorphism."""
    apart, adjacent = defaultdict(list), defaultdict(list)
    for vertex, row in enumerate(rows):
        apart[row].append(vertex)
        adjacent[row | 1 << vertex].append(vertex)
    # No vertex has twins of both kinds.
    groups = (max(apart[row], adjacent[row | 1 << vertex], key=len) for vertex, row in enumerate(rows))
    return [group for vertex, group in enumerate(groups) if group[0] == vertex]


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def bit_rows(adjacency: np.ndarray) -> list[int]:
    edges = np.asarray(adjacency) != 0
    np.fill_diagonal(edges, False)  # so that `matrix == 0` is the graph of colour 0
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(edges, axis=1, bitorder="little")]


def rows_of_edges(n: int, edges: Iterable[tuple[int, int]]) -> list[int]:
    rows = [0] * n
    for u, v in edges:
        rows[u] |= 1 << v
        rows[v] |= 1 << u
    return rows


def twin_sets(rows: Rows) -> list[int]:
    """The twin class of each vertex."""
    twins = [0] * len(rows)
    for group in twin_classes(rows):
        bits = as_bits(group)
        for vertex in group:
            twins[vertex] = bits
    return twins


def as_bits(vertices: Iterable[int]) -> int:
    return sum(1 << vertex for vertex in vertices)


def everyone(rows: Rows) -> int:
    return (1 << len(rows)) - 1


def first(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def edge_list(rows: Rows) -> list[tuple[int, int]]:
    return [(u, v) for v, row in enumerate(rows) for u in members(row & ((1 << v) - 1))]


def neighbours(rows: Rows, vertices: int) -> int:
    """The vertices that have a neighbour among these."""
    union = 0
    for vertex in members(vertices):
        union |= rows[vertex]
    return union


def reach(rows: Rows, sources: int, within: int) -> int:
    """The sources, and all that paths from them reach without leaving `within`."""
    reached = frontier = sources
    while frontier := neighbours(rows, frontier) & within & ~reached:
        reached |= frontier
    return reached


def components(rows: Rows, within: int) -> list[int]:
    """The components of the graph that these vertices induce."""
    found = []
    while within:
        found.append(reach(rows, within & -within, within))
        within ^= found[-1]
    return found


def degrees_within(rows: Rows, within: int) -> list[int]:
    return [(rows[vertex] & within).bit_count() for vertex in members(within)]


def breadth_first(rows: Rows, root: int, within: int) -> list[int]:
    """The root's component among these vertices, nearest first."""
    order, left = [root], within & ~(1 << root)
    for vertex in order:
        order += members(rows[vertex] & left)
        left &= ~rows[vertex]
    return order
