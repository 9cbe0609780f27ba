"""The host's care of one model's walkers between turns: who restarts, and from where."""

from collections.abc import Callable

import numpy as np

from cem_jax.engine.walkers import Dials, E, Walkers

_PATIENCE = E("PAT", 30)  # steps without a better word, for each symbol of the word
_FROM_BEST = E("FB", 0.5)  # the share of restarts that begin at the team's best word
_CULL = E("CULL", 0.0)


class Team:
    def __init__(self, words: np.ndarray):
        count = words.shape[1]
        best = np.full(count, -np.inf, np.float32)
        self.walkers = Walkers(words, words.copy(), best, Dials(*np.zeros((3, count), np.float32)))
        self._age, self._best_age = np.zeros((2, count), int)
        self.sampled = np.zeros(count, bool)  # the walkers that began at a network's word

    def walked(self, walkers: Walkers, steps: int) -> None:
        self._age += steps
        self._steps = steps
        rose = walkers.best - 1e-5 * np.abs(walkers.best) > self.walkers.best
        self._best_age[rose] = self._age[rose]
        self.walkers = walkers

    def tend(
        self, worth: np.ndarray, length: int, rng: np.random.Generator, fresh: Callable[[int], np.ndarray]
    ) -> None:
        """Restarts the walkers that have stalled, and those whose best word is worth nothing."""
        idle = self._age - self._best_age
        stalled = (idle > np.maximum(_PATIENCE * length, self._best_age)) | (worth == -np.inf)
        again = stalled & (rng.random(len(worth)) < _FROM_BEST)
        again[np.argsort(worth)[: rng.binomial(len(worth), min(0.5, _CULL * self._steps / length))]] = True
        again &= worth.max() > -np.inf
        if again.any():
            self.place(again, self.walkers.best_words[:, [worth.argmax()]])
        if (anew := stalled & ~again).any():
            self.place(anew, fresh(anew.sum()))
            for dial in self.walkers.dials:
                dial[anew] = 0

    def place(self, which: np.ndarray, words: np.ndarray, sampled: bool = False) -> None:
        self.sampled[which] = sampled
        self.walkers.words[:, which] = words
        self.walkers.best[which] = -np.inf
        self._age[which] = self._best_age[which] = 0
