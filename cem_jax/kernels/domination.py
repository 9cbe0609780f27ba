"""The domination numbers. All but the connected one are one set cover problem."""

import math

import numpy as np

from cem_jax.kernels.compiling import inner
from cem_jax.kernels.graphs import (
    Array,
    common_neighbours,
    core,
    fewest_neighbours,
    most_neighbours,
    neighbours,
    reachable,
    twins,
)
from cem_jax.kernels.scratch import new_ints, new_sets
from cem_jax.kernels.sets import Set, below, empty, first, get, put, single

_COVER_NS = 40  # for each vertex of each subproblem
_GROWTH_NS = 15
_WHOLE = 720720  # a unit that most degrees divide, for exact shares
_TREE_LIKE = 12  # the fewest vertices of a near-tree that is worth cutting in the middle


@inner
def _closed(rows: Array, n: int, reach: Array) -> Array:
    """Writes the closed neighbourhoods to `reach`."""
    for v in range(n):
        put(reach, v, get(rows, v) | single(v))
    return reach


@inner
def _needed(reach: Array, needy: Set, allowed: Set) -> int:
    """A lower bound: needy vertices with no option in common, or each one's share of its best option."""
    gains = new_ints(len(reach))
    for v in allowed:
        gains[v] = len(get(reach, v) & needy)
    shares, apart, used = 0, 0, empty()
    for u in needy:
        options, most = get(reach, u) & allowed, 1
        for v in options:
            if gains[v] > most:
                most = gains[v]
        shares += _WHOLE // most
        if not options & used:
            apart += 1
            used |= options
    shared = (shares + _WHOLE - 1) // _WHOLE
    return shared if shared > apart else apart


@inner
def _middle(reach: Array, among: Set) -> int:
    """A vertex at which to cut a graph that is largely a tree, so that it falls apart; else -1."""
    if len(among) < _TREE_LIKE:
        return -1
    ends = 0
    for v in among:
        ends += len(get(reach, v) & among) - 1
    if 4 * ends > 9 * len(among):  # cut a pendant tree off
        trunk = core(reach, among, np.int64(3))
        return first((among - trunk) & neighbours(reach, trunk)) if len(among - trunk) >= _TREE_LIKE else -1
    # The centroid of a spanning tree.
    order, parent, size = new_ints(len(reach)), new_ints(len(reach)), new_ints(len(reach))
    order[0], count, unseen = first(among), 1, among - single(first(among))
    for index in range(len(among)):
        for u in get(reach, order[index]) & unseen:
            order[count], parent[u] = u, order[index]
            count += 1
        unseen -= get(reach, order[index])
    while True:
        count -= 1
        v = order[count]
        if 2 * (size[v] + 1) >= len(among):
            return v
        size[parent[v]] += size[v] + 1


@inner
def _cover(reach: Array, needy: Set, allowed: Set, clashes: Set, gone: Set, cap: int, left: Array) -> int:
    """The fewest allowed vertices that reach all needy ones, or else `cap`.

    No two adjacent vertices of `clashes`, which is every vertex or none, may be chosen. Only near `gone`,
    the vertices that have just left `needy` or `allowed`, can a reduction be new.
    """
    taken = 0
    while needy:
        if gone:
            was_needy, was_allowed, touched = needy, allowed, neighbours(reach, gone)
            left[0] -= _COVER_NS * len(touched & (needy | allowed))
            for v in touched & allowed:  # drop a choice that another does as well
                gain = get(reach, v) & needy
                for rival in common_neighbours(reach, gain, allowed - single(v)):
                    if not gain or not (get(reach, rival) & allowed & clashes) - get(reach, v) - single(
                        rival
                    ):
                        allowed -= single(v)
                        break
            for u in touched & needy:
                if u in needy:
                    options = get(reach, u) & allowed
                    if not options:
                        return cap
                    if len(options) == 1:
                        taken += 1
                        needy -= get(reach, first(options))
                        allowed -= (get(reach, first(options)) & clashes) | options
                    elif not clashes:  # drop the needs that are met along with this one
                        needy -= common_neighbours(reach, options, needy - single(u))
            gone = (was_needy ^ needy) | (was_allowed ^ allowed)
            continue
        left[0] -= _COVER_NS * len(needy)
        if taken + _needed(reach, needy, allowed) >= cap:
            return cap
        part, choices, level = empty(), empty(), single(first(needy))
        while level:
            part |= level
            added = (neighbours(reach, level) & allowed) - choices
            choices |= added
            level = (neighbours(reach, added) & needy) - part
        if part != needy:
            room = cap - taken - _needed(reach, needy - part, allowed - choices)
            taken += _cover(reach, part, choices, clashes, gone, room, left)
            needy, allowed = needy - part, allowed - choices
            continue
        u = _middle(reach, needy) if clashes else -1  # the reductions alone solve the others on trees
        if u < 0:
            u = fewest_neighbours(reach, needy, allowed)
        taken += 1
        while get(reach, u) & allowed and taken < cap:
            v = most_neighbours(reach, get(reach, u) & allowed, needy)
            met, gone = get(reach, v) & needy, gone | single(v)
            rest = allowed - gone - (met & clashes)
            cap = taken + _cover(reach, needy - met, rest, clashes, gone | met, cap - taken, left)
            if left[0] < 0:
                break
            gone |= twins(reach, v, allowed & clashes, needy)
            allowed -= gone
        return cap
    return taken if taken < cap else cap


