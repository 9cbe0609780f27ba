"""What a search has spent, and whether it may go on."""

import math
import sys
from typing import NamedTuple

from cem_jax.settings import PATIENCE, Settings

UNLIMITED = sys.maxsize  # generations


class Effort(NamedTuple):
    seconds: float = 0.0  # compilation aside
    compile_seconds: float = 0.0
    generations: int = 0
    evaluations: int = 0

    def plus(self, more: "Effort") -> "Effort":
        return Effort(*(own + other for own, other in zip(self, more)))  # type: ignore[arg-type]


class Budget(NamedTuple):
    """What a search may still spend."""

    seconds: float
    generations: int
    spent: float  # as a share
    reason: str  # to give when that reaches 1


def remaining(settings: Settings, effort: Effort, last_find: float) -> Budget:
    """With no limit of either kind, the time since the last find is limited."""
    generations, seconds = settings.generations, settings.time_limit
    if not generations and not seconds:
        patience, idle = PATIENCE[settings.method], effort.seconds - last_find
        reason = f"{patience:g} s passed without a find; --time_limit allows more"
        return Budget(patience - idle, UNLIMITED, idle / patience, reason)
    shares = [(effort.seconds / seconds, f"it used its {seconds:g} s")] if seconds else []
    if generations:
        shares.append((effort.generations / generations, f"it ran its {generations:,} generations"))
    left = generations - effort.generations if generations else UNLIMITED
    return Budget((seconds or math.inf) - effort.seconds, left, *max(shares))
