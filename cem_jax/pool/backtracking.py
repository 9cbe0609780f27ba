"""The copies of a pattern that pass through one edge, by backtracking on rows of bits.

A finder is called as `find(rows, u, v, role, stack, copies, limits)`. `rows` is [N + 1, W]: the graph, and
then the set of all its vertices. `limits` holds the pattern's order, the copies wanted and the work allowed,
in rough nanoseconds; the last two count down, and the search stops when either runs out. The vertices of each
copy go to a row of `copies`, in the role's order. The last row is scratch. A finder that passes over some
copies sets `limits[SKIPPED]`.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from cem_jax.kernels.compiling import INTS, SETS, pointer
from cem_jax.kernels.sets import WIDTHS, first, load, put, without

ORDER, WANTED, WORK, SKIPPED = range(4)  # the places in `limits`
TABLE = types.int64[:, ::1]
FINDER = types.none(SETS, types.int64, types.int64, TABLE, SETS, TABLE, INTS)


def width(order: int) -> int:
    return next(words for words in WIDTHS if 64 * words >= order)


def blank_rows(order: int) -> np.ndarray:
    """Of the graph with no edge."""
    rows = np.zeros((order + 1, width(order)), np.uint64)
    rows[order] = np.frombuffer((2**order - 1).to_bytes(8 * width(order), "little"), np.uint64)
    return rows


@functools.cache
def finder(kind: Callable[[int], Any], words: int) -> Any:
    """`kind` is such as `cliques` or `patterns`."""
    find = kind(words)
    find.__name__ = f"{kind.__name__}_{words}"
    return pointer(find, FINDER, allocates=False)


def cliques(words: int) -> Any:
    """For K_k, and for K_k - e, whose every edge lies in a K_(k-1) that a spare vertex nearly joins."""

    def find(
        rows: np.ndarray, u: int, v: int, role: Any, stack: np.ndarray, copies: Any, limits: np.ndarray
    ) -> None:
        order, wanted, work, chosen = limits[ORDER], limits[WANTED], limits[WORK], copies[-1]
        size = order - 1 + role[order - 1, order - 2]
        chosen[0], chosen[1], depth, found = u, v, 2, 0
        candidates = load(rows, u, words) & load(rows, v, words)
        none = candidates ^ candidates
        while found < wanted and work >= 0:
            branches, missing = none, size - depth
            if missing == 0:
                # `all_but_one` are joined to all of the clique but at most one, and `every` to all of it.
                every = all_but_one = load(rows, len(rows) - 1, words)
                for i in range(size if size < order else 0):
                    row = load(rows, chosen[i], words)
                    all_but_one, every = without(every | (all_but_one & row), chosen[i]), every & row
                for spare in all_but_one:
                    number, found, apart = min(found, len(copies) - 2), found + 1, 0
                    copies[number, order - 1] = spare
                    for i in range(size):
                        copies[number, i] = chosen[i]
                        apart = apart if chosen[i] in load(rows, spare, words) else i
                    copies[number, apart], copies[number, size - 1] = chosen[size - 1], chosen[apart]
                    if size == order:
                        break
                    if spare in every:  # of the copies in a K_k, the one that outlasts a change to uv
                        copies[number, min(1, size - 2)], copies[number, size] = spare, v
                        limits[SKIPPED] = True
                work -= size * words
            elif len(candidates) >= missing:
                # A clique has a vertex outside any `missing - 1` independent sets.
                branches = candidates
                for _ in range(missing - 1 if missing > 2 else 0):
                    free = branches
                    while free:
                        vertex = first(free)
                        free = without(free - load(rows, vertex, words), vertex)
                        branches = without(branches, vertex)
                        work -= 1 + words
            while not branches and depth > 2:
                depth -= 1
                candidates, branches = load(stack, 2 * depth, words), load(stack, 2 * depth + 1, words)
            if not branches:
                break
            chosen[depth] = vertex = first(branches)
            put(stack, 2 * depth, without(candidates, vertex))
            put(stack, 2 * depth + 1, without(branches, vertex))
            candidates, depth, work = candidates & load(rows, vertex, words), depth + 1, work - 8 - 2 * words
        limits[WANTED], limits[WORK] = wanted - found, work

    return find


def patterns(words: int) -> Any:
    """For any pattern. Row `order * i + j` of the stack holds the candidates for j, before i is placed."""

    def find(
        rows: np.ndarray, u: int, v: int, role: Any, stack: np.ndarray, copies: Any, limits: np.ndarray
    ) -> None:
        order, wanted, work, chosen = limits[ORDER], limits[WANTED], limits[WORK], copies[-1]
        everyone, depth, found = load(rows, len(rows) - 1, words), 0, 0
        put(stack, 0, everyone - without(everyone, u))
        put(stack, 1, everyone - without(everyone, v))
        for later in range(2, order):
            put(stack, later, everyone)
        while depth >= 0 and found < wanted and work >= 0:
            own = load(stack, order * depth + depth, words)
            if not own:
                depth -= 1
                continue
            chosen[depth] = vertex = first(own)
            put(stack, order * depth + depth, without(own, vertex))
            work -= 8 + (order - depth) * (1 + words)
            if depth == order - 1:
                for i in range(order):
                    copies[min(found, len(copies) - 2), i] = chosen[i]
                found += 1
                continue
            row, room = load(rows, vertex, words), True
            for later in range(depth + 1, order):
                if room and role[depth, later] > 0:
                    source = depth if later == depth + 1 and role[depth, depth] else later
                    candidates = load(stack, order * depth + source, words)
                    candidates = candidates & row if role[later, depth] else without(candidates, vertex)
                    room = len(candidates) >= role[depth, later]
                    put(stack, order * (depth + 1) + later, candidates)
            depth += room
        limits[WANTED], limits[WORK] = wanted - found, work

    return find
