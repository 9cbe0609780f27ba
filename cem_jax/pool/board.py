"""The colouring itself, as rows of bits, and the sweep that puts its forbidden copies into the pool.

Every copy is in the pool or passes through a doubtful orbit. An orbit is doubtful from when it changes colour
until all the copies through its first pair have been added; the symmetry gives those through its others.
"""

from typing import Any, NamedTuple

import numpy as np

from cem_jax.kernels.compiling import inlined
from cem_jax.pool.backtracking import ORDER, SKIPPED, WANTED, WORK
from cem_jax.pool.clauses import Pool, add, scramble
from cem_jax.pool.ties import Ties

BLANK = -1  # the colour of an orbit that is not drawn
LEAST_ALLOWANCE = 20_000  # work for one search
_ONE, _WORD = np.uint64(1), np.uint64(64)  # an unsigned index needs no test of its sign


class Forbidden(NamedTuple):
    roles: Any  # [R, k, k], padded
    first_role: Any  # [Q + 1] of each colour
    order: Any  # [Q] of its pattern
    general: Any  # [Q] whether that needs the finder for any pattern
    longest: Any  # [Q] the work after which a search is given up, and left to the check
    by_cost: Any  # [Q] the colours, the quickest to search first


class Board(NamedTuple):
    rows: Any  # [Q, N + 1, W], as the finders take them
    drawn: Any  # [L] the colour of each orbit in the rows
    doubtful: Any  # [L] bool
    listed: Any  # [L] bool: whether it is among
    pending: Any  # [L] the orbits that are doubtful or have changed
    allowance: Any  # [Q] the work for one search. It grows when a search runs out, and shrinks at a find
    stack: Any
    copies: Any  # [copies + 1, k]
    clauses: Any  # [copies, edges] the literals of each copy's clause,
    lengths: Any  # [copies] and how many they are
    seen: Any  # [L] the last copy that met the orbit
    limits: Any
    tally: Any  # one record of TALLY


TALLY = np.dtype([(name, np.int64) for name in ("pending", "copies", "work", "random")])


@inlined
def draw_below(board: Board, bound: int) -> int:
    """A random number."""
    board.tally[0].random += 1
    return scramble(board.tally[0].random) * bound >> 31


@inlined
def note(board: Board, orbit: int) -> None:
    """Of an orbit that may have changed."""
    if not board.listed[orbit]:
        board.listed[orbit], board.pending[board.tally[0].pending] = True, orbit
        board.tally[0].pending += 1


@inlined
def _paint(board: Board, ties: Ties, orbit: int, colour: int) -> None:
    for own in (board.drawn[orbit], colour):
        for i in range(ties.start[orbit], ties.start[orbit + 1] if own != BLANK else 0):
            u, v = np.uint64(ties.pairs[i, 0]), np.uint64(ties.pairs[i, 1])
            shade = np.uint64(ties.turned[np.uint64(ties.pairs[i, 2]), own])
            board.rows[shade, u, v // _WORD] ^= _ONE << v % _WORD
            board.rows[shade, v, u // _WORD] ^= _ONE << u % _WORD
    board.drawn[orbit] = colour
    board.tally[0].work += 4 * (ties.start[orbit + 1] - ties.start[orbit])


@inlined
def _learn(pool: Pool, board: Board, ties: Ties, role: Any, order: int, found: int, kept: int) -> bool:
    """Adds the clauses of the copies found, or the shortest `kept` of them. True if all were added."""
    tally, colours, clauses, lengths = board.tally[0], len(board.rows), board.clauses, board.lengths
    for number in range(found):
        copy, length = board.copies[number], 0
        tally.copies += 1
        for j in range(order):
            for i in range(j):
                orbit = ties.orbit[copy[j], copy[i]]
                if role[j, i] and board.seen[orbit] != tally.copies and not ties.fixed[orbit]:
                    clauses[number, length] = colours * orbit + pool.word[orbit]
                    board.seen[orbit], length = tally.copies, length + 1
        lengths[number] = length
        tally.work += 20 + order * order
    wanted, none = pool.sizes[0].added + kept, order * order
    for _ in range(found):
        if pool.sizes[0].added == wanted:
            return False
        shortest = 0
        for number in range(found):
            shortest = number if lengths[number] < lengths[shortest] else shortest
        add(pool, clauses[shortest], lengths[shortest])
        tally.work += 30 + found + 10 * lengths[shortest] + pool.sizes[0].broken
        lengths[shortest] = none
    return not pool.sizes[0].full


@inlined
def _search(
    pool: Pool, board: Board, ties: Ties, forbidden: Forbidden, finders: Any, orbit: int, kept: int
) -> bool:
    """Looks for copies through the orbit. True if none is left out of the pool, or the check must say."""
    colour, limits, settled = pool.word[orbit], board.limits, True
    u, v = ties.pairs[ties.start[orbit], 0], ties.pairs[ties.start[orbit], 1]
    find, order = finders[1] if forbidden.general[colour] else finders[0], forbidden.order[colour]
    for number in range(forbidden.first_role[colour], forbidden.first_role[colour + 1]):
        role, allowance, most = forbidden.roles[number], board.allowance[colour], len(board.clauses)
        limits[ORDER], limits[WANTED], limits[WORK], limits[SKIPPED] = order, most, allowance, False
        find(board.rows[colour], np.int64(u), np.int64(v), role, board.stack, board.copies, limits)
        found, ran_out = min(most, most - limits[WANTED]), limits[WORK] < 0
        settled &= not limits[SKIPPED]
        board.tally[0].work += 50 + allowance - limits[WORK]
        if found:
            board.allowance[colour] = max(LEAST_ALLOWANCE, allowance - allowance // 8)
            settled &= _learn(pool, board, ties, role, order, found, kept) and found < most and not ran_out
        elif ran_out and allowance < forbidden.longest[colour]:
            # Only a word that may be a witness is worth a longer search.
            board.allowance[colour] += 0 if pool.sizes[0].broken else allowance // 4
            settled = False
    return settled


@inlined
def sweep(
    pool: Pool,
    board: Board,
    ties: Ties,
    forbidden: Forbidden,
    finders: Any,
    enough: int,
    kept: int,
    stop: int,
) -> None:
    """Searches the doubtful orbits until `enough` clauses are broken, or the work reaches `stop`."""
    tally, count = board.tally[0], board.tally[0].pending
    for orbit in board.pending[:count]:
        if board.drawn[orbit] != pool.word[orbit]:
            board.doubtful[orbit] |= board.drawn[orbit] != BLANK
            _paint(board, ties, orbit, pool.word[orbit])
    offset = draw_below(board, count)
    for colour in forbidden.by_cost:
        for i in range(offset - count, offset):
            orbit, before = board.pending[i + count if i < 0 else i], tally.work
            if pool.sizes[0].broken >= enough or pool.sizes[0].full or before >= stop:
                break
            if board.doubtful[orbit] and pool.word[orbit] == colour:
                board.doubtful[orbit] = not _search(pool, board, ties, forbidden, finders, orbit, kept)
                # The other searches need not meet its copies again, if that spares more than it costs.
                size = ties.start[orbit + 1] - ties.start[orbit]
                if not board.doubtful[orbit] and count > 1 and tally.work - before > 8 * size:
                    _paint(board, ties, orbit, np.int64(BLANK))
    tally.pending, tally.work = 0, tally.work + 5 * count
    for orbit in board.pending[:count]:
        if board.drawn[orbit] == BLANK:
            _paint(board, ties, orbit, pool.word[orbit])
        board.listed[orbit] = False
        if board.doubtful[orbit]:
            note(board, orbit)
