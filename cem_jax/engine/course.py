"""The figures of each generation of a network: the best score, the elites' mean, the batch's mean."""

from typing import Any

import numpy as np

from cem_jax.engine.plan import ANY_SCORE
from cem_jax.engine.tuning import NETWORKS
from cem_jax.folds import namespace
from cem_jax.scores.score import compress, expand


def figures(elites: Any, batch: Any, whole: Any) -> Any:
    """[..., 3] from the scores of the elites, [..., E], the best first, and of the batch, [..., B].

    A mean leaves out the graphs behind the wall, and is NaN if all are. With `whole`, it also leaves out the
    fractions that break ties.
    """
    xp = namespace(batch)

    def mean(scores: Any) -> Any:
        counts = scores > ANY_SCORE
        values = xp.where(counts, xp.where(whole, xp.ceil(scores), scores), 0)
        count = xp.where(counts.any(-1), counts.sum(-1), np.nan)
        return compress((expand(values) if xp is np else values).sum(-1) / count)

    with np.errstate(over="ignore"):
        return xp.stack([elites[..., 0], mean(elites), mean(batch)], -1)


def row(generation: Any) -> Any:
    """Where the figures of a generation, counted from 0, are kept. No chunk needs a row twice."""
    return generation % NETWORKS.most_generations


class Course:
    """The latest figures, [M, G, 3]. Those of a model that is ahead wait here for the others."""

    def __init__(self, models: int):
        self.rows = np.full((models, NETWORKS.most_generations, 3), np.nan)

    def add(self, rows: np.ndarray, before: np.ndarray, reached: np.ndarray) -> np.ndarray:
        """Takes each model's rows between two of its generations, [M]. Gives [3, G, M] that all now have."""
        new = row(np.arange(rows.shape[1]) - before[:, None]) < (reached - before)[:, None]
        self.rows[new] = rows[new]
        return self.rows[:, row(np.arange(before.min(), reached.min()))].T
