"""The settings of a search, validated once."""

import math
from dataclasses import dataclass, field
from typing import Any

from cem_jax import limits
from cem_jax.errors import InputError

METHODS = ("hybrid", "cem", "local")
PATIENCE = {"hybrid": 60.0, "local": 60.0, "cem": 300.0}  # seconds without a find, where no budget is given


@dataclass(frozen=True)
class Learning:
    """The parameters of the cross-entropy method, with the defaults of arXiv:2403.20055."""

    batch_size: int = 200
    learn_share: float = 0.1
    survive_share: float = 0.025
    hidden: tuple[int, ...] = (72, 12)
    learning_rate: float = 0.003
    random_start: float = 0.005
    random_factor: float = 1.1
    random_wait: int = 10
    random_max: float = 0.025
    # A flax module from an observation to the logits of the symbols. One that holds a list has no hash.
    policy: Any = field(default=None, hash=False)
    optimizer: Any = None  # an optax transformation, in place of Adam

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", tuple(self.hidden))
        _within("batch_size", self.batch_size, 1, limits.BATCH)
        _within("learn_share", self.learn_share, 1e-9, 1)
        _within("survive_share", self.survive_share, 0, 1)
        _within("the number of hidden layers", len(self.hidden), 1, 16)
        for width in self.hidden:
            _within("a hidden size", width, 1, 8192)
        _within("learning_rate", self.learning_rate, 0, 1e3)
        _within("random_max", self.random_max, 0, 1)
        _within("random_start", self.random_start, 0, self.random_max)
        _within("random_factor", self.random_factor, 1, 1e3)
        _within("random_wait", self.random_wait, 1, 2**30)

    @property
    def elites(self) -> int:
        return max(1, round(self.learn_share * self.batch_size))

    @property
    def survivors(self) -> int:
        return max(1, round(self.survive_share * self.batch_size))


@dataclass(frozen=True)
class Settings:
    method: str = "hybrid"
    models: int | None = None  # None leaves it to the backend
    generations: int | None = None
    time_limit: float | None = None
    stop_on_find: bool = True
    witnesses: int = 1  # to collect, distinct up to isomorphism
    learning: Learning = field(default_factory=Learning)

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"The method {self.method!r} is not one of {', '.join(METHODS)}.")
        _within("models", self.models, 1, limits.MODELS)
        _within("generations", self.generations, 1, 2**31 - 1)
        _within("time_limit", self.time_limit, 0.001, math.inf)
        _within("witnesses", self.witnesses, 1, 10**6)


def _within(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise InputError(f"{name} must be between {low:,} and {high:,}, not {value}.")
