"""What a run prints, and its optional TensorBoard log."""

import contextlib
import math
import statistics
import sys
import textwrap
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from cem_jax.checks import waiting
from cem_jax.engine import hosts
from cem_jax.engine.plan import ANY_SCORE
from cem_jax.engine.search import Search
from cem_jax.exhaustive.exhaustion import Exhaustion
from cem_jax.exhaustive.proofs import proves_optimal
from cem_jax.files.claims import Row
from cem_jax.notation.records import GraphProblem, Problem
from cem_jax.results import Result

_LINE_EVERY = 5.0  # seconds, where there is no terminal for a bar
_BRIEF = 60  # characters of a graph's description that fit in a claim's line
_NAME_WIDTH = 60  # of a table's first column; a longer name pushes its own row out


class Progress:
    def __init__(self, quiet: bool):
        self._quiet = quiet or not hosts.leads()
        self._bar: Any = None
        self._writer: Any = None
        self._printed = self._logged = -math.inf

    def log_to(self, folder: Path) -> None:
        from tensorboardX import SummaryWriter

        self._writer = SummaryWriter(str(folder.resolve()))

    def say(self, text: str) -> None:
        self._clear()
        if not self._quiet:
            # The terminal may lack a symbol of the claim.
            encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
            print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)

    def note(self, problem: Problem) -> None:
        if isinstance(problem, GraphProblem) and problem.note:
            self.say(problem.note)

    def showing_checks(self) -> contextlib.AbstractContextManager[None]:
        """Inside, a long check shows how far it has come."""
        return waiting.showing(not self._quiet)

    def witness(self, witness: Result) -> None:
        """Announces a witness that does not end its search."""
        self.say(f"{witness.headline} (n={witness.n}, {witness.seconds:.2f} s)")

    def result(self, result: Result, file: Path | None = None) -> None:
        """`file` is where its graph is saved, if anywhere."""
        self.say(result.report(f"saved in {file}") if file else str(result))

    def conclude(self, results: list[Result]) -> None:
        if len(results) > 1:
            self.say(summary(results))

    def acknowledge(self) -> None:
        """Answers Ctrl-C from the signal handler, which may have interrupted a write to the stream."""
        with contextlib.suppress(RuntimeError, OSError):
            if not self._quiet:
                print("\nStopping and saving. Ctrl-C again stops at once.", file=sys.stderr, flush=True)

    def update(self, name: str, search: Search) -> None:
        now, scores, sign = time.monotonic(), search.history.scores, search.plan.scale.sign
        seconds, _, generations, evaluations = search.effort
        if isinstance(search, Exhaustion) and search.status and seconds > 1 and not self._quiet:
            self._show(name, search, f"{search.status}, {evaluations / seconds:,.0f} graphs/s")
        if not len(scores):
            return
        best = sign * np.fmax.reduce(sign * scores[-1]) + 0.0
        if self._writer and now - self._logged > 0.5:
            self._logged = now
            for figure, value in {"best": best, "diversity": search.diversity}.items():
                if math.isfinite(value):
                    self._writer.add_scalar(f"{name} seed {search.seed}/{figure}", value, generations)
        if self._quiet:
            return
        rate = evaluations / seconds
        lead = "no graph qualifies yet" if math.isnan(best) else f"best {best:.6g}"
        if math.isnan(best) and (found := search.archive.witnesses):
            lead = f"best n={len(found[-1].matrix)}"
        status = f"generation {generations:,}, {lead}, {rate:,.0f} graphs/s"
        status += "" if math.isnan(search.diversity) else f", diversity {search.diversity:.2f}"
        self._show(name, search, status)

    def _show(self, name: str, search: Search, status: str) -> None:
        now, seconds = time.monotonic(), search.effort.seconds
        if sys.stdout.isatty():
            shape = "{percentage:3.0f}% of the budget |{bar:12}| " * bool(search.budget.reason) + "{desc}"
            self._bar = self._bar or tqdm(total=1, file=sys.stdout, bar_format=shape, leave=False)
            self._bar.set_description_str(status, refresh=False)
            self._bar.update(min(1, search.budget.spent) - self._bar.n)
        elif now - self._printed > _LINE_EVERY:
            self._printed = now
            self.say(f"{name}, seed {search.seed}, {seconds:.1f} s: {status}")

    def _clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def close(self) -> None:
        self._clear()
        if self._writer:
            self._writer.close()


