"""Makes a batch of new graphs from old ones."""

from typing import NamedTuple

import numba
import numpy as np
from numba import types

from cem_jax.kernels.compiling import BATCH, INTS, SETS, compiled
from cem_jax.kernels.graphs import reachable
from cem_jax.kernels.sets import WORDS, below, empty, get, put, single
from cem_jax.moves import ROOM, SPARE, Move, cells, constructions, edits, orbits
from cem_jax.moves.basics import Rows, attach, chance, draw, part, pick, remove

_TRIES = 3  # to make a graph that is permitted and new


class Rules(NamedTuple):
    """What a new graph must be."""

    largest: int  # order
    cells: int  # at most; 0 for any number
    connected: int


@numba.njit(inline="always")  # or all the moves would be optimised once more
def _apply(kind: int, g: Rows, n: int, other: Rows, order: int, colours: np.ndarray, spare: Rows) -> int:
    """At a random vertex v, its neighbour u, and another vertex w."""
    v, w, coin = draw(n), draw(n), chance() < 0.5
    if kind >= Move.GROW:  # mostly at random cells, since a random vertex would seldom lie in a small one
        leaders = cells.leaders(g, n)
        if leaders and chance() < 0.8:
            v, w = pick(leaders), pick(leaders)
    elif Move.TOGGLE_ORBIT <= kind <= Move.REMOVE_ORBIT:
        orbits.colour(g, n, colours)
    u = pick(get(g, v))

    if u < 0 or kind == Move.ADD or kind == Move.CLOSE:  # an isolated vertex can only gain an edge
        n = edits.add(g, n, v, kind == Move.CLOSE)
    elif kind == Move.DELETE or kind == Move.REWIRE:
        n = edits.add(g, n, v, coin) if kind == Move.REWIRE else n
        part(g, v, u)
    elif kind == Move.SWITCH:
        n = edits.switch(g, n, v, u)
    elif kind == Move.FLIP:
        n = edits.flip(g, n, v, u)
    elif kind == Move.IMITATE:
        edits.twin(g, v, w, coin)
    elif kind == Move.LEAF:
        attach(g, n, single(v))
        n += 1
    elif kind == Move.SIMPLICIAL:
        n = edits.simplicial(g, n, v)
    elif kind == Move.TWIN:
        edits.twin(g, n, v, coin)
        n += 1
    elif kind == Move.VERTEX:
        n = edits.vertex(g, n, v)
    elif kind == Move.SUBDIVIDE:
        n = edits.subdivide(g, n, v, u)
    elif kind == Move.SPLIT:
        n = edits.split(g, n, v, u)
    elif kind == Move.TRUNCATE:
        n = edits.truncate(g, n, v)
    elif kind == Move.INSERT:
        n = edits.insert(g, n, v)
    elif kind == Move.REMOVE:
        n = remove(g, n, single(v))
    elif kind == Move.CONTRACT:
        n = edits.contract(g, n, v, u)
    elif kind == Move.EXTRACT:
        n = edits.extract(g, n, v, u)
    elif kind == Move.TOGGLE_ORBIT:
        n = orbits.toggle(g, n, v, u if coin else w, colours, spare)
    elif kind == Move.SUBDIVIDE_ORBIT:
        n = orbits.subdivide(g, n, v, u, colours)
    elif kind == Move.GROW_ORBIT:
        n = orbits.grow(g, n, orbits.alike(n, v, colours) if chance() < 0.8 else below(n))
    elif kind == Move.REMOVE_ORBIT:
        n = remove(g, n, orbits.alike(n, v, colours))
    elif kind == Move.COPY_BRANCH:
        n = constructions.copy_branch(g, n, v, u)
    elif kind == Move.CUT_BRANCH:
        n = remove(g, n, reachable(g, single(u), below(n) - single(v)))
    elif kind == Move.GLUE:
        n = constructions.glue(g, n, v, u, other, order)
    elif kind == Move.LIFT:
        n = constructions.lift(g, n, spare)
    elif kind == Move.TRANSFORM:
        n = constructions.transform(g, n, spare)
    elif kind == Move.GROW:
        n = cells.grow(g, n, v)
    elif kind == Move.SHRINK:
        n = cells.shrink(g, n, v)
    elif kind == Move.FLIP_CELL or kind == Move.TOGGLE_CELLS:
        n = cells.toggle(g, n, v, v if kind == Move.FLIP_CELL else w)
    elif kind == Move.STRETCH:
        n = cells.stretch(g, n, v, u)
    elif kind == Move.SHORTEN:
        n = cells.shorten(g, n)
    elif kind == Move.ADD_CELL:
        n = cells.add_cell(g, n, v, w)
    elif kind == Move.ADD_PATH:
        n = cells.add_path(g, n, v, w)
    return n


def _breed(
    rows: Rows,
    orders: np.ndarray,
    recipes: np.ndarray,
    rules: np.ndarray,
    seen: np.ndarray,
    children: Rows,
    made: np.ndarray,
    g: Rows,
    spare: Rows,
    colours: np.ndarray,
) -> None:
    largest, most_cells, connected = rules[0], rules[1], rules[2]
    np.random.seed(rules[3])
    for child in range(len(recipes)):
        parent, partner = recipes[child, 0], recipes[child, 1]
        for _ in range(_TRIES):
            n, own = orders[parent], rows[parent]
            for v in range(ROOM):
                put(g, v, get(own, v) if v < n else empty())
            for step in range(2, recipes.shape[1]):
                if recipes[child, step] >= 0 and 2 <= n <= ROOM - SPARE:
                    n = _apply(recipes[child, step], g, n, rows[partner], orders[partner], colours, spare)
            if not 2 <= n <= largest or (connected and reachable(g, single(0), below(n)) != below(n)):
                continue
            if most_cells and len(cells.leaders(g, n)) > most_cells:
                continue
            mark = orbits.colour(g, n, colours)
            if seen[mark % len(seen)] == mark:
                continue
            seen[mark % len(seen)], made[child], own = mark, n, children[child]
            for v in range(n):
                put(own, v, get(g, v))
            break


_TABLE = types.int64[:, ::1]
_BREED = types.none(BATCH, INTS, _TABLE, INTS, INTS, BATCH, INTS, SETS, SETS, INTS)


def breed(
    rows: Rows, orders: np.ndarray, recipes: np.ndarray, rules: Rules, seen: np.ndarray, seed: int
) -> tuple[Rows, np.ndarray]:
    """The rows and orders of a child for each recipe; the order is 0 where none was made.

    A recipe is the numbers of a parent and a partner among the graphs, then some moves or -1.
    `seen` holds the hashes of earlier children, and none is made again.
    """
    children = np.zeros((len(recipes), rules.largest, WORDS), np.uint64)
    made = np.zeros(len(recipes), int)
    g, spare, colours = *np.zeros((2, 2 * ROOM, WORDS), np.uint64), np.zeros(2 * ROOM, int)
    compiled(_breed, _BREED)(
        rows, orders, recipes, np.array([*rules, seed]), seen, children, made, g, spare, colours
    )
    return children, made
