"""The course of a search."""

from dataclasses import dataclass

import numpy as np


@dataclass
class History:
    """Each model's best score, [T, M], after some generations, [T]. A long one is thinned evenly."""

    generations: np.ndarray
    scores: np.ndarray

    @staticmethod
    def empty(models: int = 1) -> "History":
        return History(np.zeros(0, int), np.zeros((0, models)))

    def add(self, generation: int, scores: np.ndarray) -> None:
        if len(self.generations) and self.generations[-1] == generation:  # a turn that was cut short
            self.generations, self.scores = self.generations[:-1], self.scores[:-1]
        rows = max(50, 8000 // len(scores))
        # The last row is always the latest; it stays only if it is far enough from the one before.
        keep = len(self.generations)
        if keep >= 2 and self.generations[-1] - self.generations[-2] < generation // rows:
            keep -= 1
        chosen = slice(0, keep, 2 if keep >= rows else 1)
        self.generations = np.concatenate([self.generations[chosen], [generation]])
        self.scores = np.vstack([self.scores[chosen], scores])
