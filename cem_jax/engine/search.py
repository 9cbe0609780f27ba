"""One search of one plan with one seed. A method proposes, and only the host's check accepts."""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cem_jax import backend, clock, limits
from cem_jax.engine import hosts
from cem_jax.engine.archive import Archive, Finding
from cem_jax.engine.beside import accompanied
from cem_jax.engine.budget import Budget, Effort, remaining
from cem_jax.engine.hybrid import local_search
from cem_jax.engine.judge import Judge, NearMiss
from cem_jax.engine.plan import ANY_SCORE, Plan
from cem_jax.engine.protocols import LESSONS, Candidate, Method, Turn, saved_under
from cem_jax.engine.survey import Survey
from cem_jax.errors import InputError
from cem_jax.history import History
from cem_jax.settings import PATIENCE, Settings

_CHECKED_STARTS = 100
_TIES = 2  # graphs of the best value that are looked at in one turn
_RECONSIDERING = 0.1  # of the time limit, for graphs from another order


def _method(plan: Plan, settings: Settings, seed: int) -> Method:
    if settings.method == "cem":
        from cem_jax.engine.paper import Paper  # flax is slow to import

        return Paper(plan, settings, seed)
    if plan.method:
        return plan.method(plan, settings, seed)
    return accompanied(local_search, plan, settings, seed)


def validate(plan: Plan, settings: Settings) -> None:
    """Refuses sizes that would not fit, before anything is allocated."""
    if settings.method == "cem":
        _method(plan, settings, 0)
    if plan.method:  # it bounds its own memory
        return
    space, _ = plan.plain(plan.orders[-1:])[-1]
    if 16 * settings.model_count * backend.LANES * space.capacity > limits.MEMORY_BYTES:
        raise InputError(f"{settings.models} models of this order need over {limits.MEMORY_BYTES >> 30} GiB.")


