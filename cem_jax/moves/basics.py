"""What the moves are made of."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from cem_jax.kernels.compiling import INNER
from cem_jax.kernels.sets import Set, below, empty, first, get, intrinsic, put, single

Rows = np.ndarray

# No move allocates, and without reference counts they compile and run faster.
_OPTIONS: dict[str, Any] = INNER | {"_nrt": False}
move: Callable[[Any], Any] = numba.njit(**_OPTIONS)


@intrinsic
def _not_inlined(typing: Any) -> Any:
    """Keeps the function that calls it out of its callers, which then compile in half the time."""

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return numba.none(), emit


@move
def chance() -> float:
    _not_inlined()
    return np.random.random()


@move
def draw(count: Any) -> int:
    """A random number from 0 to count - 1."""
    return int(chance() * count)


@move
def pick(members: Set) -> int:
    """A random member, or -1 if there is none."""
    _not_inlined()
    skip = draw(len(members))
    for vertex in members:
        if skip == 0:
            return vertex
        skip -= 1
    return -1


@move
def attach(g: Rows, v: int, neighbours: Set) -> None:
    """Makes these the neighbours of v. A new vertex is the first empty row."""
    _not_inlined()
    neighbours -= single(v)
    for u in get(g, v) ^ neighbours:
        put(g, u, get(g, u) ^ single(v))
    put(g, v, neighbours)


@move
def join(g: Rows, u: int, v: int) -> None:
    attach(g, u, get(g, u) | single(v))


@move
def part(g: Rows, u: int, v: int) -> None:
    attach(g, u, get(g, u) - single(v))


@move
def remove(g: Rows, n: int, gone: Set) -> int:
    """Deletes these vertices. The last ones take their numbers."""
    _not_inlined()
    for v in gone:
        attach(g, v, empty())
    n -= len(gone)
    for last in below(n + len(gone)) - below(n) - gone:
        neighbours = get(g, last)
        attach(g, last, empty())
        attach(g, first(gone), neighbours)
        gone -= single(first(gone))
    return n


@move
def append(g: Rows, n: int, source: Rows, members: Set) -> int:
    """Adds a copy of the graph that `members` induce in `source`. Vertex v becomes n + `rank(members, v)`."""
    _not_inlined()
    for v in members:
        row = empty()
        for u in get(source, v) & members:
            row |= single(n + rank(members, u))
        put(g, n + rank(members, v), row)
    return n + len(members)


@move
def rank(members: Set, v: int) -> int:
    return len(members & below(v))
