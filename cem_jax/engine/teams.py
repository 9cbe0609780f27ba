"""The host's care of one model's walkers between turns: who restarts, and from where."""

from collections.abc import Callable

import numpy as np

from cem_jax.engine.problem import Walkers

_PATIENCE = 30  # steps without a better word, for each symbol of the word
_FROM_BEST = 0.5  # the share of restarts that begin at the team's best word


class Team:
    def __init__(self, words: np.ndarray, dials: int):
        count = words.shape[1]
        self.walkers = Walkers(
            words, words.copy(), np.full(count, -np.inf, "f4"), np.zeros((dials, count), "f4")
        )
        self._age, self._best_age = np.zeros((2, count), int)
        self.offered: np.ndarray | None = None  # a network's word, for the next walker to restart
        self.sampled = np.zeros(count, bool)  # the walkers that began at such a word

    def walked(self, walkers: Walkers, steps: int) -> None:
        self._age += steps
        rose = walkers.best - 1e-5 * np.abs(walkers.best) > self.walkers.best
        self._best_age[rose] = self._age[rose]
        self.walkers = walkers

    def tend(
        self, worth: np.ndarray, length: int, rng: np.random.Generator, fresh: Callable[[int], np.ndarray]
    ) -> None:
        """Restarts the walkers that have stalled, and those whose best word is worth nothing."""
        idle = self._age - self._best_age
        # A quarter of the walkers give up soon, and so try many starts.
        patience = _PATIENCE * np.where(np.arange(len(worth)) % 4 == 3, 1, length)
        stalled = (idle > np.maximum(patience, self._best_age)) | (worth == -np.inf)
        if not stalled.any():
            return
        words, best_words, best, dials = self.walkers
        again = stalled & (rng.random(len(worth)) < _FROM_BEST) & (worth.max() > -np.inf)
        anew = np.flatnonzero(stalled & ~again)
        words[:, again] = best_words[:, [worth.argmax()]]
        best[stalled], self.sampled[stalled] = -np.inf, False
        self._age[stalled] = self._best_age[stalled] = 0
        if len(anew):
            words[:, anew], dials[:, anew] = fresh(len(anew)), 0
            if self.offered is not None:
                words[:, anew[0]], self.sampled[anew[0]], self.offered = self.offered, True, None