def domination_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The fewest vertices such that every other vertex has a neighbour among them."""
    out[0] = _cover(_closed(rows, n, new_sets(n)), below(n), below(n), empty(), below(n), n, left)


def total_domination_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The fewest vertices such that every vertex has a neighbour among them. An isolated vertex has none."""
    defined = neighbours(rows, below(n)) == below(n)
    out[0] = _cover(rows, below(n), below(n), empty(), below(n), n, left) if defined else math.nan


def independent_domination_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The fewest vertices in an independent set that cannot be extended."""
    reach, needy, greedy = _closed(rows, n, new_sets(n)), below(n), 0
    while needy:
        needy -= get(reach, most_neighbours(reach, needy, needy))
        greedy += 1
    out[0] = _cover(reach, below(n), below(n), below(n), below(n), greedy, left)


@inner
def _grow(reach: Array, needy: Set, allowed: Set, border: Set, due: Set, cap: int, left: Array) -> int:
    """The fewest allowed vertices with which a connected set comes to dominate the needy, or else `cap`.

    The next one is from `border`. The `due` vertices are in every solution, and are not counted.
    """
    if not needy:
        return 0 if cap > 0 else cap
    while True:
        left[0] -= _GROWTH_NS * len(allowed | needy)
        border &= allowed
        if needy - neighbours(reach, reachable(reach, border, allowed)):
            return cap
        unmet, most = len(needy), 1
        for v in allowed:
            # Beyond the border, a vertex and its parent are dominated before it joins.
            gain = len(get(reach, v) & needy) if v in border else len(get(reach, v) & needy) - 1
            if v not in border and not get(reach, v) - needy:
                gain -= 1
            if v in due:
                unmet -= gain
            elif gain > most:
                most = gain
        if cap <= 0 or unmet > most * (cap - 1):
            return cap
        v = first(border & due) if border & due else most_neighbours(reach, border, needy)
        met, cost = get(reach, v) & needy, 0 if v in due else 1
        onward = met | (border - needy)
        cap = cost + _grow(reach, needy - met, allowed - single(v), onward, due, cap - cost, left)
        if v in due or left[0] < 0:
            return cap
        for u in border:  # v goes, and with it all that would have done no more
            if not (get(reach, u) & needy) - met:
                allowed -= single(u)


def connected_domination_number(rows: Array, n: int, argument: Array, left: Array, out: Array) -> None:
    """The fewest dominating vertices that induce a connected graph. A disconnected graph has none."""
    everything = below(n)
    if reachable(rows, below(1) & everything, everything) != everything:
        out[0] = math.nan
        return
    reach, allowed, cuts = _closed(rows, n, new_sets(n)), everything, empty()
    for v in range(n):
        left[0] -= _GROWTH_NS * n // 4
        rest = everything - single(v)
        if common_neighbours(reach, get(rows, v), allowed - single(v)):  # another does as well
            allowed -= single(v)
        elif rest and reachable(rows, single(first(rest)), rest) != rest:
            cuts |= single(v)
    if n:
        border = single(first(cuts)) if cuts else get(reach, fewest_neighbours(reach, everything, allowed))
        out[0] = len(cuts) + _grow(reach, everything, allowed, border, cuts, n + 1, left)
