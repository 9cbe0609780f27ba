"""What every score provides. A higher score is better, and a witness has one that reaches a threshold."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from cem_jax.folds import namespace
from cem_jax.programs import Devices

WALL = 1e30  # scores at or below -WALL belong to graphs that break a constraint or have no score
HUGE = 1e20  # beyond this, a score grows as the logarithm of its value, and so stays short of the wall


class Scores(NamedTuple):
    """[..., B] each. The violation of the constraints is 0 when they are met."""

    score: Any
    violation: Any

    def finite(self) -> "Scores":
        """NaN would come first in `top_k`, so it is put behind the wall here."""
        xp = namespace(self.score)
        score = xp.where(xp.isnan(self.score), -1e3 * WALL, xp.clip(self.score, -1e3 * WALL, WALL))
        return Scores(score, xp.minimum(xp.where(xp.isnan(self.violation), xp.inf, self.violation), 1e7))

    def walled(self) -> Any:
        """One number a graph, by which any that meets the constraints beats any that does not."""
        return namespace(self.score).where(self.violation > 0, -WALL * (1 + self.violation), self.score)

    def connected(self, unreached: Any) -> "Scores":
        """Puts disconnected graphs behind a wall that slopes toward the connected ones."""
        xp = namespace(self.score, unreached)
        return Scores(
            xp.where(unreached > 0, -WALL * (1 + unreached), self.score),
            xp.where(unreached > 0, 1e3 * unreached, self.violation),
        )


class Score(Protocol):
    """A hashable record, which keys the programs that hold it."""

    def __call__(self, batch: Any) -> Scores:
        """Of one model's batch, in 32 bits, to be fused into a compiled program."""

    @property
    def peers(self) -> tuple["Score", ...]:
        """The scores, this one among them, that share a compiled program."""
        return (self,)

    def among(self, peers: tuple["Score", ...], which: Any, batch: Any) -> Scores:
        """Equals `peers[which](batch)`, where `which` is data."""
        return self(batch)

    def on_host(self, batches: Any, devices: Devices) -> Scores:
        """Of every model's batch, [M, B], in 64 bits, with nothing compiled for this score alone."""

    def fuses(self, sample: Callable[[], tuple[Any, Devices]]) -> bool:
        """Whether it can be compiled, and 32 bits then tell apart the graphs of the sample."""

    def cost(self, space: Any) -> float:
        """Rough nanoseconds for one graph of the space on a CPU core. Work is shared out by this."""

    def host_cost(self, space: Any) -> float:
        """The nanoseconds that `on_host` takes for one graph, beyond its `cost`."""
        return 0.0


class SlowScore(Protocol):
    """One that is paid for graph by graph. It takes padded matrices, [B, N, N], and their orders, [B]."""

    def violation(self, graphs: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """[B]: of the class, and of those constraints that cost little."""

    def keys(self, graphs: np.ndarray, orders: np.ndarray) -> list[bytes]:
        """Graphs with one key have one score."""

    def __call__(self, graphs: np.ndarray, orders: np.ndarray) -> tuple[np.ndarray, float]:
        """The walled scores, and the work of a graph. Only the user's own code is timed by a clock."""


def compress(values: Any) -> Any:
    """From values to scores, in the same order. Only 64 bits can hold a value that needs it."""
    if namespace(values) is not np:
        return values
    size = np.maximum(np.abs(values), HUGE)
    return np.where(size > HUGE, np.copysign(HUGE * (1 + np.log(size / HUGE)), values), values)


def expand(scores: Any) -> Any:
    """The inverse of `compress`."""
    size = np.clip(np.abs(scores), HUGE, 660 * HUGE)
    return np.where(size > HUGE, np.copysign(HUGE * np.exp(size / HUGE - 1), scores), scores)


def reaching(scores: Any, target: float, tolerance: Any) -> Any:
    """Lifts the scores that fall short of the target by no more than rounding, so that they get checked."""
    xp = namespace(scores)
    rounded = np.dtype(scores.dtype).type(np.clip(target, -WALL, WALL))
    least = rounded if float(rounded) >= target else np.nextafter(rounded, rounded.dtype.type(np.inf))
    return xp.where((scores < least) & (scores >= least - tolerance), least, scores)


def told_apart(values: np.ndarray, error_64: np.ndarray, error_32: np.ndarray) -> bool:
    """Whether 32 bits tell apart nine in ten of the neighbouring values that 64 bits do."""
    values, error_64, error_32 = (np.ravel(a) for a in np.broadcast_arrays(values, error_64, error_32))
    order = [i for i in np.argsort(values) if np.isfinite(values[i])]
    gaps = np.diff(values[order])
    apart = gaps > error_64[order[1:]]
    merged = apart & ~(gaps > error_32[order[1:]])
    sizes = np.abs(values[order])
    in_range = (sizes == 0) | ((sizes > 1 / HUGE) & (sizes < HUGE))
    return bool(in_range.all() and merged.sum() <= 0.1 * apart.sum())
