"""Runs searches one after another, and sees to it that nothing they find is lost."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cem_jax import clock, limits
from cem_jax.checks.own import functions_in
from cem_jax.engine import hosts
from cem_jax.engine.archive import Finding
from cem_jax.engine.budget import Effort
from cem_jax.engine.plan import Plan
from cem_jax.engine.search import Search
from cem_jax.engine.survey import Survey
from cem_jax.errors import InputError
from cem_jax.exhaustive.exhaustion import Exhaustion
from cem_jax.exhaustive.nauty import Source
from cem_jax.files.folder import Folder, Saved
from cem_jax.files.storage import StorageError
from cem_jax.history import History
from cem_jax.notation.records import ColouringProblem, GraphProblem, Problem
from cem_jax.notation.typesetting import typeset
from cem_jax.options import SweepOptions
from cem_jax.progress import Progress
from cem_jax.recalling import own_values, recall
from cem_jax.results import Key, Result, pack
from cem_jax.survivors import order_of, order_reports, settled

_CHECKPOINT_EVERY = 3.0  # seconds, or longer where that would take over a hundredth of the time


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped the run, after saving. `results` ends with the best so far."""

    def __init__(self, results: list[Result], signal_number: int):
        super().__init__()
        self.results, self.signal_number = results, signal_number


