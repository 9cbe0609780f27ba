"""A role is an order in which to place a pattern's vertices, beginning with the two ends of one edge.

It is a table [k, k]. Below the diagonal, [j, i] is 1 if vertices i and j are joined. Twins come in a row, and
share their candidates: [i, i] is 1 if i + 1 is a twin of i. Above the diagonal, [i, j] is the number of j's
twins, itself included, that are left once i is placed; or 0 if j is not the first of them.
"""

import itertools

import numpy as np

from cem_jax import clock


def missing_edges(adjacency: np.ndarray) -> int:
    return int((~adjacency).sum() - len(adjacency)) // 2


def clique_role(adjacency: np.ndarray) -> np.ndarray:
    """The one role of a clique, or of a clique less the edge between its last two vertices."""
    table = np.tri(len(adjacency), k=-1, dtype=np.int64)
    table[-1, -2] -= missing_edges(adjacency)
    return table


def roles(adjacency: np.ndarray) -> list[np.ndarray]:
    """Every edge of the pattern, in either direction, is like the first of one of these."""
    twin = _least_twins(adjacency)
    arcs = {(twin[u], twin[v]): (int(u), int(v)) for u, v in np.argwhere(adjacency)}
    tables = (_table(adjacency, _in_order(adjacency, twin, arc)) for arc in arcs.values())
    return list({table.tobytes(): table for table in tables}.values())


def _least_twins(adjacency: np.ndarray) -> list[int]:
    """Twins have the same neighbours, each other aside."""
    differences = (adjacency[:, None] != adjacency).sum(-1) - 2 * adjacency
    return (differences == 0).argmax(1).tolist()


def _in_order(adjacency: np.ndarray, twin: list[int], arc: tuple[int, int]) -> list[list[int]]:
    """The classes of twins. Each has the most edges to those before it, and among equals to the latest.

    Independent twins multiply the ways, so they go last, and the largest class of them last of all.
    """
    waiting: dict[int, list[int]] = {}
    for vertex in sorted(set(range(len(twin))) - set(arc)):
        waiting.setdefault(twin[vertex], []).append(vertex)
    degrees, joined, recent = adjacency.sum(1), np.zeros(len(twin)), np.zeros(len(twin))
    leaves = np.zeros(len(twin))
    for twins in waiting.values():
        leaves[twins] = len(twins) * (len(twins) > 1 and not adjacency[twins[0], twins[1]])
    classes, firsts = [[arc[0]], [arc[1]]], [twins[0] for twins in waiting.values()]
    latest = list(arc)
    while firsts:
        for vertex in latest:
            joined, recent = joined + adjacency[vertex], recent / 2 + adjacency[vertex]
        keys = (-recent[firsts], -degrees[firsts], -joined[firsts], leaves[firsts])
        classes.append(latest := waiting[twin[firsts.pop(np.lexsort(keys)[0])]])
    return classes


def _table(adjacency: np.ndarray, classes: list[list[int]]) -> np.ndarray:
    clock.poll()
    placed = [*itertools.chain(*classes)]
    table, start = np.tril(adjacency[np.ix_(placed, placed)]).astype(np.int64), 0
    for twins in classes:
        table[:start, start] = len(twins)
        for i in range(len(twins) - 1):
            table[start + i, start + i : start + i + 2] = 1, len(twins) - 1 - i
        start += len(twins)
    return table
