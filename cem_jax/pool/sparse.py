"""What sparse graphs are asked most often, on rows of bits: two more finders, and a graph's defect.

The finders are called as those of backtracking.py. They may pass over copies, but find one if there is any.
"""

import functools
from typing import Any

import numpy as np
from numba import types

from cem_jax.kernels.compiling import INTS, SETS, pointer
from cem_jax.kernels.sets import first, load, put, without
from cem_jax.pool.backtracking import ORDER, TABLE, WANTED, WORK

_DEFECT = types.int64(SETS, TABLE, types.int64, types.int64, INTS)


def short_cycles(words: int) -> Any:
    """For all cycles up to the pattern's order, breadth first. A shorter one repeats u to fill its row."""

    def find(
        rows: np.ndarray, u: int, v: int, role: Any, stack: np.ndarray, copies: Any, limits: np.ndarray
    ) -> None:
        order, wanted, found, work = limits[ORDER], limits[WANTED], 0, 0
        ends, level = load(rows, v, words), without(load(rows, u, words), v)
        unseen = without(without(load(rows, len(rows) - 1, words), u), v) - level
        for depth in range(1, order - 1):
            put(stack, depth, level)
            for vertex in level & ends:
                if found == wanted:
                    break
                copy, here = copies[found], vertex
                copy[0], copy[1], copy[2], found = u, v, vertex, found + 1
                for back in range(1, order - 2):
                    here = (
                        first(load(rows, here, words) & load(stack, depth - back, words))
                        if back < depth
                        else u
                    )
                    copy[2 + back] = here
            if found == wanted or depth == order - 2:
                break
            reached = level ^ level
            for vertex in level:
                reached, work = reached | load(rows, vertex, words), work + 1 + words
            level, unseen = reached & unseen, unseen - reached
        limits[WANTED], limits[WORK] = wanted - found, max(0, limits[WORK] - work)

    return find


def bicliques(words: int) -> Any:
    """For K_s,t with u among the s, which is `role[0, 0]`. A copy is u, v, and the rest of each side."""

    def find(
        rows: np.ndarray, u: int, v: int, role: Any, stack: np.ndarray, copies: Any, limits: np.ndarray
    ) -> None:
        order, wanted, work, chosen = limits[ORDER], limits[WANTED], limits[WORK], copies[-1]
        last, depth, found = role[0, 0] - 1, 0, 0
        needed = order - last - 2
        common, candidates = without(load(rows, u, words), v), without(load(rows, v, words), u)
        shared = common
        while found < wanted and work >= 0:
            if last:
                while not candidates and depth:
                    depth -= 1
                    common, candidates = load(stack, 2 * depth, words), load(stack, 2 * depth + 1, words)
                if not candidates:
                    break
                chosen[depth] = vertex = first(candidates)
                candidates, shared = without(candidates, vertex), common & load(rows, vertex, words)
                work -= 2 + words
            if len(shared) >= needed and depth + 1 < last:
                put(stack, 2 * depth, common)
                put(stack, 2 * depth + 1, candidates)
                common, depth, work = shared, depth + 1, work - 10
            elif len(shared) >= needed:
                copy, found = copies[found], found + 1
                copy[0], copy[1] = u, v
                for i in range(2, order):
                    copy[i] = chosen[i - 2] if i < last + 2 else first(shared)
                    shared = without(shared, copy[i])
            if not last:
                break
        limits[WANTED], limits[WORK] = wanted - found, work

    return find


@functools.cache
def defect(words: int) -> Any:
    """`leaders` is [orbits, 3]: a vertex, its weight for the degree, and its weight for distances."""

    def count(rows: np.ndarray, leaders: np.ndarray, degree: int, radius: int, limits: np.ndarray) -> int:
        """The neighbours that vertices lack for this degree, and the vertices beyond their radius."""
        total = 0
        for i in range(len(leaders)):
            level = load(rows, leaders[i, 0], words)
            total += leaders[i, 1] * max(0, degree - len(level))
            unseen = without(load(rows, len(rows) - 1, words), leaders[i, 0]) - level
            for _ in range(radius - 1 if leaders[i, 2] else 0):
                reached = level ^ level
                for vertex in level:
                    reached |= load(rows, vertex, words)
                limits[WORK] -= 8 + len(level) * (1 + words)
                level, unseen = reached & unseen, unseen - reached
                if not level:
                    break
            total += leaders[i, 2] * len(unseen)
        limits[WORK] -= 3 * len(leaders)
        return total

    count.__name__ = f"defect_{words}"
    return pointer(count, _DEFECT, allocates=False)
