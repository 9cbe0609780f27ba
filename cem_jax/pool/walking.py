"""Tabu search on the pool, with weights that rise on the clauses that a local minimum breaks.

A bold walker looks for real copies only when it breaks next to nothing in the pool. A wary one looks after
each move, and takes the move back if that shows copies that it did not know of; so it stays near a good
start. Progress is a word that satisfies the pool, or a new best.
"""

from typing import Any

import numpy as np

from cem_jax.kernels.compiling import inlined
from cem_jax.pool.board import Board, Forbidden, draw_below, note, sweep
from cem_jax.pool.clauses import Pool, recolour, scramble, weigh
from cem_jax.pool.ties import Ties

SETTINGS = ("wary", "enough", "kept", "tenure", "decay")  # see `Style`
_COUNTS = ("patience", "best", "progress", "moves", "raised", "sweeps", "swept")
WALKER = np.dtype([(name, np.int64) for name in SETTINGS + _COUNTS])
_DEAR = 12_000  # the mean work of a sweep above which a bold walker does not look for near misses
_LOOKED_AT = 160  # literals of broken clauses, among whose orbits a move is chosen


@inlined
def _choose(pool: Pool, board: Board, walker: Any, tabu: np.ndarray) -> tuple[int, int, int]:
    """The best move that mends a broken clause, and the weight that it adds. Ties fall at random."""
    sizes, colours = pool.sizes[0], len(board.rows)
    offset, salt = draw_below(board, sizes.broken), draw_below(board, np.int64(1 << 30))
    best, move, looked = 1 << 62, -1, 0
    for number in range(offset - sizes.broken, offset):
        clause = pool.broken[number + sizes.broken if number < 0 else number]
        for i in range(pool.clauses[clause].start, pool.clauses[clause].stop):
            held = pool.literals[i]
            orbit = held // np.uint32(colours)
            handicap = (1 << 30 if tabu[orbit] > sizes.step else 0) - pool.gain[orbit]
            for literal in range(colours * orbit, colours * orbit + colours):
                rank = ((pool.cost[literal] + handicap) << 16) + (scramble(literal + salt) & 0xFFFF)
                if literal != held and rank < best:
                    best, move = rank, literal
            looked += 1
        if looked >= _LOOKED_AT:
            break
    walker.moves += looked * (colours - 1)
    board.tally[0].work += 40 + 3 * looked * colours
    return move // colours, move % colours, best >> 16


@inlined
def _raise_weights(pool: Pool, board: Board, walker: Any) -> None:
    sizes = pool.sizes[0]
    for clause in pool.broken[: sizes.broken]:
        weigh(pool, clause, np.int64(1))
    walker.raised += sizes.broken
    board.tally[0].work += 20 * sizes.broken
    if 16 * walker.raised > walker.decay * sizes.clauses:
        walker.raised, board.tally[0].work = 0, board.tally[0].work + 2 * sizes.clauses
        for clause in range(sizes.clauses):
            if pool.clauses[clause].weight > 1:
                weigh(pool, clause, -(pool.clauses[clause].weight // 2))


def walk(
    pool: Pool,
    board: Board,
    ties: Ties,
    forbidden: Forbidden,
    find_cliques: Any,
    find_others: Any,
    walkers: Any,
    tabu: np.ndarray,
    best_word: np.ndarray,
    work: int,
) -> None:
    """Goes on until the work is spent, the word has no copy, or the walker's patience runs out."""
    walker, sizes, tally = walkers[0], pool.sizes[0], board.tally[0]
    stop, last, old = tally.work + work, -1, 0
    while tally.work < stop:
        misled, enough = False, walker.enough
        if not walker.wary:
            enough = min(enough, walker.best) if walker.swept <= _DEAR * walker.sweeps else 1
        if walker.wary or sizes.broken < enough:
            walker.progress = walker.progress if sizes.broken else sizes.step
            added, before = sizes.added, tally.work
            sweep(pool, board, ties, forbidden, (find_cliques, find_others), enough, walker.kept, stop)
            walker.swept, walker.sweeps = walker.swept + tally.work - before, walker.sweeps + 1
            if not tally.pending and sizes.broken < walker.best:
                walker.best, walker.progress = sizes.broken, sizes.step
                for i in range(len(best_word)):
                    best_word[i] = pool.word[i]
            misled = walker.wary and sizes.added > added and last >= 0
        if not walker.best or sizes.full or sizes.step - walker.progress >= walker.patience:
            break
        orbit, colour = -1, old
        if misled:
            orbit, tabu[last], last = last, 0, -1
        elif sizes.broken:
            orbit, colour, change = _choose(pool, board, walker, tabu)
            sizes.step, last = sizes.step + 1, orbit
            if change >= 0:
                _raise_weights(pool, board, walker)
            if orbit < 0:  # the fixed orbits hold a copy
                sizes.step += walker.patience
                break
            old, tabu[orbit] = pool.word[orbit], sizes.step + 1 + draw_below(board, walker.tenure)
        if orbit >= 0:
            tally.work += 60 + 2 * recolour(pool, orbit, colour)
            note(board, orbit)
