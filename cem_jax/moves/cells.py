"""Moves on a template: a graph of a few cells of twins, joined completely or through paths.

Any graph can be read so. Its cells are its classes of twins, but a lone vertex of degree 2 is on a path.
"""

from cem_jax.kernels.graphs import twins
from cem_jax.kernels.sets import Set, below, empty, first, get, single
from cem_jax.moves import ROOM, edits
from cem_jax.moves.basics import Rows, attach, chance, draw, move, pick, remove


@move
def cell(g: Rows, n: int, v: int) -> Set:
    """v and its twins."""
    own = get(g, v)
    return twins(g, v, (own | get(g, first(own))) if own else below(n), below(n))


@move
def leaders(g: Rows, n: int) -> Set:
    """The first vertex of each cell."""
    found, left = empty(), below(n)
    while left:
        v = first(left)
        members = cell(g, n, v)
        left -= members
        if len(members) > 1 or len(get(g, v)) != 2:
            found |= single(v)
    return found


@move
def _step(size: int) -> int:
    """A change of about a third at most, and often of 1."""
    return 1 + draw((2 + size / 3) * chance())


@move
def _spaced(most: int) -> int:
    """A size of any magnitude up to this."""
    return int((most + 1.0) ** chance())


@move
def grow(g: Rows, n: int, v: int) -> int:
    members = cell(g, n, v)
    joined = bool(get(g, v) & members) if len(members) > 1 else chance() < 0.5
    count = _step(len(members)) if len(members) > 1 else _spaced(n // 2)
    if n + count > ROOM:
        return 0
    for new in range(n, n + count):
        edits.twin(g, new, v, joined)
    return n + count


@move
def shrink(g: Rows, n: int, v: int) -> int:
    members = cell(g, n, v)
    for _ in range(len(members) - _step(len(members)) if chance() < 0.85 else 0):
        members -= single(first(members))
    return remove(g, n, members)


@move
def toggle(g: Rows, n: int, v: int, u: int) -> int:
    """Joins or parts two cells. Within one cell, it turns a clique into an independent set, or back."""
    own, other = cell(g, n, v), cell(g, n, u)
    joined = bool(get(g, v) & other)
    for w in own:
        attach(g, w, (get(g, w) - other) if joined else (get(g, w) | other))
    return n


@move
def _path(g: Rows, n: int, start: Set, end: Set, count: int) -> int:
    if n + count > ROOM:
        return 0
    for new in range(n, n + count):
        attach(g, new, start)
        start = single(new)
    attach(g, n + count - 1, get(g, n + count - 1) | end)
    return n + count


@move
def _on_paths(g: Rows, n: int) -> Set:
    found = empty()
    for v in range(n):
        if len(get(g, v)) == 2:
            found |= single(v)
    return found


@move
def stretch(g: Rows, n: int, v: int, u: int) -> int:
    """Puts a path between two joined cells, or lengthens the path that vu lies on."""
    own, other = cell(g, n, v), cell(g, n, u)
    if own == other or chance() < 0.2:
        own, other = single(v), single(u)
    for w in own:
        attach(g, w, get(g, w) - other)
    return _path(g, n, own, other, _step(len(_on_paths(g, n))))


@move
def shorten(g: Rows, n: int) -> int:
    inner = _on_paths(g, n)
    v, gone = pick(inner), empty()
    for _ in range(_step(len(inner)) if inner else 0):
        u = pick(get(g, v) & inner) if gone else pick(get(g, v))
        if u < 0:
            break
        attach(g, v, get(g, v) | get(g, u))
        attach(g, u, empty())
        gone |= single(u)
    return remove(g, n, gone) if gone else 0


@move
def _anchor(g: Rows, n: int, v: int) -> Set:
    """Where something new is attached: the cell of v, or v alone, which splits the cell."""
    return cell(g, n, v) if chance() < 0.6 else single(v)


@move
def add_cell(g: Rows, n: int, v: int, w: int) -> int:
    count, joined = _spaced(2 + n // 2), chance() < 0.5
    if n + count > ROOM:
        return 0
    attach(g, n, _anchor(g, n, v) | (cell(g, n, w) if chance() < 0.3 else empty()))
    for new in range(n + 1, n + count):
        edits.twin(g, new, n, joined)
    return n + count


@move
def add_path(g: Rows, n: int, v: int, w: int) -> int:
    end = _anchor(g, n, w) if chance() < 0.3 else empty()
    return _path(g, n, _anchor(g, n, v), end, _spaced(2 + n // 2))
