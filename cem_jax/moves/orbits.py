"""Moves that do the same at all vertices that look alike, and so keep a graph's symmetry.

Vertices look alike when they have one colour, and colours are hashes of what any automorphism keeps.
"""

import numpy as np

from cem_jax.kernels.sets import Set, empty, get, put, single
from cem_jax.moves import ROOM, SPARE, edits
from cem_jax.moves.basics import Rows, attach, chance, draw, move


@move
def _mixed(number: int) -> int:
    number = (number ^ (number >> 29)) * 0x2545F4914F6CDD1D + 0x632BE59BD9B4E019
    return number ^ (number >> 32)


@move
def colour(g: Rows, n: int, colours: np.ndarray) -> int:
    """Writes the colours to colours[:n], of 2 ROOM numbers. Returns a hash that isomorphic graphs share.

    The vertices and edges at each distance tell most regular graphs apart, which refinement cannot.
    """
    for v in range(n):
        seen = level = single(v)
        own = n
        while level:
            onward, inside = empty(), 0
            for u in level:
                onward |= get(g, u)
                inside += len(get(g, u) & level) + ROOM * len(get(g, u) - seen) ** 2
            own = _mixed(own + inside * ROOM + len(level))
            level = onward - seen
            seen |= level
        colours[ROOM + v] = own
    total = 0
    for v in range(n):
        own = _mixed(colours[ROOM + v])
        for u in get(g, v):
            own += colours[ROOM + u]
        colours[v] = _mixed(own)
        total += colours[v]
    return total


@move
def alike(n: int, v: int, colours: np.ndarray) -> Set:
    found = empty()
    for u in range(n):
        if colours[u] == colours[v]:
            found |= single(u)
    return found


@move
def toggle(g: Rows, n: int, v: int, u: int, colours: np.ndarray, before: Rows) -> int:
    """Adds or deletes the pair vu and all like it."""
    for w in range(n):
        put(before, w, get(g, w))
    joined, common = u in get(g, v), len(get(g, v) & get(g, u))
    ends = alike(n, u, colours)
    for w in alike(n, v, colours):
        for x in ends:
            if (x in get(before, w)) == joined and len(get(before, w) & get(before, x)) == common:
                attach(g, w, (get(g, w) - single(x)) if joined else (get(g, w) | single(x)))
    return n


@move
def subdivide(g: Rows, n: int, v: int, u: int, colours: np.ndarray) -> int:
    ends = alike(n, u, colours)
    for w in alike(n, v, colours):
        for x in get(g, w) & ends:
            if n == ROOM:
                return 0
            n = edits.subdivide(g, n, w, x)
    return n


@move
def grow(g: Rows, n: int, members: Set) -> int:
    """Gives each of these a leaf, a twin, a path or a triangle, or makes it a clique."""
    how, joined = draw(6), chance() < 0.5
    for v in members:
        if not 0 < n <= ROOM - SPARE:
            return 0
        if how == 0:
            n = edits.truncate(g, n, v)
        elif how <= 2:
            edits.twin(g, n, v, joined)
            n += 1
        else:
            attach(g, n, single(v))
            n += 1
            if how == 3:
                attach(g, n, single(n - 1) | (single(v) if joined else empty()))
                n += 1
    return n
