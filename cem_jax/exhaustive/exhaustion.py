"""A search that examines every graph of each order, smallest first, and says what that proves."""

import contextlib
import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any

import jax
import numpy as np

from cem_jax import backend, clock, limits
from cem_jax.checks.own import functions_in
from cem_jax.checks.rulings import is_open_ended
from cem_jax.checks.verdict import Verdict
from cem_jax.coverage import OrderReport, spans
from cem_jax.engine.archive import Finding
from cem_jax.engine.budget import UNLIMITED, Budget, Effort, remaining
from cem_jax.engine.plan import ANY_SCORE, Plan, Scale
from cem_jax.engine.search import Search
from cem_jax.errors import InputError
from cem_jax.exhaustive import nauty
from cem_jax.exhaustive.proofs import Proof
from cem_jax.exhaustive.restrictions import restrictions
from cem_jax.exhaustive.sieve import Sieve
from cem_jax.exhaustive.tally import LISTED, Tally
from cem_jax.files.batches import LARGEST, Batch
from cem_jax.functions import Function
from cem_jax.invariants.calls import agree, relabelled
from cem_jax.notation.graph6 import from_graph6, to_graph6
from cem_jax.notation.records import GraphProblem
from cem_jax.options import SweepOptions
from cem_jax.scores.score import WALL
from cem_jax.settings import Settings
from cem_jax.workers import attempt

_CHECKS = 200  # in one turn
_RELABELLED = 30  # graphs of each batch, on which a user's function is tried under another numbering
Steps = Generator[None, None, None]  # work that pauses between turns


def validate_exhaustion(options: SweepOptions, seeds: list[int]) -> None:
    """Refuses what cannot be exhausted, before anything is written."""
    if len(seeds) > 1 or jax.process_count() > 1:
        raise InputError("--exhaustive draws nothing at random, and runs with one seed on one host.")
    options.orders(LARGEST if options.space == "trees" else limits.EXHAUSTED_ORDER)
    if options.sides and max(options.sides) > limits.EXHAUSTED_SIDE:
        raise InputError(f"For --exhaustive, a side may have at most {limits.EXHAUSTED_SIDE} vertices.")
    nauty.program("genbg" if options.sides else "geng")


