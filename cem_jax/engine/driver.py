"""One search of one problem with one seed. The device proposes, and only the host's check accepts."""

import math
import time
from dataclasses import replace
from typing import Any

import numpy as np

from cem_jax import backend, limits
from cem_jax.checks.isomorphism import IsomorphismClasses
from cem_jax.checks.verdict import Verdict
from cem_jax.engine import models as axis
from cem_jax.engine.hybrid import Hybrid
from cem_jax.engine.local import Local
from cem_jax.engine.networks import oversize
from cem_jax.engine.paper import Paper
from cem_jax.engine.problem import WALL, Candidate, Problem, Stage
from cem_jax.engine.settings import PATIENCE, Settings
from cem_jax.errors import InputError
from cem_jax.results import History, Result

_METHODS: dict[str, Any] = {"cem": Paper, "local": Local, "hybrid": Hybrid}
_COUNTERS = ("seconds", "compile_seconds", "generations", "evaluations")
_CHECKED_STARTS = 100
_ANY_SCORE = -0.1 * WALL


class Search:
    def __init__(self, problem: Problem, settings: Settings, seed: int, starts: list[np.ndarray]):
        self.problem, self.settings, self.seed = problem, settings, seed
        self.models = settings.models or backend.layout().models
        self.witnesses: list[Result] = []
        self._best: tuple[float, np.ndarray, dict] | None = None  # a near miss: rank, matrix, structure
        self.history = History(np.zeros(0, int), np.zeros((0, self.models), np.float32))
        self._peaks = np.full(self.models, np.nan)  # each model's best rank at the present orders
        self.generations = self.evaluations = 0
        self.seconds = self.compile_seconds = 0.0
        self.diversity = math.nan
        self.finished: str | None = None  # why there is nothing left to do, whatever the budget
        self._orders, self._starts = problem.orders, starts
        self._unchecked = starts[:_CHECKED_STARTS]
        self._method: Any = None
        self._saved: dict[str, np.ndarray] = {}
        self._threshold = _ANY_SCORE if problem.threshold is None else problem.threshold
        self._checked: set[tuple[str, bytes]] = set()
        self._classes = IsomorphismClasses()

    def validate(self) -> None:
        """Refuses sizes that would not fit, before anything is allocated."""
        paper = self.settings.method == "cem"
        # A climb refuses its higher orders only if it reaches them.
        arenas = self.problem.plain(self._orders[:1] if self.problem.colours else self._orders[-1:])
        if paper and (reason := oversize(arenas, self.settings.learning, self.models)):
            raise InputError(reason)
        symbols = self.models * backend.layout().walkers * arenas[-1].landscape.coding.length
        if 16 * symbols > limits.MEMORY_BYTES:
            raise InputError(f"{self.models} models of this order need over {limits.MEMORY_BYTES >> 30} GiB.")

    def budget(self) -> tuple[float, str]:
        """The share of the budget that is spent, and what to say when it reaches 1."""
        generations, seconds = self.settings.generations, self.settings.time_limit
        spent = []
        if generations:
            spent.append((self.generations / generations, f"it ran its {generations:,} generations"))
        if seconds:
            spent.append((self.seconds / seconds, f"it used its {seconds:g} s"))
        patience = PATIENCE[self.settings.method]
        idle = self.seconds - (self.witnesses[-1].seconds if self.witnesses else 0)
        return max(
            spent,
            default=(idle / patience, f"{patience:g} s passed without a find; --time_limit allows more"),
        )

    def advance(self) -> list[Result]:
        """Gives every model a turn, and returns the new witnesses."""
        if self._unchecked and not self.generations and (found := self._check_starts()):
            return found
        start, compiled = time.perf_counter(), axis.compile_seconds
        improving = self.problem.threshold is None or not self.settings.stop_on_find
        most = (self.settings.generations or 2**62) - self.generations
        turn = self._current().run(most, self._threshold, math.inf if improving else self._threshold)
        compiling = axis.compile_seconds - compiled
        self.compile_seconds += compiling
        start += compiling - self.seconds
        found = []
        if turn is None:
            self.finished = "its spaces are small, and were searched many times over"
        else:
            self.generations += turn.generations
            self.evaluations += turn.evaluations
            self.diversity = turn.diversity
            scores = self.problem.untied(turn.scores)
            self._peaks = np.fmax(self._peaks, np.where(scores > _ANY_SCORE, scores, np.nan))
            self.history.add(self.generations, self.problem.sign * self._peaks)
            for candidate in turn.candidates:
                if self.finished or self._method is None:
                    break
                witness = self._check(candidate, start)
                if witness and self.accept(witness):
                    found.append(witness)
        self.seconds = time.perf_counter() - start
        return found

    def _check_starts(self) -> list[Result]:
        """A graph to start from may be a witness already."""
        starts, self._unchecked, found = self._unchecked, [], []
        for matrix in starts:
            if (
                not self.finished
                and len(matrix) in self._orders
                and (verdict := self.problem.check(matrix)).found
            ):
                rank = self.problem.sign * (verdict.score or 0)
                witness = self._record(matrix, verdict, {"space": "given to start from"}, rank)
                if rank >= self._threshold and self.accept(witness):
                    found.append(witness)
        return found

    def _current(self) -> Any:
        if self._method is None:
            learning = self.settings.learning
            stage = Stage(
                self.problem, self._orders, self._starts, self.models, learning, self.seed, self.generations
            )
            self._method = _METHODS[self.settings.method](stage)
            self._method.load(self._saved)
        return self._method

    def _check(self, candidate: Candidate, start: float) -> Result | None:
        score, space, word = candidate
        if score < self._threshold:
            self._consider(candidate)
            return None
        key = (space.name, word[: space.length].tobytes())
        if key in self._checked:
            return None
        if len(self._checked) > 10_000:
            self._checked.clear()
        self._checked.add(key)
        matrix = space.graph(word)
        verdict = self.problem.check(matrix)
        if not verdict.found or len(matrix) not in self._orders:
            self._consider(candidate._replace(score=-math.inf))
            return None
        self.seconds = time.perf_counter() - start
        return self._record(matrix, verdict, space.structure(word), float(self.problem.untied(score)))

    def _consider(self, candidate: Candidate) -> None:
        score, space, word = candidate
        if self._best is None or score > self._best[0]:
            self._best = (score, space.graph(word), space.structure(word))

    def accept(self, witness: Result) -> bool:
        """Takes in a checked witness, new or from the run's folder. False if it is one already held."""
        wanted, n = self.settings.witnesses, len(witness.matrix)
        if wanted > 1 and not self._classes.add(witness.matrix):
            return False
        onward = self.problem.onward(self._orders, n)
        if onward is not None and (orders := onward or range(n, n + 1)) != self._orders:
            self._orders, self._starts = orders, [witness.matrix]
            self._method, self._saved, self._best = None, {}, None
            self._peaks[:] = np.nan
        if onward:
            self.witnesses.append(witness)
            return True
        rivals = [w for w in self.witnesses if onward is None or len(w.matrix) == n]
        earlier = [w for w in self.witnesses if onward is not None and len(w.matrix) != n]
        rivals = sorted([*rivals, witness], key=lambda w: w.rank)[-wanted:]
        self.witnesses = earlier + rivals
        if len(rivals) == wanted:
            if self.settings.stop_on_find and self.problem.threshold is not None:
                self.finished = "it found a witness" if wanted == 1 else f"it collected {wanted} witnesses"
            self._threshold = rivals[0].rank + 1e-5 * abs(rivals[0].rank) + 1e-30
        return True

    def result(self, reason: str) -> Result:
        """The last witness or, without one, the best graph."""
        if self.witnesses:
            final = self.witnesses[-1]
        else:
            assert self._best, "a search takes a turn before it ends"
            rank, matrix, structure = self._best
            misfit = Verdict(None, None, "no quotient was found whose graph has a permitted order")
            verdict = self.problem.judge(matrix) if len(matrix) in self._orders else misfit
            final = self._record(matrix, verdict, structure, rank)
        counters = {name: getattr(self, name) for name in _COUNTERS}
        return replace(
            final, **counters, reason=reason, witnesses=tuple(self.witnesses), history=self.history
        )

    def _record(self, matrix: np.ndarray, verdict: Verdict, structure: dict, rank: float) -> Result:
        problem, counters = self.problem, {name: getattr(self, name) for name in _COUNTERS}
        search = (problem.name, self.seed, self.settings.method, problem.colours, problem.directed)
        return Result(*search, matrix, verdict, structure, rank, **counters)

    def save(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A checkpoint, as JSON and arrays. The witnesses are not in it: each was saved when it was found."""
        arrays = {
            f"method/{name}": a for name, a in (self._method.save() if self._method else self._saved).items()
        }
        arrays |= {"history/generations": self.history.generations, "history/scores": self.history.scores}
        facts = {name: getattr(self, name) for name in _COUNTERS}
        facts["orders"] = [self._orders.start, self._orders.stop]
        if self._best:
            arrays["best"] = self._best[1].astype(np.uint8)
            facts |= {"best_rank": self._best[0], "best_structure": self._best[2]}
        return facts, arrays

    def replay(self, witnesses: list[Result]) -> None:
        """Takes in the witnesses of an earlier run of this search. Like any others, they are checked."""
        for witness in witnesses:
            if not self.problem.check(witness.matrix).found:
                raise InputError(
                    f"A saved witness for {witness.problem} fails its check; the folder was altered."
                )
            self.accept(witness)
            for name in _COUNTERS:
                setattr(self, name, getattr(witness, name))

    def load(self, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
        """Carries on from a checkpoint, after `replay`."""
        if not self.finished or facts["generations"] > self.generations:
            for name in _COUNTERS:
                setattr(self, name, facts[name])
        self.history = History(arrays["history/generations"], arrays["history/scores"])
        if range(*facts["orders"]) == self._orders:
            self._saved = {n.removeprefix("method/"): a for n, a in arrays.items() if n.startswith("method/")}
            if len(self.history.scores):
                self._peaks = self.problem.sign * self.history.scores[-1]
            if "best" in arrays:
                self._best = (facts["best_rank"], arrays["best"].astype(int), facts["best_structure"])
