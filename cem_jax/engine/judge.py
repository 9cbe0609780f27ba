"""Which of a method's candidates go to the check, and the best graph among those that are no witness."""

import hashlib
import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cem_jax import clock
from cem_jax.checks.verdict import Verdict
from cem_jax.engine import hosts
from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import Candidate
from cem_jax.engine.tuning import TURNS

_REMEMBERED = 10_000  # graphs that have been checked
_TINY = 1e-7  # a threshold this small is "anything above equality"
_MISFIT = Verdict(None, None, "no graph of a permitted order was found")
_UNFINISHED = Verdict(None, None, "undecided: the search ended before its check did; verify can finish it")


class NearMiss(NamedTuple):
    score: float
    matrix: np.ndarray
    structure: dict[str, Any]


def judge_fully(plan: Plan, matrix: np.ndarray) -> Verdict:
    """The check's verdict, with a score for a graph that is no witness even where the check gives none."""
    verdict = plan.check(matrix)
    return replace(verdict, score=plan.measure(matrix)) if plan.measure and not verdict.found else verdict


class Judge:
    def __init__(self, plan: Plan, shrinks: bool):
        self._plan, self._shrinks = plan, shrinks
        self._checked: set[bytes] = set()
        self._ties = self._turns_to_tie = 0
        self.best: NearMiss | None = None

    def check(self, matrix: np.ndarray, orders: range) -> Verdict:
        """Host 0 decides, since the time may run out on one host and not on another."""
        return hosts.from_leader(lambda: self._plan.check(matrix)) if len(matrix) in orders else _MISFIT

    def examine(
        self, candidate: Candidate, threshold: float, orders: range
    ) -> tuple[np.ndarray, Verdict, dict[str, Any]] | None:
        """The candidate's graph or a smaller one, its verdict and its structure, if it passes the check."""
        score, space, word = candidate
        if score < threshold:
            self._consider(candidate)
            if not self._is_a_tie_to_check(score, threshold):
                return None
        matrix = space.graph(word)
        key = hashlib.blake2b(matrix.astype(np.uint8).tobytes(), digest_size=16).digest()
        if key in self._checked:
            return None
        if len(self._checked) > _REMEMBERED:
            self._checked.clear()
        self._checked.add(key)
        try:
            if self._shrinks and score >= threshold and len(matrix) in orders:
                smaller = hosts.from_leader(lambda: self._plan.shrink(matrix, orders, threshold))
                if len(smaller) < len(matrix) and (verdict := self.check(smaller, orders)).found:
                    structure = {"space": space.structure(word)["space"], "shrunk_from": len(matrix)}
                    return smaller, verdict, structure
            verdict = self.check(matrix, orders)
        except clock.Expired:
            self._consider(candidate)
            raise
        if not verdict.found:
            # If the check bears out the score, its other reason for refusing the graph is worth showing.
            true = math.isclose(self._plan.scale.score(verdict.score), score, rel_tol=TURNS.tie_width)
            self._consider(candidate if true else candidate._replace(score=-math.inf))
        return (matrix, verdict, space.structure(word)) if verdict.found else None

    def _is_a_tie_to_check(self, score: float, threshold: float) -> bool:
        """Rounding may hide a margin. But most ties are true equalities, so ever fewer are checked."""
        self._turns_to_tie -= 1
        if self._turns_to_tie > 0 or score < threshold - TURNS.tie_width * abs(threshold) - _TINY:
            return False
        self._ties += 1
        self._turns_to_tie = TURNS.tie_interval + self._ties
        return True

    def _consider(self, candidate: Candidate) -> None:
        score, space, word = candidate
        if self.best is None or score > self.best.score:
            self.best = NearMiss(score, space.graph(word), space.structure(word))

    def near_miss(self, orders: range) -> tuple[NearMiss, Verdict]:
        """The best graph, with what a check can say of it in the time that is left."""
        if self.best is None:  # the search stopped before it had scored anything
            space, _ = self._plan.plain(orders)[0]
            self._consider(Candidate(-math.inf, space, space.sample(np.random.default_rng(0), 1)[:, 0]))
        assert self.best
        matrix = self.best.matrix
        if len(matrix) not in orders:
            return self.best, _MISFIT
        try:
            return self.best, hosts.from_leader(lambda: judge_fully(self._plan, matrix))
        except clock.Expired:
            return self.best, _UNFINISHED
