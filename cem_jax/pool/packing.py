"""A walk among the graphs that have no forbidden copy, toward the most edges.

A move forces in a random orbit, and takes out orbits that meet the most of the copies through it until none
is left. It is given up as soon as it loses more than the temperature allows, so most moves are cheap. Under
a limit on degrees, the vertices that lost an edge are then joined, which makes the move a switch.

What a graph must have, a least degree or short distances, counts against its edges as its defect. Its
merit is its edges if it has no defect, and else minus that.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from cem_jax.kernels.compiling import inlined
from cem_jax.pool.backtracking import ORDER, WANTED, WORK
from cem_jax.pool.clauses import scramble
from cem_jax.pool.ties import Ties

GATHERED = 4  # copies from which an orbit to take out is chosen
MOST_CHANGES = 12  # orbits, in one move
_HOTTEST = 0.4  # the chance that the loss of an orbit is accepted, at most
_TOO_DEAR, _HOPELESS = -1, -2  # a move loses more than its budget; or its orbit holds a copy by itself
_COUNTS = "edges present defect best moves progress patience work random live waiting stamp changes"
_SETTINGS = "allowance degree radius switching"
TALLY = np.dtype(
    [(name, np.int64) for name in f"{_COUNTS} {_SETTINGS}".split()] + [("heat", float), ("stakes", float)]
)


class Searches(NamedTuple):
    """Each looks for one pattern through an edge, in one role."""

    finder: Any  # [R] the number of its finder
    flipped: Any  # [R] whether that takes the edge's ends the other way round
    order: Any  # [R] of the pattern
    roles: Any  # [R, k, k], padded
    edges: Any  # [.., 2] of each role but its first, as places in a copy
    start: Any  # [R + 1] of each role among them


class Packing(NamedTuple):
    rows: Any  # [N + 1, W], as the finders take them
    word: Any  # [L]
    best_word: Any
    live: Any  # the orbits that are not known to hold a copy by themselves
    waiting: Any  # the orbits of the start that have yet to be drawn
    changed: Any  # [MOST_CHANGES] by the present move
    loose: Any  # [MOST_CHANGES] for each of those that was taken out, a vertex that lost an edge
    marks: Any  # [L, 2] the last copy that met the orbit, and how many of the gathered ones have
    leaders: Any  # as `sparse.defect` takes them
    stack: Any
    copies: Any
    limits: Any
    tally: Any  # one record of TALLY


@inlined
def _size(ties: Ties, orbit: int) -> int:
    return ties.start[orbit + 1] - ties.start[orbit]


@inlined
def _toggle(packing: Packing, ties: Ties, orbit: int) -> None:
    one, bits, tally = np.uint64(1), np.uint64(64), packing.tally[0]
    for i in range(ties.start[orbit], ties.start[orbit + 1]):
        u, v = np.uint64(ties.pairs[i, 0]), np.uint64(ties.pairs[i, 1])
        packing.rows[u, v // bits] ^= one << v % bits
        packing.rows[v, u // bits] ^= one << u % bits
    sign, size = 1 - 2 * packing.word[orbit], _size(ties, orbit)
    packing.word[orbit] += sign
    tally.edges, tally.present = tally.edges + sign * size, tally.present + sign
    tally.work += 2 * size


@inlined
def _culprit(packing: Packing, ties: Ties, edges: Any, found: int, added: int, budget: int) -> int:
    """The orbit that meets the most of the copies; or else _TOO_DEAR or _HOPELESS."""
    tally, marks, best, culprit = packing.tally[0], packing.marks, 0, _TOO_DEAR
    before, salt = tally.stamp, scramble(tally.random) | 1
    for number in range(found):
        copy, alone, shared = packing.copies[number], True, False
        tally.stamp += 1
        tally.work += 10 + 4 * len(edges)
        for i in range(len(edges)):
            orbit = ties.orbit[np.uint64(copy[edges[i, 0]]), np.uint64(copy[edges[i, 1]])]
            if orbit < 0 or orbit == added or marks[orbit, 0] == tally.stamp:
                continue
            met = 1 + (marks[orbit, 1] if marks[orbit, 0] > before else 0)
            marks[orbit, 0], marks[orbit, 1], alone = tally.stamp, met, False
            size = _size(ties, orbit)
            shared |= size * (1 if met > number else 2) <= budget
            rank = (met << 32) + ((orbit + salt) * salt * 0x9E3779B1 & 0xFFFFFFFF)
            if rank > best and size <= budget:
                best, culprit, packing.loose[tally.changes] = rank, orbit, copy[edges[i, 1]]
        if not shared:
            return _HOPELESS if alone else _TOO_DEAR
    return culprit


@inlined
def _force(packing: Packing, ties: Ties, searches: Searches, finders: Any, orbit: int, budget: int) -> int:
    """Draws the orbit, and takes out at most `budget` other edges. Gives 0, or else as `_culprit` does."""
    tally, limits, added, number = packing.tally[0], packing.limits, orbit, 0
    u, v = np.int64(ties.pairs[ties.start[orbit], 0]), np.int64(ties.pairs[ties.start[orbit], 1])
    while orbit >= 0 and tally.changes < MOST_CHANGES - 1:
        _toggle(packing, ties, orbit)
        packing.changed[tally.changes], found = orbit, 0
        tally.changes += 1
        while not found:
            if number == len(searches.order):
                return 0
            limits[ORDER], limits[WORK] = searches.order[number], tally.allowance
            limits[WANTED] = wanted = GATHERED if budget > 0 else 1
            one, other = (v, u) if searches.flipped[number] else (u, v)
            find = finders[searches.finder[number]]
            find(packing.rows, one, other, searches.roles[number], packing.stack, packing.copies, limits)
            found = min(wanted, wanted - limits[WANTED])
            tally.work += 30 + tally.allowance - limits[WORK]
            if not found and limits[WORK] < 0:
                return _TOO_DEAR
            number += not found
        edges = searches.edges[searches.start[number] : searches.start[number + 1]]
        orbit = _culprit(packing, ties, edges, found, added, budget)
        budget -= _size(ties, max(0, orbit))
    return min(orbit, _TOO_DEAR)


@inlined
def _undo(packing: Packing, ties: Ties, kept: int) -> None:
    """All but the first so many changes of the move."""
    for i in range(kept, packing.tally[0].changes):
        _toggle(packing, ties, packing.changed[i])
    packing.tally[0].changes = kept


@inlined
def _move(packing: Packing, ties: Ties, searches: Searches, finders: Any, orbit: int, budget: int) -> int:
    """As `_force`, with the switch after it. One loop serves both, so that `_force` is compiled once."""
    tally = packing.tally[0]
    tally.changes = 0
    for switch in range(2):
        before = tally.changes
        fault = _force(packing, ties, searches, finders, orbit, budget)
        if fault:
            _undo(packing, ties, before)
            return 0 if switch else fault
        if switch or not tally.switching or tally.changes < 3:
            break
        orbit, budget = ties.orbit[packing.loose[1], packing.loose[2]], 0
        if orbit < 0 or packing.word[orbit] or ties.fixed[orbit]:
            break
    return 0


@inlined
def _take_stock(packing: Packing) -> float:
    """Keeps the graph if none was better, and gives the temperature, in edges."""
    tally = packing.tally[0]
    merit, present = -tally.defect if tally.defect else tally.edges, max(1, tally.present)
    if merit >= tally.best and not tally.waiting:
        tally.best, tally.progress = merit, tally.moves if merit > tally.best else tally.progress
        for i in range(len(packing.word)):
            packing.best_word[i] = packing.word[i]
        tally.work += len(packing.word) // 8
    return -tally.edges / present / math.log(min(_HOTTEST, tally.heat / present))


def walk(
    packing: Packing,
    ties: Ties,
    searches: Searches,
    one: Any,
    two: Any,
    three: Any,
    four: Any,
    defect: Any,
    work: int,
) -> None:
    """Goes on until the work or the patience is spent. `one` to `four` are the finders."""
    tally, demanding = packing.tally[0], packing.tally[0].degree + packing.tally[0].radius > 0
    stop, temperature, place, moved = tally.work + work, 0.0, 0, True
    while True:
        temperature = _take_stock(packing) if moved else temperature
        if tally.work >= stop or tally.moves - tally.progress >= tally.patience:
            return
        tally.random, tally.moves, tally.work = tally.random + 2, tally.moves + 1, tally.work + 15
        moved, starting, orbit = tally.waiting == 1, tally.waiting > 0, -1
        if starting:
            tally.waiting, tally.progress = tally.waiting - 1, tally.moves
            orbit = packing.waiting[tally.waiting]
        elif tally.live:
            place = scramble(tally.random) * tally.live >> 31
            orbit = packing.live[place]
        if orbit < 0 or packing.word[orbit]:
            continue
        slack = -temperature * math.log((1 + scramble(tally.random + 1)) / 2**31)
        least = tally.edges - tally.defect - tally.stakes * slack
        budget = int(slack) + _size(ties, orbit) * (2 if tally.switching or tally.defect else 1)
        fault = _move(packing, ties, searches, (one, two, three, four), orbit, 0 if starting else budget)
        if fault == _HOPELESS and not starting:
            tally.live -= 1
            packing.live[place] = packing.live[tally.live]
        if fault:
            continue
        lacking, packing.limits[WORK] = 0, 0
        if demanding:
            lacking = defect(packing.rows, packing.leaders, tally.degree, tally.radius, packing.limits)
        tally.work += 40 - packing.limits[WORK]
        if tally.edges - lacking >= least:
            tally.defect, moved = lacking, True
        else:
            _undo(packing, ties, np.int64(0))