@contextlib.contextmanager
def _noting_a_signal(note: Callable[[int], None]) -> Iterator[None]:
    """The first signal is only noted, so that writes can finish. A second acts as it would have."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)

    def handle(number: int, _: object) -> None:
        restore()
        note(number)

    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield
    finally:
        restore()


class Task(NamedTuple):
    """One search to be run."""

    problem: Problem
    plan: Plan
    seed: int
    claim: str = ""  # its text, where the problem is named by an id
    order: int = 0  # with --each_n

    @property
    def key(self) -> Key:
        return Key(self.problem.name, self.claim, self.seed, self.order)


class Run:
    """`folder` is None where there is none, and on every host but the first."""

    def __init__(self, options: SweepOptions, folder: Folder | None, progress: Progress):
        self._options, self._folder, self._progress = options, folder, progress
        self._signal = 0
        self._results: dict[Key, Result] = {}
        self.lessons: Mapping[str, np.ndarray] = {}  # of the last search, with --each_n
        self._source = Source()

    @property
    def results(self) -> list[Result]:
        return list(self._results.values())

    def search_all(self, planned: list[tuple[Problem, Plan]], seeds: list[int]) -> list[Result]:
        with self.guarded():
            for problem, plan in planned:
                self._progress.note(problem)
                for seed in seeds:
                    self.draw(self.search(Task(problem, plan, seed)))
                if len(seeds) > 1 and self._folder and self._options.pictures:
                    self._folder.draw_seeds(self.results[-len(seeds) :])
        return self.results

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        """Inside, a signal raises Interrupted once all is saved. At the end, it waits for the pictures."""
        with _noting_a_signal(self._note), self._progress.showing_checks():
            yield
            for trouble in self._folder.finish_pictures(lambda: self._signal) if self._folder else ():
                self._progress.say(trouble)
            self._stop_if_asked()

    def _note(self, number: int) -> None:
        self._signal = number
        self._progress.acknowledge()

    def _stop_if_asked(self) -> None:
        if number := int(hosts.greatest(self._signal)[0]):
            raise Interrupted(self.results, number)

    def draw(self, result: Result) -> None:
        if self._folder and self._options.pictures:
            self._folder.draw(result)

    def save_orders(self, results: list[Result], table: str) -> None:
        if self._folder:
            self._folder.save_orders(results, table)

    def search(self, task: Task) -> Result:
        """Runs the search, unless an earlier run has finished it."""
        search = self._begin(task)
        try:
            earlier, witnesses, checkpoint = hosts.from_leader(lambda: self._recall(task))
        except clock.Expired:
            self._stop_if_asked()
            raise
        search.load([_finding(witness) for witness in witnesses], checkpoint)
        if self._options.exhaustive and isinstance(task.problem, GraphProblem) and functions_in(task.problem):
            earlier = None  # nothing shows that the function is still the one that the proof was about
        if earlier and (not checkpoint or (search.over and earlier.generations >= search.effort.generations)):
            if search.plan.scale.open_ended:  # the folder has the graphs that were beaten, too
                kept = {pack(witness.matrix) for witness in search.archive.witnesses} | {earlier.packed}
                best = {witness.packed: witness for witness in earlier.witnesses if witness.packed in kept}
                earlier = replace(earlier, witnesses=tuple(best.values()))
            self._results[task.key] = earlier
            self._progress.result(earlier, self._file_of(earlier, ended=True))
        else:
            with contextlib.closing(search):
                unsaved = self._run(task, search)
            self._conclude(task, search, unsaved)
        self.lessons = search.lessons if task.order else {}
        self._stop_if_asked()
        return self._results[task.key]

    def reconsider(self, task: Task, earlier: Result, graphs: Sequence[np.ndarray] = ()) -> Result:
        """Tries these graphs, or else the plan's shared finds, on a search that has ended."""
        search = self._begin(task)
        search.load([_finding(witness) for witness in earlier.witnesses], None)
        search.effort, search.history = _finding(earlier).effort, earlier.history
        if found := search.reconsider(graphs):
            self._conclude(task, search, [self._result(task, witness) for witness in found], earlier.reason)
        self._stop_if_asked()
        return self._results[task.key]

    def _begin(self, task: Task) -> Search:
        problem, arguments = task.problem, (task.plan, self._options, task.seed, lambda: self._signal)
        if isinstance(problem, GraphProblem) and self._options.exhaustive:
            orders = range(task.order, task.order + 1) if task.order else self._options.orders(limits.ORDER)
            assert orders
            return Exhaustion(self._source, problem, orders, *arguments)
        search = Search(*arguments)
        if isinstance(problem, GraphProblem) and problem.role == "claim":
            search.survey = Survey(order_of)
        return search

    def _run(self, task: Task, search: Search) -> list[Result]:
        """Runs one search to its end or to a signal. Gives the witnesses that ended it, still to be saved."""
        due, stop = time.monotonic() + _CHECKPOINT_EVERY, 0.0
        while not (search.over or stop):
            witnesses = [self._result(task, witness) for witness in search.advance()]
            self._progress.update(task.problem.name, search)
            if search.finished:
                return witnesses
            if witnesses:
                with self._saving(witnesses):
                    self._progress.witness(witnesses[-1])
            stop, checkpoint_due = hosts.greatest(self._signal, time.monotonic() >= due)
            if self._options.out and (checkpoint_due or search.over or stop):
                start = time.monotonic()
                self._save_checkpoint(task, search)
                due = time.monotonic() + max(_CHECKPOINT_EVERY, 100 * (time.monotonic() - start))
        return []

    def _save_checkpoint(self, task: Task, search: Search) -> None:
        facts, arrays = search.save()
        if self._folder:
            if "best" in arrays:
                facts |= {"invariants": own_values(task.problem, arrays["best"])}
            with _showing([self._result(task, witness) for witness in search.archive.witnesses[-1:]]):
                self._folder.save_checkpoint(task.key, (facts, arrays))

    def _conclude(self, task: Task, search: Search, unsaved: list[Result], ended: str = "") -> None:
        """Prints and saves the result. `ended` says why, if the search had ended before."""
        reason = search.finished or ended or (search.budget.reason if search.over else "")
        result = replace(
            self._result(task, search.outcome()),
            reason=reason or "it was interrupted",
            witnesses=tuple(self._result(task, witness) for witness in search.witnesses),
            history=History.empty() if self._options.claims else search.history,  # memory must not grow
        )
        if isinstance(search, Exhaustion):
            result = replace(result, coverage=search.coverage(), exhausted=search.exhausted)
        elif search.survey and isinstance(task.problem, GraphProblem) and not result.found:
            result = replace(result, coverage=order_reports(task.problem, search.survey, task.plan))
        if result.coverage and isinstance(task.problem, GraphProblem):
            result = replace(result, verdict=settled(task.problem, result.matrix, result.verdict))
        with self._saving(unsaved):
            self._progress.result(result, self._file_of(result, ended=bool(reason)))
        if self._folder and reason:
            with _showing([result] if result.found else []):
                self._folder.add_result(result, final=bool(search.finished))
        self._results[task.key] = result

    def _file_of(self, result: Result, ended: bool) -> Path | None:
        """An interrupted search saves only its witnesses and its checkpoint."""
        if self._folder is None:
            return None
        if ended:
            return self._folder.file_of(result)
        if result.found:
            return self._folder.path / "witnesses.jsonl"
        return self._folder.checkpoint_file(result.key)

    @contextlib.contextmanager
    def _saving(self, witnesses: list[Result]) -> Iterator[None]:
        """Saves after the printing inside, since the disk may be full; and even if that printing fails."""
        try:
            yield
        finally:
            with _showing(witnesses):
                for witness in witnesses:
                    if self._folder:
                        self._folder.add_witness(witness)

    def _recall(self, task: Task) -> Saved:
        if self._folder is None:
            return Saved(None, [], None)
        with clock.running(interrupted=lambda: self._signal):
            return recall(self._folder, task.key, task.problem, task.plan, self._progress.say)

    def _result(self, task: Task, finding: Finding) -> Result:
        problem, verdict, colours, directed = task.problem, finding.verdict, 0, False
        if isinstance(problem, ColouringProblem):
            colours = len(problem.patterns)
        else:
            directed = problem.graphs.directed
            if problem.role != "claim" and verdict.found:
                figures = dict(verdict.figures)
                figures.setdefault("optimality", "this value is the best found, and is not proved optimal")
                verdict = replace(verdict, figures=figures)
        method = "exhaustive" if self._options.exhaustive else self._options.method
        return Result(
            *(problem.name, task.seed, method, colours, directed),
            *(pack(finding.matrix), verdict, finding.structure, finding.score),
            *finding.effort,
            claim=task.claim,
            order=task.order,
            invariants=own_values(problem, finding.matrix),
            typeset=typeset(problem),
        )


@contextlib.contextmanager
def _showing(witnesses: list[Result]) -> Iterator[None]:
    """A failure to write ends the run, so its message carries the witnesses."""
    try:
        yield
    except InputError as error:
        shown = (f"{witness.headline}\n{witness.text}" for witness in witnesses)
        raise StorageError("\n".join([str(error), *shown])) from None


def _finding(result: Result) -> Finding:
    effort = Effort(*(getattr(result, name) for name in Effort._fields))
    return Finding(result.matrix, result.verdict, result.structure, result.rank, effort)
