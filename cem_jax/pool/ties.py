"""Which pairs of vertices a symmetry ties together."""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from cem_jax.kernels.compiling import INTS, compiled, inlined
from cem_jax.pool.backtracking import TABLE
from cem_jax.pool.clauses import scramble

_COMPARED = 1024  # orbits, above which no fingerprint is taken


class Ties(NamedTuple):
    """The pairs of an orbit have one colour, but for some turns of a permutation of the colours."""

    orbit: Any  # [N, N] int32; -1 for a pair that has no colour
    pairs: Any  # [pairs, 3] int16: the two ends and the turn, orbit by orbit. Each first one has turn 0
    start: Any  # [L + 1] of each orbit among them
    fixed: Any  # [L] bool: whether the orbit must keep the colour that it starts with
    turned: Any  # [turns, Q] each colour after so many turns


def _tie(
    images: Any, turns: Any, period: int, orbit: Any, turn: Any, pairs: Any, start: Any, fixed: Any
) -> int:
    """Breadth first from each pair. An orbit is fixed if it meets a pair with two different turns."""
    count = size = 0
    for u in range(len(orbit)):
        for v in range(u + 1, len(orbit)):
            if orbit[u, v] >= 0:
                continue
            orbit[u, v] = orbit[v, u] = count
            pairs[size, 0], pairs[size, 1], start[count], here, size = u, v, size, size, size + 1
            while here < size:
                for g in range(len(images)):
                    a, b = images[g, pairs[here, 0]], images[g, pairs[here, 1]]
                    turned = pairs[here, 2] + turns[g]
                    turned -= period if turned >= period else 0
                    if orbit[a, b] < 0:
                        orbit[a, b] = orbit[b, a] = count
                        turn[a, b] = turn[b, a] = turned
                        pairs[size, 0], pairs[size, 1], pairs[size, 2] = a, b, turned
                        size += 1
                    elif turn[a, b] != turned:
                        fixed[count] = True
                here += 1
            count += 1
    start[count] = size
    return count


_ORBITS, _PAIRS = types.int32[:, ::1], types.int16[:, ::1]
_TIE = types.int64(TABLE, INTS, types.int64, _ORBITS, _PAIRS, _PAIRS, INTS, types.boolean[::1])
_REFINE = types.none(_ORBITS, _PAIRS, INTS, INTS, _PAIRS, TABLE)


def tie(generators: np.ndarray, turns: np.ndarray, turned: np.ndarray) -> Ties:
    """Generator g turns the colours `turns[g]` times."""
    n, period = generators.shape[1], len(turned)
    size, orbit, turn = n * (n - 1) // 2, np.full((n, n), -1, np.int32), np.zeros((n, n), np.int16)
    pairs, start, fixed = np.zeros((size, 3), np.int16), np.empty(size + 1, int), np.zeros(size, bool)
    count = compiled(_tie, _TIE, False)(generators, turns, period, orbit, turn, pairs, start, fixed)
    return Ties(orbit, pairs, start[: count + 1].copy(), fixed[:count].copy(), turned)


def frozen(ties: Ties, matrix: np.ndarray) -> Ties:
    """Fixes the pairs of the first vertices to this colouring of them, as one orbit for each colour."""
    (u, v, _), n = ties.pairs.T, len(matrix)
    orbit = ties.orbit + len(ties.turned[0])
    orbit[:n, :n] = matrix
    labels, numbers = np.unique(orbit[u, v], return_inverse=True)
    orbit[u, v] = orbit[v, u] = numbers
    np.fill_diagonal(orbit, -1)
    start = np.cumsum([0, *np.bincount(numbers)])
    return Ties(
        orbit,
        ties.pairs[np.argsort(numbers, kind="stable")],
        start,
        labels < len(ties.turned[0]),
        ties.turned,
    )


def tie_distances(n: int, colours: int) -> Ties:
    """Pairs at the same distance below n, among 2n vertices in a line.

    Any copy on n of them can be shifted along until a given one of its edges is the first pair of its orbit.
    """
    distance = np.abs(np.arange(2 * n, dtype=np.int32)[:, None] - np.arange(2 * n, dtype=np.int32))
    u, v = np.nonzero(np.triu(distance < n, 1))
    by_orbit = np.lexsort((v != n, v - u))
    pairs = np.stack([u, v, 0 * u], -1)[by_orbit].astype(np.int16)
    start = np.searchsorted((v - u)[by_orbit], np.arange(1, n + 1))
    orbit = np.where(distance < n, distance - 1, -1)
    return Ties(orbit, pairs, start, np.zeros(n - 1, bool), np.arange(colours)[None].copy())


@inlined
def _root(parents: np.ndarray, vertex: int) -> int:
    while parents[vertex] != vertex:
        parents[vertex] = parents[parents[vertex]]
        vertex = parents[vertex]
    return vertex


def _refine(orbit: Any, pairs: Any, start: Any, parents: Any, counts: Any, marks: Any) -> None:
    """Each orbit's first mark takes in the edges of a forest that spans it, which shows its elements' order.

    Each later row of `marks` is a hash of the row before, over the triangles on a pair of each orbit.
    """
    for own in range(len(start) - 1):
        for vertex in range(len(orbit)):
            parents[vertex] = vertex
        for i in range(start[own], start[own + 1]):
            one, other = _root(parents, np.int64(pairs[i, 0])), _root(parents, np.int64(pairs[i, 1]))
            parents[one] = other
            marks[0, own] += (one != other) << 20
        marks[0, own] = scramble(marks[0, own])
    for step in range(1, len(marks)):
        for own in range(len(start) - 1):
            u, v, total = orbit[pairs[start[own], 0]], orbit[pairs[start[own], 1]], marks[step - 1, own]
            for w in range(len(orbit)):
                counts[min(u[w], v[w]), max(u[w], v[w])] += 1
            for w in range(len(orbit)):
                a, b = min(u[w], v[w]), max(u[w], v[w])
                if a >= 0 and counts[a, b]:
                    shape = 8 * counts[a, b] + 4 * (a == b) + (a == own) + (b == own)
                    total += scramble(marks[step - 1, a] + marks[step - 1, b] + (shape << 40))
                counts[a, b] = 0
            marks[step, own] = scramble(total)


def fingerprint(ties: Ties) -> int | None:
    """The same for ties that differ only in the numbering of the vertices, and seldom for others."""
    if (count := len(ties.fixed)) > _COMPARED:
        return None
    marks, counts = np.empty((3, count), int), np.zeros((count + 1, count + 1), np.int16)
    marks[0] = 2 * np.diff(ties.start) + ties.fixed
    compiled(_refine, _REFINE, False)(
        ties.orbit, ties.pairs, ties.start, np.empty(len(ties.orbit), int), counts, marks
    )
    return int(marks[-1].sum())
