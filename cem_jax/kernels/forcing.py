"""The zero forcing number, by a depth-first form of the wavefront algorithm."""

import numpy as np

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.graphs import NO_VERTEX, Array, neighbours, reachable, twins
from cem_jax.kernels.paths import trim
from cem_jax.kernels.scratch import new_ints, new_sets
from cem_jax.kernels.sets import WORDS, Set, below, first, get, put, single

_VERTEX_NS = 13  # for each vertex of each pass
_MEMO_BITS = 13  # the table of visited states is on the stack
_SCRAMBLE = 0x2545F4914F6CDD1D


@inner
def _spread(rows: Array, part: Set, blank: Set, filled: Set) -> Set:
    """What stays blank once `filled` is filled too, and each vertex with one blank neighbour fills it."""
    blank -= filled
    waiting = ((filled | neighbours(rows, filled)) & part) - blank
    while waiting:
        v = first(waiting)
        waiting -= single(v)
        forced = get(rows, v) & blank
        if len(forced) == 1:
            blank -= forced
            waiting |= ((forced | get(rows, first(forced))) & part) - blank
    return blank


@inner
def _fewest_fills(
    rows: Array, part: Set, blank: Set, cap: int, states: Array, known: Array, left: Array
) -> int:
    """The fewest more vertices to fill, or else `cap`. A step pays for what some vertex needs to force.

    states[i] is known to need known[i] at least. The last state is room for hashing.
    """
    if not blank or cap <= 1:
        return 0 if not blank and cap > 0 else cap
    put(states, len(known), blank)
    slot = np.int64(0)
    for word in range(WORDS):
        slot = (slot ^ slot >> 32 ^ np.int64(states[len(known), word])) * _SCRAMBLE
    slot = slot >> 48 & len(known) - 1
    left[0] -= _VERTEX_NS * WORDS
    if get(states, slot) == blank and known[slot] >= cap:
        return cap
    price = 1
    while price < cap:  # the cheapest steps first
        left[0] -= _VERTEX_NS * len(part)
        dearer = NO_VERTEX
        for v in part:
            step = (get(rows, v) | single(v)) & blank
            cost = len(step) - 1
            if cost > price and cost < dearer:
                dearer = cost
            elif cost == price and cost < cap:
                left[0] -= _VERTEX_NS * (len(step) + 8)
                rest = _spread(rows, part, blank, step)
                cap = cost + _fewest_fills(rows, part, rest, cap - cost, states, known, left)
                if left[0] < 0:
                    return cap
        price = dearer
    put(states, slot, blank)
    known[slot] = cap
    return cap


@inner
def _connected_forcing(rows: Array, part: Set, left: Array) -> int:
    """The zero forcing number of one component."""
    blank = part
    for v in part:  # all but one of a class of twins must be filled
        if v in blank:
            blank -= twins(rows, v, blank, part) - single(v)
    left[0] -= _VERTEX_NS * len(part) * len(blank) // 4
    bits = len(blank) // 2 + 2
    slots = 1 << (bits if bits < _MEMO_BITS else _MEMO_BITS)
    rest = _spread(rows, part, blank, part - blank)
    return len(part - blank) + _fewest_fills(
        rows, part, rest, len(part), new_sets(slots + 1), new_ints(slots), left
    )


def zero_forcing_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The fewest filled vertices that fill the graph, when one with a single blank neighbour fills it."""
    free, total = trim(rows, below(n))
    left[0] -= _VERTEX_NS * n
    while free:
        part = reachable(rows, single(first(free)), free)
        total += _connected_forcing(rows, part, left)
        free -= part
    out[0] = total