class ClaimsProgress(Progress):
    """For a file of claims: a line for each, and its bad rows."""

    def __init__(self, quiet: bool, several_seeds: bool):
        super().__init__(quiet)
        self.place = ""  # how far the run has come
        self.bad_rows: list[Row] = []
        self._several_seeds, self._printed = several_seeds, time.monotonic()
        self._refuted: set[str] = set()

    def witness(self, witness: Result) -> None:
        """The claim's line will show the last one."""

    def result(self, result: Result, file: Path | None = None) -> None:
        outcome = f"nothing found ({result.reason.partition(';')[0]})"
        if not _qualifies(result):
            outcome += f", and it applied to no graph tried: {result.verdict.statement}"
        if result.found:
            self._refuted.add(result.problem)
            graph = f" by {result.description}" if 0 < len(result.description) <= _BRIEF else ""
            outcome = f"refuted{graph} (n={result.n}, {result.seconds:.2f} s)"
            outcome += f"; {smallest}" if (smallest := result.verdict.figures.get("smallest")) else ""
        name = result.problem + (f" [{result.claim}]" if result.claim else "")
        seed = f", seed {result.seed}" if self._several_seeds else ""
        self.say(f"{self.place}, {len(self._refuted)} refuted so far. {name}{seed}: {outcome}")
        self._printed = time.monotonic()

    def bad_row(self, row: Row) -> None:
        self.bad_rows.append(row)
        self.say(row.complaint)
        if self._quiet and hosts.leads():  # it has no result either, and would vanish
            warnings.warn(row.complaint, stacklevel=1)

    def conclude(self, results: list[Result]) -> None:
        lines = ["", summary(results), *(row.complaint.partition("\n")[0] for row in sorted(self.bad_rows))]
        self.say("\n".join(lines))


class OrdersProgress(Progress):
    """With --each_n: a line for each order, and then a table."""

    def __init__(self, quiet: bool):
        super().__init__(quiet)
        self._printed = time.monotonic()

    def witness(self, witness: Result) -> None:
        """The order's line will show the last one."""

    def result(self, result: Result, file: Path | None = None) -> None:
        outcome = result.verdict.statement if result.found else f"nothing found; {result.verdict.statement}"
        self.say(f"n = {result.order}: {outcome} ({result.seconds:.2f} s)")
        self._printed = time.monotonic()

    def table(self, results: list[Result]) -> None:
        rows = list(map(order_row, results))
        for row in rows:  # the file has them in full
            row["graph"] = textwrap.shorten(row["graph"], _BRIEF, placeholder="...")
            row["graph6"] = row["graph6"] if len(row["graph6"]) <= _BRIEF else ""
        columns = [[name, *(row[name] for row in rows)] for name in rows[0] if any(row[name] for row in rows)]
        padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
        lines = ("  ".join(cells).rstrip() for cells in zip(*padded))
        self.say("\n".join(["", f"{results[0].problem}, seed {results[0].seed}", *lines]))


def order_row(result: Result) -> dict[str, str]:
    """One order's row in the table of --each_n. `graphs` counts the witnesses that were kept."""
    proved = ""
    if result.order in (result.exhausted or ()):
        proved = "optimal" if proves_optimal(result.verdict) else "exhausted"
    return {
        "n": str(result.order),
        "found": "yes" if result.found else "no",
        "score": "" if result.score is None or not _qualifies(result) else f"{result.score + 0:.10g}",
        "proved": proved,
        "graphs": str(len(result.witnesses) or ""),
        "graph": result.structure.get("name") or result.description,
        "graph6": result.graph6 or "",
    }


def _qualifies(result: Result) -> bool:
    """False if even the best graph scored breaks a constraint or has no score."""
    return result.found or not -math.inf < result.rank <= ANY_SCORE


def summary(results: list[Result]) -> str:
    """A table with a row for each problem. A search that found nothing counts as infinitely long."""
    problems: dict[str, list[Result]] = {}
    for result in results:
        problems.setdefault(result.problem, []).append(result)
    width = min(_NAME_WIDTH, max(len("problem"), *map(len, problems)))
    lines = [f"{'problem':{width}}  {'found':>9}  {'median s':>8}  {'best score':>12}  n"]
    for name, group in problems.items():
        median = statistics.median(r.seconds if r.found else math.inf for r in group)
        found = [r for r in group if r.found]
        best = max(found or group, key=lambda r: r.rank)
        orders = sorted({r.n for r in found or [best]})
        seconds = f"{median:.2f}" if median < math.inf else "-"
        score = "-" if best.score is None or not _qualifies(best) else f"{best.score:.6g}"
        share = f"{len(found)}/{len(group)}"
        lines.append(f"{name:{width}}  {share:>9}  {seconds:>8}  {score:>12}  {','.join(map(str, orders))}")
    total = sum(result.found for result in results)
    return "\n".join([*lines, f"Found in {total} of {len(results)} searches ({total / len(results):.0%})."])
