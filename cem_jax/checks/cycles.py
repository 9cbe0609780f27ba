"""Finds a cycle of one length. It looks ahead, since backtracking gets lost in nearly bipartite graphs."""

from functools import lru_cache

import numpy as np

from cem_jax import clock
from cem_jax.checks import waiting
from cem_jax.checks.bitsets import Rows, as_bits, everyone, members, neighbours, twin_sets

_REMEMBERED_PATHS = 2**17


def find_cycle(rows: Rows, length: int, orbits: np.ndarray, name: str) -> tuple[int, ...] | None:
    """The vertices of some cycle in turn, or None. `orbits` gives the least vertex in the orbit of each."""
    twins, left, starts = twin_sets(rows), everyone(rows), np.unique(orbits).tolist()

    @lru_cache(_REMEMBERED_PATHS)
    def path(start: int, last: int, free: int, missing: int) -> tuple[int, ...] | None:
        """A path of `missing` free vertices that leads from `last` back to `start`, or None."""
        if not missing:
            return ()
        clock.poll()
        done(0)
        options = rows[last] & _walk_ends(rows, start, free, missing)
        for vertex in members(options):
            if options >> vertex & 1:
                if (rest := path(start, vertex, free ^ 1 << vertex, missing - 1)) is not None:
                    return (vertex, *rest)
                options &= ~twins[vertex]  # where a vertex fails, so do its unused twins
        return None

    with waiting.cases(name, len(starts)) as done:
        for start in starts:
            if rest := path(start, start, left ^ 1 << start, length - 1):
                return (start, *rest)
            left &= ~as_bits(np.flatnonzero(orbits == start).tolist())
            done(1)
    return None


def _walk_ends(rows: Rows, start: int, free: int, steps: int) -> int:
    """Where walks of so many steps end, on the free vertices; nowhere, if they meet too few for a path."""
    ends, met, following = rows[start] & free, 0, {}
    for _ in range(steps - 1):
        met |= ends
        if ends not in following:
            following[ends] = neighbours(rows, ends) & free
        ends = following[ends]
    return ends if (met | ends).bit_count() >= steps else 0
