"""A symmetric colouring or graph in sentences, as a paper would give it: enough to build it again."""

from collections.abc import Iterable

import numpy as np

from cem_jax.spaces.symmetry import Symmetry, in_cyclic_order

_MOST_ORBITS = 8  # of vertices. With more, the sentences would be no shorter than the matrix


def _set(members: Iterable[int]) -> str:
    return "{" + ", ".join(map(str, members)) + "}"


def _colours(matrix: np.ndarray) -> list[int]:
    """The commonest last, since it takes what is left."""
    return np.argsort(np.bincount(matrix[np.triu_indices(len(matrix), 1)]), kind="stable").tolist()


def _by_colour(row: np.ndarray, first: int, colours: list[int]) -> list[str]:
    *listed, last = colours
    lines = [f"Colour {colour}: {_set(first + np.flatnonzero(row == colour))}." for colour in sorted(listed)]
    return [*lines, f"Colour {last}: the other distances."]


def by_distance(matrix: np.ndarray) -> list[str]:
    """
    >>> by_distance(np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]))[1:]
    ['Colour 0: {2}.', 'Colour 1: the other distances.']
    """
    opening = (
        f"The vertices are 0 to {len(matrix) - 1}, and the colour of ij depends on the distance |i - j|."
    )
    return [opening, *_by_colour(matrix[0, 1:], 1, _colours(matrix))]


def by_symmetry(matrix: np.ndarray, symmetry: Symmetry) -> list[str]:
    """Nothing if there is too little symmetry for it to be short."""
    n, colours = len(matrix), _colours(matrix)
    if (np.roll(matrix, (1, 1), (0, 1)) == matrix).all():
        opening = (
            f"A circulant: the vertices are Z{n}, and the colour of ij depends on the distance +-(i - j)."
        )
        return [opening, *_by_colour(matrix[0, 1 : n // 2 + 1], 1, colours)]
    leaders, lines = _opening(symmetry)
    if not leaders:
        return []
    for vertex in leaders:
        for colour in sorted(colours[:-1]):
            joined = [other for other in np.flatnonzero(matrix[vertex] == colour).tolist() if other != vertex]
            lines.append(f"Colour {colour} joins vertex {vertex} to {_set(joined)}.")
    whom = "vertex 0" if len(leaders) == 1 else "these vertices"
    return [
        *lines,
        f"Colour {colours[-1]} joins {whom} to the rest, and the symmetries give all other edges.",
    ]


def of_a_graph(matrix: np.ndarray, symmetry: Symmetry) -> list[str]:
    """Likewise, by the neighbours of one vertex in each orbit."""
    leaders, lines = _opening(symmetry)
    lines += [f"Vertex {vertex} is joined to {_set(np.flatnonzero(matrix[vertex]))}." for vertex in leaders]
    return [*lines, "The symmetries give all other edges."] if leaders else []


def _opening(symmetry: Symmetry) -> tuple[list[int], list[str]]:
    """A vertex of each orbit, and the sentences that give the generators; none if there are too many."""
    leaders = [part[0] for part in in_cyclic_order(symmetry)]
    if len(leaders) > min(_MOST_ORBITS, symmetry.order - 1):
        return [], []
    return leaders, symmetry.recipe.legend() if symmetry.recipe else _in_cycles(symmetry)


def _in_cycles(symmetry: Symmetry) -> list[str]:
    lines = []
    for image in symmetry.generators:
        cycles = [cycle for cycle in in_cyclic_order(Symmetry("", image[None])) if len(cycle) > 1]
        written = ("(" + " ".join(map(str, cycle)) + ")" for cycle in cycles)
        lines += [f"A symmetry is {''.join(written)}."] if cycles else []
    return lines
