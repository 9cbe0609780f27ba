"""All the forbidden copies of one colouring, as the clauses that a walker finds before it moves."""

import numpy as np

from cem_jax.pool.board import Forbidden
from cem_jax.pool.clauses import MOST_CLAUSES
from cem_jax.pool.ties import Ties, tie
from cem_jax.pool.walker import UNKNOWN, Style, Walker

_GATHERED = 4096  # copies through one edge
_COUNTING = Style(
    True, 0, MOST_CLAUSES, kept=_GATHERED, tenure=0, decay=0, gathered=_GATHERED, room=MOST_CLAUSES
)


def census(forbidden: Forbidden, ties: Ties, word: np.ndarray, work: float) -> Walker:
    """Its `best` is known if the work was enough to find them all."""
    walker = Walker(forbidden, ties, word, _COUNTING, seed=0, allowance=int(work))
    walker.walk(work, patience=0)
    return walker


def count_copies(forbidden: Forbidden, matrix: np.ndarray, work: float) -> int | None:
    """As sets of edges; None if there are too many to count."""
    n, colours = len(matrix), np.arange(len(forbidden.order))[None].copy()
    ties = tie(np.arange(n)[None].copy(), np.zeros(1, int), colours)
    best = census(forbidden, ties, matrix[np.triu_indices(n, 1)], work).best
    return None if best == UNKNOWN else best
