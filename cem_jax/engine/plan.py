"""All that the engine knows of a problem."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cem_jax.checks.verdict import Verdict
from cem_jax.engine.protocols import Candidate, Method, Patience, Walk
from cem_jax.scores.score import WALL, Score, compress, expand
from cem_jax.settings import Settings
from cem_jax.spaces.space import Space

ANY_SCORE = -0.1 * WALL  # every graph that meets the constraints reaches this


@dataclass(frozen=True)
class Family:
    """Spaces with one encoding, the likeliest first, and how to score and walk them. There may be no end."""

    spaces: Iterator[Space]
    score: Score | None  # None for a walk on the host, which has its own
    walk: Walk
    share: float = 1.0  # of the work
    delay: int = 0  # turns before it starts, so that an easy problem compiles little
    at_once: int = 1  # of its spaces, those that get a turn before any gets a second


@dataclass(frozen=True)
class Scale:
    """How to read a problem's scores. The value is what users see: a margin, or an objective's value."""

    threshold: float = ANY_SCORE  # the least score that is worth a check
    sign: int = 1  # -1 where a lower value is better
    tight: float | None = None  # the score of graphs that meet a bound with equality
    whole: bool = False  # whether scores are whole numbers, less a fraction that breaks ties
    comparable: bool = False  # whether the best score anywhere shows where to look, as for an objective

    @property
    def open_ended(self) -> bool:
        """Whether more is always better, so that no witness ends the search."""
        return self.threshold == ANY_SCORE

    def untied(self, scores: Any) -> Any:
        return np.ceil(scores) if self.whole else scores

    def value(self, scores: Any) -> Any:
        return self.sign * expand(self.untied(scores))

    def score(self, value: float | None) -> float:
        return -math.inf if value is None else float(compress(self.sign * value))


@dataclass(frozen=True)
class Plan:
    orders: range
    families: Callable[[range, np.random.Generator, Patience], list[Family]]  # for local search
    plain: Callable[[range], list[tuple[Space, Score]]]  # where the paper's method searches
    scale: Scale
    check: Callable[[np.ndarray], Verdict]
    onward: Callable[[range, int], range | None] = lambda orders, found: None  # the orders after a find
    measure: Callable[[np.ndarray], float | None] | None = None  # a miss's value, where the check gives none
    starts: Sequence[np.ndarray] = ()  # graphs to start from
    lessons: Mapping[str, np.ndarray] = field(default_factory=dict)  # of the search of another order
    glance: Callable[[range, float], list[Candidate]] = lambda orders, threshold: []  # at other claims' finds
    shrink: Callable[[np.ndarray, range, float], np.ndarray] = lambda matrix, orders, threshold: matrix
    describe: Callable[[np.ndarray], dict[str, Any]] = lambda matrix: {}  # adds to a witness's structure
    method: Callable[["Plan", Settings, int], Method] | None = None  # a local search that needs no families
