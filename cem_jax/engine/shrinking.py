"""Makes a find smaller before it is checked, by deleting or contracting groups of its vertices.

It is in NumPy, so that a search which has needed no moves compiles none for this.
"""

import contextlib

import numpy as np

from cem_jax import clock
from cem_jax.engine.tuning import SHRINKING
from cem_jax.rows import from_bits
from cem_jax.scores.appraisal import Appraiser


def shrink(matrix: np.ndarray, appraiser: Appraiser, threshold: float, least: int) -> np.ndarray:
    """A graph of at least `least` vertices that still reaches the threshold; `matrix` if none is found.

    The groups double while they succeed, and halve when they fail.
    """
    rng, size, work, cost = np.random.default_rng(0), 1, 0.0, SHRINKING.cost * len(matrix) ** 3
    with contextlib.suppress(clock.Expired):
        while (size := min(size, len(matrix) - least)) > 0 and work < SHRINKING.work and not clock.expired():
            count = int(np.clip(SHRINKING.round / cost, *SHRINKING.tries))
            smaller = _reductions(matrix != 0, size, count, rng)
            seen = appraiser(
                from_bits(smaller), np.full(len(smaller), len(matrix) - size), SHRINKING.budget, True
            )
            scores = seen.walled()
            work, cost = work + seen.work.sum() + SHRINKING.cost_of_a_round, 1 + seen.work.mean()
            if scores.max() >= threshold:
                matrix, size = smaller[scores.argmax()].astype(int), min(2 * size, 1 + len(matrix) // 4)
            else:
                size //= 2
    return matrix


def _reductions(joined: np.ndarray, size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """[count, n - size, n - size]. A group is a vertex with those most like it, or those nearest to it."""
    n, real = len(joined), joined.astype(float)
    degrees = real.sum(1)
    unlike = degrees[:, None] + degrees - 2 * real @ real - 2 * real
    apart = -np.linalg.inv(np.diag(degrees + 0.1) - real) if size > 1 else -real
    # Twins are tried as one, or a large cell would leave no tries for the rest.
    odds = 1 / (unlike == 0).sum(1)
    cells, tries = round(odds.sum()), np.arange(count)
    centres = np.resize(np.argsort(rng.exponential(size=n) / odds)[:cells], count)
    # 0 deletes the like vertices, 1 the near ones, and 2 contracts those.
    how = (tries % cells + tries // cells) % 3
    keys = np.where((how == 0)[:, None], unlike[centres], apart[centres] * rng.uniform(0.7, 1, (count, n)))
    keys[tries, centres] = np.where(how == 2, np.inf, -np.inf)
    ranked = np.argsort(keys, 1)
    graphs = np.repeat(joined[None], count, 0)
    inherited = joined[centres] | joined[ranked[:, :size]].any(1) & (how == 2)[:, None]
    inherited[tries, centres] = False
    graphs[tries, centres] = graphs[tries, :, centres] = inherited
    kept = np.sort(ranked[:, size:], 1)
    return graphs[tries[:, None, None], kept[:, :, None], kept[:, None]]
