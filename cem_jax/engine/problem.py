"""What the engine needs to know of a problem."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from cem_jax.checks.verdict import Verdict
from cem_jax.engine.settings import Learning
from cem_jax.spaces.space import Coding, Form, Space, Tables

WALL = 1e30  # ranks at or below -WALL belong to graphs that break a constraint or have no score
_CANDIDATES = 24  # a turn, spread from the highest score to the lowest


class Score(NamedTuple):
    """[B] each. A higher value is better; the violation of the constraints is 0 when they are met."""

    value: Array
    violation: Array

    def finite(self) -> "Score":
        """NaN ranks first in `top_k`, so it is put behind the wall here."""
        value = jnp.where(jnp.isnan(self.value), -1e3 * WALL, jnp.clip(self.value, -1e3 * WALL, WALL))
        return Score(value, jnp.minimum(jnp.where(jnp.isnan(self.violation), jnp.inf, self.violation), 1e7))

    def rank(self) -> Array:
        return jnp.where(self.violation > 0, -WALL * (1 + self.violation), self.value)


@dataclass(frozen=True, eq=False)
class Landscape:
    """A coding and its score. This is what gets compiled; its arenas differ only in their data."""

    coding: Coding
    score: Callable[[Tables, Any, Any], Score]  # of the tables, the arena's parameters and a decoded batch
    guide: Callable[[Tables, Any, Any], Score] | None = None  # a smoother score with the same witnesses
    # The guide of one word, which may stop once it is known to lie below a floor, and the work it took.
    bounded: Callable[[Tables, Form, Array], tuple[Array, Array]] | None = None
    counts_copies: bool = False  # see `backend.compiler_options`

    def evaluate(self, tables: Tables, parameters: Any, form: Form, guided: bool = False) -> Score:
        score = self.guide if guided and self.guide else self.score
        return score(tables, parameters, self.coding.decode(tables, form)).finite()

    def rank(self, tables: Tables, parameters: Any, words: Array) -> Array:
        tables = self.coding.prepare(tables)
        return self.evaluate(tables, parameters, self.coding.enter(tables, words.astype(jnp.int32))).rank()


@dataclass(frozen=True, eq=False)
class Arena:
    """One space in which to search one problem."""

    landscape: Landscape
    space: Space
    cost: float  # rough nanoseconds for one score on a CPU core. Work is shared out by this, not by a clock
    parameters: Any = ()
    unit: float = 1.0  # scores are divided by this when arenas are compared
    one_by_one: bool = False  # whether a batch is no quicker than its graphs in turn
    looser: Callable[[], list["Arena"]] = list  # arenas with less symmetry, which hold all of these graphs


@dataclass(frozen=True)
class Family:
    """Arenas of one landscape whose scores can be compared, the likeliest first. There may be no end."""

    arenas: Iterator[Arena]
    share: float = 1.0  # of the work
    opens: float = 0.0  # the nanoseconds of work that come first, so that easy problems compile little


@dataclass(frozen=True)
class Problem:
    name: str
    orders: range
    families: Callable[[range, np.random.Generator], list[Family]]
    plain: Callable[[range], list[Arena]]  # where the paper's method searches
    check: Callable[[np.ndarray], Verdict]
    threshold: float | None  # the least score that is worth a check; None when more is always better
    onward: Callable[[range, int], range | None] = lambda orders, found: None  # the orders after a find
    sign: int = 1  # what users call the score, times this, is the rank
    note: str = ""  # to print at the start
    tight: float | None = None  # the score of graphs that meet a bound with equality
    objective: bool = False  # whether it asks for the best graph, and not for a counterexample
    whole: bool = False  # whether scores are whole numbers, less a fraction that breaks ties
    colours: int = 0  # of a colouring
    directed: bool = False
    orient: Callable[[np.ndarray], np.ndarray] = np.asarray  # a user's graph, as the score reads it
    measure: Callable[[np.ndarray], float | None] | None = None  # a score, where the check gives none

    def untied(self, ranks: Any) -> Any:
        return np.ceil(ranks) if self.whole else ranks

    def judge(self, matrix: np.ndarray) -> Verdict:
        verdict = self.check(matrix)
        return replace(verdict, score=self.measure(matrix)) if self.measure and not verdict.found else verdict


class Stage(NamedTuple):
    """What a method is asked to search: a problem at some orders, until the next find."""

    problem: Problem
    orders: range
    starts: list[np.ndarray]
    models: int
    learning: Learning
    seed: int
    generation: int  # at which the stage begins


class Walkers(NamedTuple):
    """One model's local search."""

    words: Any  # [L, B] uint8
    best_words: Any  # [L, B] uint8, since each walker's restart
    best: Any  # [B] their ranks
    dials: Any  # [D, B] what else the kind of walk remembers; all 0 at a fresh start

    def moved(
        self, coding: Coding, tables: Tables, form: Form, best_form: Form, best: Array, dials: Array
    ) -> "Walkers":
        both = coding.leave(tables, jnp.concatenate([form, best_form], -1)).astype(jnp.uint8)
        words, best_words = jnp.split(both, 2, -1)
        return Walkers(words, jnp.where(best > self.best, best_words, self.best_words), best, dials)


class Candidate(NamedTuple):
    score: float
    space: Space
    word: np.ndarray


class Turn(NamedTuple):
    """What one turn of all models did."""

    generations: int
    evaluations: int
    scores: np.ndarray  # [M] the best of each model
    candidates: list[Candidate]
    diversity: float = np.nan  # the share of symbols in which two of a network's samples differ


def candidates(
    spaces: list[Space], words: np.ndarray, scores: np.ndarray, threshold: float
) -> list[Candidate]:
    """Of each model's words, [M, L, B], some that reach the threshold, and the best one that does not."""
    passing = np.argwhere(scores >= threshold)
    passing = passing[np.argsort(-scores[tuple(passing.T)], kind="stable")]
    spaced = passing[np.unique(np.linspace(0, len(passing) - 1, min(len(passing), _CANDIDATES), dtype=int))]
    failing = np.unravel_index(np.where(scores < threshold, scores, -np.inf).argmax(), scores.shape)
    return [Candidate(float(scores[m, b]), spaces[m], words[m, :, b].copy()) for m, b in [*spaced, failing]]