class Exhaustion(Search):
    """A turn is a batch, or some of its checks. An order is done only when nauty has confirmed its end."""

    def __init__(
        self,
        source: nauty.Source,
        problem: GraphProblem,
        orders: range,
        plan: Plan,
        settings: Settings,
        seed: int,
        interrupted: Callable[[], object],
    ):
        self._problem, self._open_ended = problem, is_open_ended(problem)
        if self._open_ended and settings.witnesses == 1:
            settings = replace(settings, witnesses=LISTED)
        # A plan may skip orders and move on after a find. A proof takes only its check and its descriptions.
        scale = Scale(ANY_SCORE if self._open_ended else 0.0, problem.sign)
        plan = replace(plan, orders=orders, scale=scale, onward=lambda orders, found: None)
        super().__init__(plan, settings, seed, interrupted)
        self._source, self._sieve = source, Sieve(problem, plan.orders[-1])
        self._done: list[OrderReport] = []
        self._tally: Tally | None = None  # of the order in hand
        self._bookmark: dict[str, Any] = {}  # of that order, as it was after its last whole part
        self._steps: Steps | None = None
        self._offered: set[str] = set()
        self._found: list[Finding] = []  # not yet handed over
        self._ended = ""

    @property
    def finished(self) -> str | None:
        return self._ended or None

    @property
    def budget(self) -> Budget:
        """Without a limit there is none: a proof takes as long as it takes."""
        if self.settings.time_limit or self.settings.generations:
            return remaining(self.settings, self.effort, 0)
        return Budget(math.inf, UNLIMITED, 0, "")

    @property
    def status(self) -> str:
        return f"order {self._tally.n}, {self._tally.examined:,} graphs examined" if self._tally else ""

    @property
    def _proof(self) -> Proof:
        return Proof(self._problem, self.plan.orders, self._done)

    @property
    def exhausted(self) -> tuple[int, ...]:
        return self._proof.exhausted

    def coverage(self) -> tuple[OrderReport, ...]:
        return (*self._done, self._tally.report()) if self._tally else tuple(self._done)

    def advance(self) -> list[Finding]:
        self._steps = self._steps or self._examine_all()
        with clock.running(self.budget.seconds, self._interrupted) as watch:
            try:
                next(self._steps, None)
            except clock.Expired:
                self._steps = None  # any further turn begins at the bookmark
        examined = sum(report.examined or 0 for report in self._done)
        examined += self._tally.examined if self._tally else 0
        self.effort = self._effort_by(watch).plus(Effort(generations=1))._replace(evaluations=examined)
        found, self._found = self._found, []
        return [replace(witness, effort=self.effort) for witness in found]

    def reconsider(self, graphs: Sequence[np.ndarray] = ()) -> list[Finding]:
        """Graphs from elsewhere are among those that it examines."""
        return []

    def close(self) -> None:
        if self._steps:
            self._steps.close()

    def _examine_all(self) -> Steps:
        for n in self.plan.orders[len(self._done) :]:
            if not self._open_ended and any(report.witnesses for report in self._done):
                break
            yield from self._examine(n)
            if self._tally:
                self._ended = f"order {n} has too many witnesses to check them all"
                return
        orders = f" of order {spans(self.exhausted)}" if self.exhausted else ""
        self._ended = f"it examined every graph{orders}"
        if doubtful := [report.n for report in self._done if report.undecided]:
            self._ended = f"it examined every graph, but some of order {spans(doubtful)} are undecided"

    def _examine(self, n: int) -> Steps:
        commands = nauty.commands(restrictions(self._problem, n), self._problem.graphs.sides)
        tally, fingerprint = Tally(self._problem, n, self.settings.witnesses), nauty.fingerprint(commands)
        done = 0  # parts
        if self._bookmark.get("fingerprint") == fingerprint:
            done, (tally.examined, graphs) = self._bookmark["parts"], self._bookmark["tally"]
            for graph in graphs:
                tally.add(from_graph6(graph))
        self._tally = tally
        with contextlib.closing(self._source.parts(commands[done:], n, len(backend.host().devices))) as parts:
            for count, part in enumerate(parts, done + 1):
                yield from self._sift(part, tally)
                self._offer(tally)
                if tally.overflowing:
                    return
                if saved := tally.save():
                    self._bookmark = {"fingerprint": fingerprint, "parts": count, "tally": saved}
        self._done.append(tally.report())
        self._tally, self._bookmark = None, {}

    def _sift(self, batches: Iterator[Batch], tally: Tally) -> Steps:
        for batch in batches:
            if clock.expired():
                raise clock.Expired
            for count, number in enumerate(self._sieve.contenders(batch, tally.bar, in_class=True), 1):
                clock.poll()
                if count <= _RELABELLED:
                    self._require_invariance(batch.matrix(number), count)
                tally.add(batch.matrix(number))
                if tally.overflowing:
                    return
                first = tally.witnesses and not self._open_ended and not self._offered
                if first:
                    self._offer(tally)
                if first or count % _CHECKS == 0:
                    yield
            tally.examined += len(batch)
            yield

    def _require_invariance(self, matrix: np.ndarray, seed: int) -> None:
        function = self._problem.subject
        if isinstance(function, Function):
            outcomes = (attempt(function, own, False) for own in (matrix, relabelled(matrix, seed)))
            if not agree(*outcomes):
                raise InputError(
                    f"Your function {function.name} depends on how the vertices of {to_graph6(matrix)} are "
                    "numbered, and --exhaustive sees each graph in only one numbering."
                )

    def _offer(self, tally: Tally) -> None:
        """Gives the archive the best witnesses, each through the check that any search applies."""
        for graph in tally.report().witnesses[: self.settings.witnesses][::-1]:
            if graph not in self._offered:
                witness = self._finding(from_graph6(graph))
                self._offered.add(graph)
                if witness.verdict.found and self.accept(witness):
                    self._found.append(witness)

    def _finding(self, matrix: np.ndarray) -> Finding:
        verdict, structure = self.plan.check(matrix), {"space": "every graph", **self.plan.describe(matrix)}
        return Finding(matrix, verdict, structure, self.plan.scale.score(verdict.score), self.effort)

    @property
    def witnesses(self) -> list[Finding]:
        return [
            replace(own, verdict=self._proof.about_witness(own.matrix, own.verdict))
            for own in self.archive.witnesses
        ]

    def outcome(self) -> Finding:
        with (
            clock.running(max(0, self.budget.seconds), self._interrupted),
            contextlib.suppress(clock.Expired),
        ):
            if self._tally:
                self._offer(self._tally)
        if witnesses := self.witnesses:
            return replace(witnesses[-1], effort=self.effort)
        scored = [report for report in self.coverage() if report.score is not None]
        if scored:
            closest = max(scored[::-1], key=lambda report: self.plan.scale.score(report.score))
            miss = self._finding(from_graph6(closest.best))
        else:
            empty = np.zeros((self.plan.orders[0],) * 2, int)
            miss = Finding(empty, Verdict(None, None, "no graph examined qualifies"), {}, -WALL, self.effort)
        return replace(miss, verdict=self._proof.about_miss(miss.verdict, qualifies=bool(scored)))

    def save(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        done = [report.to_json() for report in self._done]
        return self.effort._asdict() | {"done": done, "bookmark": self._bookmark}, {}

    def load(self, witnesses: list[Finding], checkpoint: tuple[dict[str, Any], Any] | None) -> None:
        """Nothing shows whether a user's function has changed since, so with one the work begins again."""
        for witness in witnesses:
            self.accept(witness)
        if checkpoint:
            facts, _ = checkpoint
            self.effort = Effort(*(facts[name] for name in Effort._fields))
            if not functions_in(self._problem):
                self._done, self._bookmark = [OrderReport(**own) for own in facts["done"]], facts["bookmark"]
