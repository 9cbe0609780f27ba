"""Moves that copy, cut and combine large parts of graphs."""

from cem_jax.kernels.graphs import reachable
from cem_jax.kernels.sets import below, empty, get, put, single
from cem_jax.moves import ROOM, SPARE, edits
from cem_jax.moves.basics import Rows, append, attach, chance, draw, join, move, part, pick, rank, remove


@move
def copy_branch(g: Rows, n: int, v: int, u: int) -> int:
    """Copies what hangs from v by its edge to u, once or more, mostly to v itself."""
    branch = reachable(g, single(u), below(n) - single(v))
    root = v if chance() < 0.7 else draw(n)
    for _ in range(1 + draw(4 * chance())):
        if n + len(branch) > ROOM:
            return 0
        start, n = n, append(g, n, g, branch)
        for w in get(g, v) & branch:
            join(g, root, start + rank(branch, w))
    return n


@move
def glue(g: Rows, n: int, v: int, u: int, other: Rows, order: int) -> int:
    """Ties the edge vu to an edge wx of another graph, or to its own image in a copy."""
    mirrored = chance() < 0.4
    count = n if mirrored else order
    if n + count > ROOM - SPARE:
        return 0
    total = append(g, n, g if mirrored else other, below(count))
    w = n + (v if mirrored else draw(count))
    x = n + u if mirrored else pick(get(g, w))
    how = draw(9) if x >= 0 else 0
    if how <= 1:  # by a bridge, or at a shared vertex
        join(g, v, w)
        return edits.contract(g, total, v, w) if how else total
    if how == 2:  # through a new vertex
        attach(g, total, single(v) | single(w))
        return total + 1
    if how == 3:  # by a bridge between the edges' midpoints, which keeps a graph cubic
        total = edits.subdivide(g, edits.subdivide(g, total, v, u), w, x)
        join(g, total - 1, total - 2)
    elif how <= 5:  # by two edges, beside the old ones or instead of them
        join(g, v, w)
        join(g, u, x)
        if how == 5:
            part(g, v, u)
            part(g, w, x)
    elif how == 6:  # along a shared edge
        attach(g, v, get(g, v) | get(g, w))
        attach(g, u, get(g, u) | get(g, x))
        return remove(g, total, single(w) | single(x))
    else:  # the two edges, or the two graphs, are joined completely
        for end in (single(v) | single(u)) if how == 7 else below(n):
            attach(g, end, get(g, end) | ((single(w) | single(x)) if how == 7 else below(total) - below(n)))
    return total


@move
def lift(g: Rows, n: int, base: Rows) -> int:
    """A cyclic cover. It keeps the degrees and shortens no cycle. With few twists it is a ring of copies."""
    folds, twists = 2 + draw(4 * chance()), 2 * chance() ** 2
    if n * folds > ROOM:
        return 0
    _hand_over(g, n, base)
    twisted = draw(n)
    for v in range(n):
        certain = pick(get(base, v)) if v == twisted else -1
        for u in get(base, v):
            if u in get(base, v):
                part(base, v, u)
                shift = 1 + draw(folds - 1) if u == certain or chance() < twists - 0.3 else 0
                for fold in range(folds):
                    join(g, fold * n + v, (fold + shift) % folds * n + u)
    return n * folds


@move
def transform(g: Rows, n: int, base: Rows) -> int:
    """The complement, the cone, the line graph, the prism or the Mycielskian."""
    how = draw(5)
    if how == 0:
        for v in range(n):
            put(g, v, below(n) - get(g, v) - single(v))
        return n
    if how == 1:
        attach(g, n, below(n))
        return n + 1
    if how == 2:
        return _line_graph(g, n, base)
    if 2 * n >= ROOM:
        return 0
    if how == 3:
        append(g, n, g, below(n))
    for v in range(n):
        attach(g, n + v, (get(g, n + v) | single(v)) if how == 3 else (get(g, v) & below(n)) | single(2 * n))
    return 2 * n + (how == 4)


@move
def _line_graph(g: Rows, n: int, base: Rows) -> int:
    """`base` holds the graph, and then at ROOM + v the edges that have been met at v."""
    _hand_over(g, n, base)
    for v in range(n):
        put(base, ROOM + v, empty())
    count = 0
    for v in range(n):
        for u in get(base, v) - below(v):
            if count == ROOM:
                return 0
            attach(g, count, get(base, ROOM + v) | get(base, ROOM + u))
            put(base, ROOM + v, get(base, ROOM + v) | single(count))
            put(base, ROOM + u, get(base, ROOM + u) | single(count))
            count += 1
    return count


@move
def _hand_over(g: Rows, n: int, base: Rows) -> None:
    for v in range(n):
        put(base, v, get(g, v))
        put(g, v, empty())
