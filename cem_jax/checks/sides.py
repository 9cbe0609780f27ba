"""The two sides of a bipartite graph, where their sizes matter."""

import numpy as np


def has_sides(adjacency: np.ndarray, sides: tuple[int, int]) -> bool:
    side = nearest_side(adjacency, sides[0])
    return (side.sum(), (~side).sum()) == sides and separates(adjacency, side)


def nearest_side(adjacency: np.ndarray, size: int) -> np.ndarray:
    """A mask: one side of a bipartition, if there is any, with as nearly this size as the components allow.

    It is the first so many vertices, if they will do.
    """
    if separates(adjacency, first := np.arange(len(adjacency)) < size):
        return first
    halves, unseen = [], np.ones(len(adjacency), bool)
    totals = [1]  # before each component, as bits: the sizes that the earlier ones can make
    while unseen.any():
        levels = levels_from(adjacency, int(unseen.argmax()))
        unseen &= levels < 0
        halves.append([np.flatnonzero((levels >= 0) & (levels % 2 == parity)) for parity in (0, 1)])
        totals.append(totals[-1] << len(halves[-1][0]) | totals[-1] << len(halves[-1][1]))
    possible = (total for total in range(len(adjacency) + 1) if totals[-1] >> total & 1)
    left, side = min(possible, key=lambda total: abs(total - size)), np.zeros(len(adjacency), bool)
    for pair, before in zip(halves[::-1], totals[-2::-1]):
        half = next(half for half in pair if len(half) <= left and before >> left - len(half) & 1)
        side[half], left = True, left - len(half)
    return side


def sides_in_words(adjacency: np.ndarray, size: int) -> str:
    """The two sides as sets, the first with about this size.

    >>> sides_in_words(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), 2)
    '{0, 2} and {1}'
    """

    def in_words(vertices: np.ndarray) -> str:
        run = len(vertices) > 3 and vertices[-1] - vertices[0] == len(vertices) - 1
        return "{" + ", ".join(map(str, [vertices[0], "...", vertices[-1]] if run else vertices)) + "}"

    side = nearest_side(adjacency, size)
    return f"{in_words(np.flatnonzero(side))} and {in_words(np.flatnonzero(~side))}"


def separates(adjacency: np.ndarray, side: np.ndarray) -> bool:
    """Whether every edge leaves the side, or enters it."""
    return not adjacency[side[:, None] == side].any()


def levels_from(adjacency: np.ndarray, root: int) -> np.ndarray:
    """The distances from the root, and -1 where there is no path."""
    levels = np.full(len(adjacency), -1)
    frontier = np.arange(len(adjacency)) == root
    while frontier.any():
        levels[frontier] = levels.max() + 1
        frontier = adjacency[frontier].any(axis=0) & (levels < 0)
    return levels
