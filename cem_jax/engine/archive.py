"""The witnesses of one search, and what they imply: the orders left to search, and the score to beat."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from cem_jax.checks.isomorphism import IsomorphismClasses
from cem_jax.checks.verdict import Verdict
from cem_jax.engine.budget import Effort
from cem_jax.engine.plan import Plan
from cem_jax.engine.tuning import TURNS
from cem_jax.settings import Settings

_SAME_VALUE = 1e-14  # relative; the checks of isomorphic graphs can differ by this
_TIED = 1e-12  # and those of other graphs that have one value


@dataclass(frozen=True, eq=False)
class Finding:
    """A graph with its verdict, and how the search came by it."""

    matrix: np.ndarray
    verdict: Verdict
    structure: dict[str, Any]  # the space, and the symmetry or quotient, that the graph came from
    score: float
    effort: Effort


def _rounding(score: float) -> float:
    """How far the search's score for a graph may lie from the check's."""
    return TURNS.tie_width * (1 + abs(score))


class Archive:
    def __init__(self, plan: Plan, settings: Settings):
        self._plan, self._wanted = plan, settings.witnesses
        self.improving = plan.scale.open_ended or not settings.stop_on_find  # whether better witnesses matter
        self.orders, self.threshold = plan.orders, plan.scale.threshold
        self._steps: list[Finding] = []  # each led on to other orders
        self._rivals: list[Finding] = []  # at the last orders, the best last
        self._classes = IsomorphismClasses()

    @property
    def witnesses(self) -> list[Finding]:
        return self._steps + self._rivals

    @property
    def complete(self) -> bool:
        return len(self._rivals) == self._wanted and not self.improving

    def add(self, witness: Finding) -> bool:
        """Takes in a checked witness, unless it is already held or would displace none that is."""
        if self._plan.scale.open_ended and self._wanted > 1:
            return self._add_if_best(witness)
        n, full = len(witness.matrix), len(self._rivals) == self._wanted
        if full:
            own, worst = self._checked_score(witness), self._checked_score(self._rivals[0])
            if not own - _SAME_VALUE * abs(own) > worst:
                self._raise_threshold(witness)
                return False
        if self._wanted > 1 and not self._classes.add(witness.matrix):
            return False
        onward = self._plan.onward(self.orders, n)
        if onward is not None:
            self.orders = onward or range(n, n + 1)
        if onward:
            self._steps.append(witness)
            return True
        self._rivals = sorted([*self._rivals, witness], key=self._checked_score)[-self._wanted :]
        if len(self._rivals) == self._wanted:
            self._raise_threshold(self._rivals[0])
        return True

    def _add_if_best(self, witness: Finding) -> bool:
        """The threshold stays above the best value, so that the search goes on as it would for one graph."""
        own = self._checked_score(witness)
        best = max(map(self._checked_score, self._rivals), default=-math.inf)
        tied = own == best or (math.isclose(own, best, rel_tol=_TIED) and bool(own % 1 or best % 1))
        if own > best and not tied:
            self._rivals, self._classes, tied = [], IsomorphismClasses(), True
        self._raise_threshold(witness)
        if not (tied and len(self._rivals) < self._wanted and self._classes.add(witness.matrix)):
            return False
        self._rivals.append(witness)
        return True

    @property
    def least_tie(self) -> float | None:
        """The least score of a graph that may attain the best value, while more of those are wanted."""
        if not (self._plan.scale.open_ended and 0 < len(self._rivals) < self._wanted):
            return None
        best = self._checked_score(self._rivals[-1])
        return math.nextafter(best - 1, best) if self._plan.scale.whole else best - _rounding(best)

    def holds(self, matrix: np.ndarray) -> bool:
        """Whether a graph like this one is among several that were collected."""
        return matrix in self._classes

    def _checked_score(self, witness: Finding) -> float:
        return self._plan.scale.score(witness.verdict.score)

    def _raise_threshold(self, witness: Finding) -> None:
        """Just above the witness. Its own score may be higher by rounding, and must not pass again."""
        checked = self._checked_score(witness)
        rounded = witness.score if witness.score <= checked + _rounding(checked) else checked
        self.threshold = max(self.threshold, math.nextafter(max(checked, rounded), math.inf))
