"""The left-right planarity test, after Brandes (2009).

A back edge of the depth-first tree is known by the depth that it returns to, so an interval of back edges is
a set of depths. A conflict pair is two such sets that must lie on opposite sides of the tree.
"""

import numpy as np

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.graphs import NO_VERTEX, Array, charge, core
from cem_jax.kernels.scratch import new_ints, new_sets
from cem_jax.kernels.sets import Set, below, empty, first, get, put, single

_EDGE_NS = 80


@inner
def _orient(rows: Array, v: int, among: Set, depth: Array, onward: Array, returns: Array) -> None:
    """Searches from v. Notes its children and back edges, and the depths above it that its subtree sees."""
    targets = seen = empty()
    for u in get(rows, v) & among:
        if not depth[u]:
            depth[u] = depth[v] + 1
            _orient(rows, u, among, depth, onward, returns)
            targets |= single(u)
            seen |= get(returns, u)
        elif depth[u] < depth[v] - 1:
            targets |= single(u)
            seen |= single(depth[u])
    put(onward, v, targets)
    put(returns, v, seen & below(depth[v] - 1))


@inner
def _constrain(pairs: Array, bottom: int, top: int, lowest: int, low: int, clashes: Array) -> int:
    """Merges the pairs of an edge that returns to `low`, and those in its way. Returns the new top."""
    this_side = that_side = empty()
    while top > bottom:  # its own back edges must all go on one side
        top -= 2
        one, other = get(pairs, top), get(pairs, top + 1)
        clashes[0] += bool(one) and bool(other)
        if first(one | other) > lowest:
            this_side |= one | other
    higher = ~below(low + 1)
    while top and (get(pairs, top - 2) | get(pairs, top - 1)) & higher:  # earlier, higher ones on the other
        top -= 2
        one, other = get(pairs, top), get(pairs, top + 1)
        if one & higher:
            one, other = other, one
        clashes[0] += bool(one & higher)
        this_side, that_side = this_side | one, that_side | other
    put(pairs, top, this_side)
    put(pairs, top + 1, that_side)
    return top + 2 if this_side | that_side else top


@inner
def _test(v: int, depth: Array, onward: Array, returns: Array, pairs: Array, top: int, clashes: Array) -> int:
    """Adds the constraints of v's subtree to the stack of pairs, and returns its new top."""
    waiting, lowest = get(onward, v), first(empty())  # nothing returns yet
    while waiting:
        u, nesting = v, 4 * NO_VERTEX
        for w in waiting:  # the edge that returns lowest goes first, and one with a second return after it
            seen = get(returns, w) if depth[w] > depth[v] else single(depth[w])
            order = 2 * first(seen) + (len(seen) > 1)
            if order < nesting:
                u, nesting = w, order
        waiting -= single(u)
        bottom, low = top, nesting // 2
        if depth[u] > depth[v]:
            top = _test(u, depth, onward, returns, pairs, top, clashes)
        else:
            put(pairs, top, single(low))
            put(pairs, top + 1, empty())
            top += 2
        if lowest == NO_VERTEX:
            lowest = low
        elif low < NO_VERTEX:
            top = _constrain(pairs, bottom, top, lowest, low, clashes)
    above = below(depth[v] - 1)  # the back edges to v's parent end here
    while top:
        put(pairs, top - 2, get(pairs, top - 2) & above)
        put(pairs, top - 1, get(pairs, top - 1) & above)
        if get(pairs, top - 2) | get(pairs, top - 1):
            break
        top -= 2
    return top


def is_planar(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """Whether the graph can be drawn without crossings.

    The defect is the constraints that the test cannot meet, and the edges beyond Euler's 3n - 6.
    """
    among, ends = core(rows, below(n), np.int64(2)), 0
    for v in among:
        ends += len(get(rows, v) & among)
    depth, onward, returns, clashes = new_ints(n), new_sets(n), new_sets(n), new_ints(1)
    pairs = new_sets(ends + 2)
    for root in among:
        if not depth[root]:
            depth[root] = 1
            _orient(rows, root, among, depth, onward, returns)
            _test(root, depth, onward, returns, pairs, np.int64(0), clashes)
    excess = ends // 2 - (3 * len(among) - 6) if among else 0
    out[0] = clashes[0] + (excess if excess > 0 else 0)
    charge(left, _EDGE_NS * (ends + n) // 2)
