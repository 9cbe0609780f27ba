"""What a colouring must avoid, and the walker that suits that."""

import functools
from collections.abc import Sequence

import numpy as np

from cem_jax.pool import books, roles
from cem_jax.pool.board import Forbidden
from cem_jax.pool.books import BookWalker
from cem_jax.pool.clauses import MOST_CLAUSES
from cem_jax.pool.ties import Ties, tie
from cem_jax.pool.walker import UNKNOWN, PoolWalker, Style

Walker = PoolWalker | BookWalker

BOLD = Style(wary=False, enough=3, kept=1, tenure=2, decay=12, gathered=8, room=6000)
WARY = Style(wary=True, enough=400, kept=32, tenure=2, decay=8, gathered=32, room=3000)
_COUNTING = WARY._replace(enough=MOST_CLAUSES, kept=2048, gathered=2048, room=MOST_CLAUSES, counts=True)
_LONGEST_FOR_A_CLIQUE, _LONGEST = 3e8, 3e6  # work for one search. A long cycle is found soon or not at all
_FEWEST_LEAVES = 3  # of the largest book or K2_t, from which counting beats the pool


def _leaves(pattern: np.ndarray) -> tuple[int, bool]:
    """For a book or K2_t, its leaves and whether it has a spine. For any other pattern, 0 leaves."""
    for u, v in np.argwhere(np.triu(pattern.astype(int) @ pattern == len(pattern) - 2, 1)):
        if pattern.sum() // 2 == 2 * (len(pattern) - 2) + pattern[u, v]:
            return len(pattern) - 2, bool(pattern[u, v])
    return 0, False


def _forbidden(patterns: Sequence[np.ndarray], missing: int) -> Forbidden:
    """A pattern that lacks at most so many edges is looked for as a clique."""
    orders = np.array(list(map(len, patterns)))
    general = np.array([roles.missing_edges(pattern) > missing for pattern in patterns])
    own = [roles.roles(p) if other else [roles.clique_role(p)] for p, other in zip(patterns, general)]
    tables = [np.pad(role, (0, orders.max() - len(role))) for some in own for role in some]
    longest = np.where(general, _LONGEST, _LONGEST_FOR_A_CLIQUE).astype(int)
    by_cost = np.argsort([pattern.sum() for pattern in patterns], kind="stable")
    return Forbidden(np.array(tables), np.cumsum([0, *map(len, own)]), orders, general, longest, by_cost)


class Rules:
    def __init__(self, patterns: Sequence[np.ndarray]):
        """From the adjacency matrix of each colour's pattern."""
        self._patterns, self._forbidden = patterns, _forbidden(patterns, missing=1)
        self.colours, self.smallest = len(patterns), min(map(len, patterns))
        self._leaves, self._spine = map(np.array, zip(*map(_leaves, patterns)))
        self.books = bool(self._leaves.all() and self._leaves.max() >= _FEWEST_LEAVES)
        alike = {
            tuple(c for c, other in enumerate(patterns) if np.array_equal(other, own)) for own in patterns
        }
        self.alike = sorted(colours for colours in alike if len(colours) > 1 and not self.books)

    def suits(self, orbits: int) -> bool:
        """Whether a space with so many is worth a place beside others."""
        return not self.books or orbits <= books.MOST_ORBITS

    def walker(self, ties: Ties, word: np.ndarray, style: Style, seed: int, sound: int = 0) -> Walker:
        """The first `sound` vertices hold no copy as the word colours them."""
        if self.books and len(word) <= books.MOST_ORBITS:
            return BookWalker(self._leaves, self._spine, ties, word, seed)
        return PoolWalker(self._forbidden, ties, word, style, seed, sound)

    def faults(self, ties: Ties, word: np.ndarray, work: float) -> tuple[list[np.ndarray], int]:
        """The orbits of each fault that this much work finds, and the work that it took."""
        walker = self.walker(ties, word, _COUNTING, 0)
        walker.walk(work, patience=0)
        return walker.broken(), walker.work

    @functools.cached_property
    def _for_counting(self) -> Forbidden:
        return _forbidden(self._patterns, missing=0)

    def count(self, matrix: np.ndarray, work: float) -> int | None:
        """The copies in a colouring, as sets of edges; None if there are too many to count."""
        n, turned = len(matrix), np.arange(self.colours)[None].copy()
        ties, word = tie(np.arange(n)[None].copy(), np.zeros(1, int), turned), matrix[np.triu_indices(n, 1)]
        walker = PoolWalker(self._for_counting, ties, word, _COUNTING, 0, allowance=int(work))
        walker.walk(work, patience=0)
        return None if walker.best == UNKNOWN else walker.best
