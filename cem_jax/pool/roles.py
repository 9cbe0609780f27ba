"""A role is an order in which to place a pattern's vertices, beginning with the two ends of one edge.

It is a table [k, k]. Below the diagonal, [j, i] is 1 if vertices i and j are joined. Twins come in a row, and
share their candidates: [i, i] is 1 if i + 1 is a twin of i. Above the diagonal, [i, j] is the number of j's
twins, itself included, that are left once i is placed; or 0 if j is not the first of them.
"""

import itertools

import numpy as np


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
    tables = (_table(adjacency, twin, arc) for arc in arcs.values())
    return list({table.tobytes(): table for table in tables}.values())


def _least_twins(adjacency: np.ndarray) -> list[int]:
    """Twins have the same neighbours, each other aside."""
    differences = (adjacency[:, None] != adjacency).sum(-1) - 2 * adjacency
    return (differences == 0).argmax(1).tolist()


def _table(adjacency: np.ndarray, twin: list[int], arc: tuple[int, int]) -> np.ndarray:
    waiting = [[v for v in range(len(twin)) if twin[v] == own and v not in arc] for own in set(twin)]
    waiting, classes = list(filter(None, waiting)), [[arc[0]], [arc[1]]]

    def urgency(twins: list[int]) -> tuple:
        """Independent twins multiply the ways, so the largest class of them is best left to the end."""
        joined = adjacency[twins[0], [*itertools.chain(*classes)]].tolist()
        leaves = 0 if adjacency[twins[0], twins[-1]] else len(twins)
        return -leaves * (leaves > 1), sum(joined), adjacency[twins[0]].sum(), joined[::-1]

    while waiting:
        classes.append(max(waiting, key=urgency))
        waiting.remove(classes[-1])
    placed = [*itertools.chain(*classes)]
    table, start = np.tril(adjacency[np.ix_(placed, placed)]).astype(np.int64), 0
    for twins in classes:
        table[:start, start] = len(twins)
        for i in range(len(twins) - 1):
            table[start + i, start + i : start + i + 2] = 1, len(twins) - 1 - i
        start += len(twins)
    return table
