"""Runs searches one after another, and sees to it that nothing they find is lost."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from cem_jax import clock
from cem_jax.engine import hosts
from cem_jax.engine.archive import Finding
from cem_jax.engine.budget import Effort
from cem_jax.engine.plan import ANY_SCORE, Plan
from cem_jax.engine.search import Search
from cem_jax.errors import InputError
from cem_jax.files.folder import Folder, Saved
from cem_jax.functions import Function
from cem_jax.notation.records import ColouringProblem, GraphProblem, Problem
from cem_jax.options import SweepOptions
from cem_jax.progress import Progress
from cem_jax.results import Result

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


class Run:
    """`folder` is None where there is none, and on every host but the first."""

    def __init__(self, options: SweepOptions, folder: Folder | None, progress: Progress):
        self._options, self._folder, self._progress = options, folder, progress
        self._signal = 0
        self._results: list[Result] = []

    def search_all(self, planned: list[tuple[Problem, Plan]], seeds: list[int]) -> list[Result]:
        with _noting_a_signal(self._note):
            for problem, plan in planned:
                if isinstance(problem, GraphProblem) and problem.note:
                    self._progress.say(problem.note)
                for seed in seeds:
                    self._search(problem, Search(plan, self._options, seed, lambda: self._signal))
                    self._stop_if_asked()
            for trouble in self._folder.finish_pictures(lambda: self._signal) if self._folder else ():
                self._progress.say(trouble)
            self._stop_if_asked()
        return self._results

    def _note(self, number: int) -> None:
        self._signal = number
        self._progress.acknowledge()

    def _stop_if_asked(self) -> None:
        if number := int(hosts.greatest(self._signal)[0]):
            raise Interrupted(self._results, number)

    def _search(self, problem: Problem, search: Search) -> None:
        folder = self._folder
        try:
            earlier, witnesses, checkpoint = hosts.from_leader(lambda: self._recall(problem, search))
        except clock.Expired:
            return
        search.load([_finding(witness) for witness in witnesses], checkpoint)
        if earlier and (not checkpoint or (search.over and earlier.generations >= search.effort.generations)):
            result = earlier
            self._progress.say(str(result))
        else:
            unsaved = self._run(problem, search)
            reason = search.finished or (search.budget.reason if search.over else "it was interrupted")
            every = tuple(self._result(problem, search, witness) for witness in search.archive.witnesses)
            result = self._result(problem, search, search.outcome())
            result = replace(result, reason=reason, witnesses=every, history=search.history)
            self._announce(str(result), unsaved)
            if folder and search.over:
                with _showing([result] if result.found else []):
                    folder.add_result(result, final=bool(search.finished))
        self._results.append(result)
        if folder and self._options.pictures and not self._signal:
            folder.draw(result, again=result is not earlier)

    def _run(self, problem: Problem, search: Search) -> list[Result]:
        """Runs one search to its end or to a signal. Gives the witnesses that ended it, still to be saved."""
        due, stop = time.monotonic() + _CHECKPOINT_EVERY, 0.0
        while not (search.over or stop):
            witnesses = [self._result(problem, search, witness) for witness in search.advance()]
            self._progress.update(problem.name, search)
            if search.finished:
                return witnesses
            if witnesses:
                last = witnesses[-1]
                self._announce(f"{last.headline} (n={last.n}, {last.seconds:.2f} s)", witnesses)
            stop, checkpoint_due = hosts.greatest(self._signal, time.monotonic() >= due)
            if self._options.out and (checkpoint_due or search.over or stop):
                start, checkpoint = time.monotonic(), search.save()
                if self._folder:
                    with _showing([self._result(problem, search, w) for w in search.archive.witnesses[-1:]]):
                        self._folder.save_checkpoint((problem.name, search.seed), checkpoint)
                due = time.monotonic() + max(_CHECKPOINT_EVERY, 100 * (time.monotonic() - start))
        return []

    def _announce(self, text: str, witnesses: list[Result]) -> None:
        """Prints before it saves, since the disk may be full; and saves even if printing fails."""
        try:
            self._progress.say(text)
        finally:
            with _showing(witnesses):
                for witness in witnesses:
                    if self._folder:
                        self._folder.add_witness(witness)

    def _recall(self, problem: Problem, search: Search) -> Saved:
        """What an earlier run left of this search, less any witness that does not pass today's check."""
        if self._folder is None:
            return Saved(None, [], None)
        earlier, witnesses, checkpoint = self._folder.recall((problem.name, search.seed))
        by_function = isinstance(problem, GraphProblem) and isinstance(problem.subject, Function)
        failed = []
        with clock.running(interrupted=lambda: self._signal):
            for saved in [*witnesses, earlier] if earlier and (earlier.found or by_function) else witnesses:
                verdict = search.plan.check(saved.matrix)
                if by_function and _differ(saved.score, verdict.score):
                    raise InputError(
                        f"Your function gave {saved.score} on a graph of the run in {self._folder.path}, and "
                        f"now gives {verdict.score}. Nothing was changed; give the new function another out."
                    )
                if saved.found and not verdict.found:
                    failed.append(saved)
                    self._progress.say(f"A saved graph is no witness, and is set aside: {verdict.statement}")
            stale = by_function and checkpoint and _is_stale(search.plan, *checkpoint)
        kept = [witness for witness in witnesses if witness not in failed]
        if failed:
            self._folder.set_aside(failed)
        if earlier in failed or stale:
            return Saved(None, kept, None)
        return Saved(earlier and replace(earlier, witnesses=tuple(kept)), kept, checkpoint)

    def _result(self, problem: Problem, search: Search, finding: Finding) -> Result:
        verdict, colours, directed = finding.verdict, 0, False
        if isinstance(problem, ColouringProblem):
            colours = len(problem.patterns)
        else:
            directed = problem.graphs.directed
            if problem.role != "claim" and verdict.found:
                caveat = {"optimality": "this value is the best found, and is not proved optimal"}
                verdict = replace(verdict, figures=verdict.figures | caveat)
        facts = (problem.name, search.seed, self._options.method, colours, directed)
        return Result(*facts, finding.matrix, verdict, finding.structure, finding.score, *finding.effort)


@contextlib.contextmanager
def _showing(witnesses: list[Result]) -> Iterator[None]:
    """A failure to write ends the run, so its message carries the witnesses."""
    try:
        yield
    except InputError as error:
        shown = (f"{witness.headline}\n{witness.text}" for witness in witnesses)
        raise InputError("\n".join([str(error), *shown])) from None


def _differ(old: float | None, new: float | None) -> bool:
    return old is not None and new is not None and not math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-9)


def _is_stale(plan: Plan, facts: dict, arrays: dict) -> bool:
    """Whether a checkpoint's best graph now has another score, by far more than 32 bits explain."""
    if "best" not in arrays or facts["best_rank"] < ANY_SCORE:
        return False
    value = plan.check(arrays["best"].astype(int)).score
    return not math.isclose(plan.scale.score(value), facts["best_rank"], rel_tol=1e-2, abs_tol=1e-2)


def _finding(result: Result) -> Finding:
    effort = Effort(*(getattr(result, name) for name in Effort._fields))
    return Finding(result.matrix, result.verdict, result.structure, result.rank, effort)
