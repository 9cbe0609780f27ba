"""Breadth-first search from every vertex."""

import math

import numpy as np

from cem_jax.kernels.graphs import Array, charge, core
from cem_jax.kernels.registry import UNREACHED
from cem_jax.kernels.sets import below, empty, get, single

_VISIT_NS = 8


def distances(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The distance matrix, flattened and as wide as the padded graph. It is UNREACHED between components."""
    for source in range(n):
        level, unseen, depth = single(source), below(n), 0
        while level:
            unseen -= level
            onward = empty()
            for v in level:
                out[source * len(rows) + v] = depth
                onward |= get(rows, v)
            level, depth = onward & unseen, depth + 1
        for v in unseen:
            out[source * len(rows) + v] = UNREACHED
    charge(left, _VISIT_NS * n * n)


def girth(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The length of a shortest cycle; infinite in a forest."""
    rest, best, visits = core(rows, below(n), np.int64(2)), n + 1, 2 * n
    for source in rest:
        level, unseen, depth = single(source), rest, 0
        while level and 2 * depth + 1 < best and best > 3:
            unseen -= level
            visits += len(level)
            once = twice = empty()
            for v in level:
                twice |= once & get(rows, v)
                once |= get(rows, v)
            if once & level:
                best = 2 * depth + 1
            elif twice & unseen:
                best = 2 * depth + 2
            level, depth = once & unseen, depth + 1
        rest -= single(source)
    out[0] = best if best <= n else math.inf
    charge(left, _VISIT_NS * visits)
