"""One model's walkers, as the host keeps them between turns: where they are, and who restarts from where."""

from collections.abc import Callable
from typing import Any, NamedTuple

import chex
import numpy as np

from cem_jax.engine.tuning import RESTARTS
from cem_jax.programs import stack
from cem_jax.spaces.space import Space, pad


class Positions(NamedTuple):
    """The part of the walkers that a walk moves."""

    words: Any  # [L, B] uint8
    best_words: Any  # [L, B] uint8, since each walker's restart
    best: Any  # [B] their scores
    memory: Any  # [D, B] what else the kind of walk remembers; all 0 at a fresh start

    def in_32_bits(self) -> "Positions":
        return self._replace(best=self.best.astype(np.float32), memory=self.memory.astype(np.float32))


class Walkers:
    def __init__(self, space: Space, words: np.ndarray, memory: int, patience: int = 0):
        chex.assert_shape(words, (space.length, None))
        self.space, count = space, words.shape[1]
        self.positions = Positions(words, words.copy(), np.full(count, -np.inf), np.zeros((memory, count)))
        self._age, self._best_age = np.zeros((2, count), int)
        self._patience = patience or RESTARTS.patience * space.length

    def __len__(self) -> int:
        return len(self._age)

    def resize(self, count: int) -> None:
        """Repeats the walkers, or drops the last ones."""
        if count == len(self):
            return
        chosen = np.arange(count) % len(self)
        self.positions = Positions(*(array[..., chosen] for array in self.positions))
        self._age, self._best_age = self._age[chosen], self._best_age[chosen]

    def moved(self, positions: Positions, steps: int) -> None:
        before = self.positions
        if list(map(np.shape, positions)) != list(map(np.shape, before)):  # chex is too slow to ask each turn
            chex.assert_trees_all_equal_shapes(positions, before)
        self._age += steps
        with np.errstate(invalid="ignore"):
            rose = positions.best - RESTARTS.progress * np.abs(positions.best) > before.best
        self._best_age[rose] = self._age[rose]
        self.positions = Positions(*(new.astype(old.dtype) for new, old in zip(positions, before)))

    def restart(
        self,
        spent: np.ndarray,
        tight: np.ndarray,
        rng: np.random.Generator,
        fresh: Callable[[int], np.ndarray],
    ) -> None:
        """Restarts the walkers that have stalled or are `spent`, and soon the `tight` ones; [B] each."""
        words, best_words, best, memory = self.positions
        idle = self._age - self._best_age
        impatient = np.arange(1, len(self) + 1) % RESTARTS.impatient == 0
        patience = np.maximum(np.where(impatient, RESTARTS.patience, self._patience), self._best_age)
        stalled = spent | (idle > np.where(tight, RESTARTS.at_equality, patience))
        if not stalled.any():
            return
        leading = np.where(spent | tight, -np.inf, best)
        again = stalled & (rng.random(len(self)) < RESTARTS.from_best) & (leading.max() > -np.inf)
        anew = np.flatnonzero(stalled & ~again)
        words[:, again] = best_words[:, [leading.argmax()]]
        best[stalled] = -np.inf
        self._age[stalled] = self._best_age[stalled] = 0
        if len(anew):
            words[:, anew], memory[:, anew] = fresh(len(anew)), 0


def pack(models: list[Walkers]) -> tuple[Any, Positions]:
    """The tables and the positions of all models, with a leading model axis and one length of word."""
    capacity = max(walkers.space.capacity for walkers in models)
    padded = [
        Positions(pad(words, capacity), pad(best_words, capacity), best, memory)
        for words, best_words, best, memory in (walkers.positions for walkers in models)
    ]
    return stack([walkers.space.tables(capacity) for walkers in models]), stack(padded)


def unpack(positions: Positions, model: int, walkers: Walkers) -> Positions:
    """One model's part of what `pack` gave, without the padding."""
    return Positions(*(array[model, : len(own)] for array, own in zip(positions, walkers.positions)))
