"""Small changes at a given vertex `v`. Those that need an edge take the one to its neighbour `u`."""

from cem_jax.kernels.graphs import neighbours
from cem_jax.kernels.sets import below, empty, get, single
from cem_jax.moves import ROOM
from cem_jax.moves.basics import Rows, attach, chance, join, move, part, pick, remove


@move
def stranger(g: Rows, n: int, v: int, near: bool) -> int:
    """A vertex that v is not joined to, or -1; if `near`, at distance 2."""
    return pick((neighbours(g, get(g, v)) if near else below(n)) - get(g, v) - single(v))


@move
def add(g: Rows, n: int, v: int, near: bool) -> int:
    w = stranger(g, n, v, near)
    if w < 0:
        return 0
    join(g, v, w)
    return n


@move
def switch(g: Rows, n: int, v: int, u: int) -> int:
    """vu and wx become vw and ux, which keeps every degree."""
    w = stranger(g, n, v, chance() < 0.4)
    x = -1 if w < 0 else pick(get(g, w) - get(g, u) - single(u))
    if x < 0:
        return 0
    attach(g, v, get(g, v) ^ single(u) ^ single(w))
    attach(g, x, get(g, x) ^ single(u) ^ single(w))
    return n


@move
def flip(g: Rows, n: int, v: int, u: int) -> int:
    """The other diagonal of two triangles on vu, which keeps a triangulation planar."""
    common = get(g, v) & get(g, u)
    w = pick(common)
    x = -1 if w < 0 else pick(common - get(g, w) - single(w))
    if x < 0:
        return 0
    part(g, v, u)
    join(g, w, x)
    return n


@move
def twin(g: Rows, v: int, of: int, joined: bool) -> None:
    attach(g, v, (get(g, of) | single(of)) if joined else get(g, of))


@move
def simplicial(g: Rows, n: int, v: int) -> int:
    """A new vertex on a clique through v, which keeps a graph chordal."""
    clique, common, persistence = single(v), get(g, v), 0.5 + chance()
    while common and chance() < persistence:
        w = pick(common)
        clique |= single(w)
        common &= get(g, w)
    attach(g, n, clique)
    return n + 1


@move
def vertex(g: Rows, n: int, v: int) -> int:
    """A new vertex, joined to v and to a random share of its neighbours, or of all vertices."""
    chosen, share = single(v), chance()
    for w in get(g, v) if chance() < 0.5 else below(n):
        if chance() < share * share:
            chosen |= single(w)
    attach(g, n, chosen)
    return n + 1


@move
def subdivide(g: Rows, n: int, v: int, u: int) -> int:
    part(g, v, u)
    attach(g, n, single(v) | single(u))
    return n + 1


@move
def split(g: Rows, n: int, v: int, u: int) -> int:
    """The reverse of a contraction. The new vertex takes a run of neighbours, and may share its ends."""
    run, last = single(u), u
    while chance() < 0.7 and get(g, v) - run:
        onward = (get(g, v) & get(g, last)) - run
        last = pick(onward if onward else get(g, v) - run)
        run |= single(last)
    shared = (single(u) | single(last)) if chance() < 0.5 else empty()
    attach(g, v, get(g, v) - (run - shared))
    attach(g, n, run | single(v))
    return n + 1


@move
def truncate(g: Rows, n: int, v: int) -> int:
    """v becomes a clique with one vertex for each of its edges, which keeps every degree."""
    if len(get(g, v)) < 2 or n + len(get(g, v)) > ROOM:
        return 0
    clique = single(v)
    for w in get(g, v) - single(pick(get(g, v))):
        part(g, v, w)
        attach(g, n, clique | single(w))
        clique |= single(n)
        n += 1
    return n


@move
def insert(g: Rows, n: int, v: int) -> int:
    """A vertex of v's degree, on edges that it subdivides; two if that is odd. It keeps a graph regular."""
    degree, near = len(get(g, v)), chance() < 0.5
    count = 1 + degree % 2
    for new in range(n, n + count):
        for _ in range(degree // 2):
            w = pick((get(g, v) if near else below(n)) & below(n) - get(g, new))
            x = -1 if w < 0 else pick(get(g, w) & below(n) - get(g, new))
            if x < 0:
                return 0
            part(g, w, x)
            attach(g, new, get(g, new) | single(w) | single(x))
    if count == 2:
        join(g, n, n + 1)
    return n + count


@move
def extract(g: Rows, n: int, v: int, u: int) -> int:
    """The reverse of `insert`."""
    gone = single(v) | (single(u) if len(get(g, v)) % 2 else empty())
    for old in gone:
        left = get(g, old) - gone
        while left:
            w = pick(left)
            x = pick(left - get(g, w) - single(w))
            if x < 0:
                return 0
            join(g, w, x)
            left -= single(w) | single(x)
    return remove(g, n, gone)


@move
def contract(g: Rows, n: int, v: int, u: int) -> int:
    attach(g, v, get(g, v) | get(g, u))
    return remove(g, n, single(u))
