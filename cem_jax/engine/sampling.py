"""Scores given words from the host, outside any compiled loop."""

import math
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from cem_jax import backend
from cem_jax.engine.tuning import ANNEALING, FUSING
from cem_jax.programs import Devices, stack
from cem_jax.scores.score import Score
from cem_jax.spaces.space import Encoding, Space, pad


def _decode(encoding: Encoding, tables: Any, words: Array) -> Any:
    return encoding.decode(tables, words.astype(jnp.int32))


def devices(models: int, work: float) -> Devices:
    """For one step of this much work. Splitting a short one among the cores costs more than it saves."""
    cores = backend.host().devices
    if work < FUSING.shared_step:
        return Devices(cores[:1], wide=False, hasty=True)
    return Devices(cores[: math.gcd(models, len(cores))], wide=False)


def _batches(score: Score, space: Space, words: np.ndarray) -> tuple[Any, Devices]:
    where = devices(len(words), len(words) * words.shape[-1] * score.cost(space))
    tables = stack([space.tables(space.capacity)] * len(words))
    return where.run(_decode, (space.encoding,), (tables, words.astype(np.uint8))), where


def lanes(score: Score, space: Space, usual: int) -> int:
    """How many graphs a model scores at once: few, where a batch is no quicker than its graphs in turn."""
    slow = score.cost(space) >= ANNEALING.slow_score or space.encoding.size > ANNEALING.large_order
    return ANNEALING.few_walkers if slow else usual


def on_host(score: Score, space: Space, words: np.ndarray) -> np.ndarray:
    """[M, L, B] padded words -> [M, B] scores in 64 bits. A slow score gets them a few at a time."""
    count = words.shape[-1]
    width = lanes(score, space, count)
    tiles = np.split(words[..., np.arange(count + -count % width) % count], -(-count // width), -1)
    return np.hstack([score.on_host(*_batches(score, space, tile)).walled() for tile in tiles])[:, :count]


def fuses(score: Score, space: Space) -> bool:
    """Asks the score, with random words in the shape that a walk steps with, so as to share its programs."""

    def sample() -> tuple[Any, Devices]:
        rng, count = np.random.default_rng(0), lanes(score, space, FUSING.walkers)
        words = [space.sample(rng, count) for _ in range(FUSING.models)]
        return _batches(score, space, np.array([pad(own, space.capacity) for own in words]))

    return score.fuses(sample)