class Search:
    def __init__(self, plan: Plan, settings: Settings, seed: int, interrupted: Callable[[], object] = bool):
        self.plan, self.settings, self.seed, self._interrupted = plan, settings, seed, interrupted
        # Shrinking would lose the best margin, and make many witnesses one. The paper's method has none.
        shrinks = settings.stop_on_find and settings.witnesses == 1 and settings.method != "cem"
        self.archive, self._judge = Archive(plan, settings), Judge(plan, shrinks)
        self.effort, self.history = Effort(), History.empty(settings.model_count)
        self.diversity = math.nan
        self._peaks = np.full(settings.model_count, np.nan)  # each model's best value at the present orders
        self._starts, self._unchecked = plan.starts, list(plan.starts[:_CHECKED_STARTS])
        self._method: Method | None = None
        self._saved = dict(plan.lessons)  # for the method to begin from
        self._exhausted = False
        self.survey: Survey | None = None  # set by whoever wants one

    @property
    def finished(self) -> str | None:
        """Why there is nothing left to do, whatever the budget."""
        if self.archive.complete:
            wanted = self.settings.witnesses
            return "it found a witness" if wanted == 1 else f"it collected {wanted} witnesses"
        return "its spaces are small, and were gone through" if self._exhausted else None

    @property
    def budget(self) -> Budget:
        last_find = max((witness.effort.seconds for witness in self.archive.witnesses), default=0)
        return remaining(self.settings, self.effort, last_find)

    @property
    def over(self) -> bool:
        return bool(self.finished) or self.budget.spent >= 1

    @property
    def witnesses(self) -> list[Finding]:
        return self.archive.witnesses

    @property
    def lessons(self) -> dict[str, np.ndarray]:
        """What the method has learnt that serves any order."""
        saved = self._method.save() if self._method else self._saved
        return {name: array for name, array in saved.items() if name.startswith(LESSONS)}

    def close(self) -> None:
        """Ends any process that it has started."""

    def advance(self) -> list[Finding]:
        """Gives the models a turn, and returns the new witnesses."""
        found: list[Finding] = []
        with (
            clock.running(self.budget.seconds, self._interrupted) as watch,
            contextlib.suppress(clock.Expired),
        ):
            if self._unchecked and not self.effort.generations:
                self._check_starts(found)
            elif turn := self._turn():
                self._check_candidates(turn.candidates, watch, found)
                self._collect_ties(turn, watch, found)
        self.effort = self._effort_by(watch)
        return found

    def reconsider(self, graphs: Sequence[np.ndarray] = ()) -> list[Finding]:
        """Tries these graphs, or else other claims' finds, however much of the budget is spent."""
        found: list[Finding] = []
        limit = (self.settings.time_limit or PATIENCE[self.settings.method]) * (
            _RECONSIDERING if graphs else 1
        )
        with clock.running(limit, self._interrupted) as watch, contextlib.suppress(clock.Expired):
            orders, threshold = self.archive.orders, self.archive.threshold
            if graphs:
                self._unchecked = list(graphs)
                self._check_starts(found, "a graph of the next order, less a vertex")
            else:
                self._check_candidates(
                    hosts.from_leader(lambda: self.plan.glance(orders, threshold)), watch, found
                )
        self.effort = self._effort_by(watch)
        return found

    def _effort_by(self, watch: clock.Clock) -> Effort:
        """With the time of the present turn so far, on the slowest host."""
        seconds, compile_seconds = hosts.greatest(watch.seconds, watch.compile_seconds)
        return self.effort.plus(Effort(seconds, compile_seconds))

    def _check_starts(self, found: list[Finding], origin: str = "given to start from") -> None:
        """A graph to start from may be a witness already."""
        while self._unchecked and not self.finished:
            hosts.unless_expired(clock.poll)
            matrix = self._unchecked.pop(0)
            verdict = self._judge.check(matrix, self.archive.orders)
            if verdict.found:
                score = self.plan.scale.score(verdict.score)
                self._take(Finding(matrix, verdict, {"space": origin}, score, self.effort), found)

    def _take(self, witness: Finding, found: list[Finding]) -> None:
        if self.accept(witness):
            witness.structure.update(self.plan.describe(witness.matrix))
            found.append(witness)

    def _turn(self) -> Turn | None:
        if self._method is None:
            plan = replace(self.plan, orders=self.archive.orders, starts=self._starts)
            method = _method(plan, self.settings, self.seed)
            method.init(self.effort.generations, self._saved)
            self._method = method
        threshold = self.archive.threshold
        if self.plan.method and (least := self.archive.least_tie) is not None:  # it shows no walkers' words
            threshold = least
        with self.survey.watching() if self.survey else contextlib.nullcontext():
            turn = self._method.step(self.budget.generations, threshold, not self.archive.improving)
        if turn is None:
            self._exhausted = True
            return None
        self.effort = self.effort.plus(Effort(0, 0, turn.generations, turn.evaluations))
        self.diversity = turn.diversity
        self._record(turn)
        if self.survey:
            self.survey.note_turn(turn)
        return turn

    def _record(self, turn: Turn) -> None:
        scores = turn.scores[None, None] if turn.course is None else turn.course
        scale = self.plan.scale  # the means come with no fractions that break ties
        values = [scale.value(scores[0]), *replace(scale, whole=False).value(scores[1:])]
        best, *means = np.where(scores > ANY_SCORE, values, np.nan)
        peaks = (np.fmax if self.plan.scale.sign > 0 else np.fmin).accumulate(np.vstack([self._peaks, best]))
        generations = self.effort.generations - np.arange(len(best))[::-1]
        orders, self._peaks = np.full(len(best), self.archive.orders.start), peaks[-1]
        self.history.extend(History(generations, peaks[1:], orders, *means))

    def _check_candidates(
        self, candidates: list[Candidate], watch: clock.Clock, found: list[Finding]
    ) -> None:
        orders = self.archive.orders
        for candidate in candidates:
            if self.finished or self.archive.orders != orders:
                return
            if passed := self._judge.examine(candidate, self.archive.threshold, orders):
                (matrix, verdict, structure), scale = passed, self.plan.scale
                shrunk = "shrunk_from" in structure
                score = scale.score(verdict.score) if shrunk else scale.untied(candidate.score)
                self._take(Finding(matrix, verdict, structure, float(score), self._effort_by(watch)), found)

    def _collect_ties(self, turn: Turn, watch: clock.Clock, found: list[Finding]) -> None:
        """Further graphs that attain an objective's best value. They fall just short of the threshold."""
        if (least := self.archive.least_tie) is None:
            return
        ties = [candidate for candidate in turn.candidates if candidate.score >= least]
        for space, words, scores in turn.walked:
            places = np.flatnonzero(scores >= least)
            ties += [Candidate(float(scores[b]), space, words[: space.length, b]) for b in places]
        rng = np.random.default_rng(self.effort.generations)
        for score, space, word in (ties[i] for i in rng.permutation(len(ties))[:_TIES]):
            if not self.archive.holds(matrix := space.graph(word)):
                verdict, score = self._judge.check(matrix, self.archive.orders), self.plan.scale.untied(score)
                if verdict.found:
                    effort = self._effort_by(watch)
                    self._take(Finding(matrix, verdict, space.structure(word), float(score), effort), found)

    def accept(self, witness: Finding) -> bool:
        """Takes in a checked witness. If the orders change, the method starts again, from that graph."""
        orders = self.archive.orders
        accepted = self.archive.add(witness)
        if self.archive.orders != orders:
            self._saved = self.lessons
            self._starts, self._method, self._judge.best = [witness.matrix], None, None
            self._peaks = np.full_like(self._peaks, np.nan)
        return accepted

    def outcome(self) -> Finding:
        """The last witness or, without one, the best graph; with the effort of the whole search."""
        if witnesses := self.archive.witnesses:
            return replace(witnesses[-1], effort=self.effort)
        with clock.running(max(0, self.budget.seconds), self._interrupted):
            (score, matrix, structure), verdict = self._judge.near_miss(self.archive.orders)
        return Finding(matrix, verdict, structure | self.plan.describe(matrix), score, self.effort)

    def save(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A checkpoint, as JSON and arrays. The witnesses are not in it: each was saved when it was found."""
        saved = self._method.save() if self._method else self._saved
        arrays = {f"method/{name}": array for name, array in saved.items()}
        arrays |= {f"history/{name}": array for name, array in self.history.arrays().items()}
        facts = self.effort._asdict() | {"orders": [self.archive.orders.start, self.archive.orders.stop]}
        if self.survey:
            facts["survey"], graphs = self.survey.save()
            arrays |= {f"survey/{name}": array for name, array in graphs.items()}
        if best := self._judge.best:
            arrays["best"] = best.matrix.astype(np.uint8)
            facts |= {"best_rank": best.score, "best_structure": best.structure}
        return facts, arrays

    def load(
        self, witnesses: list[Finding], checkpoint: tuple[dict[str, Any], dict[str, np.ndarray]] | None
    ) -> None:
        """Carries on from the checked witnesses of an earlier run, and its checkpoint if it has one."""
        for witness in witnesses:
            self.accept(witness)
            self.effort = witness.effort
        if checkpoint is None:
            return
        facts, arrays = checkpoint
        if not self.finished or facts["generations"] > self.effort.generations:
            self.effort = Effort(*(facts[name] for name in Effort._fields))
        self.history = History(**saved_under("history/", arrays))
        if self.survey:
            self.survey.load(facts.get("survey", []), saved_under("survey/", arrays))
        if range(*facts["orders"]) == self.archive.orders:
            self._saved = saved_under("method/", arrays)
            if len(self.history.scores):
                self._peaks = self.history.scores[-1].astype(float)
            if "best" in arrays:
                self._judge.best = NearMiss(
                    facts["best_rank"], arrays["best"].astype(int), facts["best_structure"]
                )
