"""Searches each claim of a file, tries the graphs found for one on the rest, and sets bad rows aside."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cem_jax.errors import InputError
from cem_jax.files.claims import Row
from cem_jax.files.storage import StorageError
from cem_jax.notation.records import GraphProblem
from cem_jax.options import SweepOptions
from cem_jax.plans.graphs import graph_plan
from cem_jax.progress import ClaimsProgress
from cem_jax.results import Result
from cem_jax.running import Run, Task
from cem_jax.spaces.catalogue import Finds

_SHOWN_FAULTS = 5  # in the error for a file with no usable row


class Claim(NamedTuple):
    row: Row
    problem: GraphProblem  # named by the row's id, if it has one
    text: str  # with its hypotheses, where the name is an id


def parse_rows(rows: list[Row], options: SweepOptions) -> tuple[list[Claim], list[Row]]:
    """The claims, of which there is at least one, and the rows that have a fault."""
    claims: dict[str, Claim] = {}
    bad = []
    for row in rows:
        try:
            if row.fault:
                raise InputError(row.fault)
            problem = options.claim_of_file(row.statement, row.hypotheses)
            name = row.id or problem.name
            if name in claims:
                raise InputError(f"Line {claims[name].row.line} has the same {'id' if row.id else 'claim'}.")
            claims[name] = Claim(row, replace(problem, name=name), problem.name if row.id else "")
        except InputError as error:
            bad.append(row._replace(fault=str(error)))
    if not claims:
        raise _nothing_usable(bad)
    return list(claims.values()), bad


def _nothing_usable(bad: list[Row]) -> InputError:
    shown = [row.complaint for row in bad[:_SHOWN_FAULTS]]
    more = [f"There are {len(bad) - len(shown)} more."] if len(bad) > len(shown) else []
    return InputError("\n".join(["No row of the file of claims can be used.", *shown, *more]))


class Screening:
    """Plans are made one at a time and dropped, so that memory does not grow with the file."""

    def __init__(
        self, run: Run, options: SweepOptions, progress: ClaimsProgress, starts: Sequence[np.ndarray]
    ):
        self._run, self._options, self._progress, self._starts = run, options, progress, starts
        self._finds: dict[int, Finds] = defaultdict(Finds)  # for each seed, so that seeds stay independent
        self._shared: Counter[int] = Counter()  # how many witnesses each of those has been given

    def search_all(self, claims: list[Claim], seeds: list[int]) -> list[Result]:
        survivors = []
        with self._run.guarded():
            for number, claim in enumerate(claims, 1):
                self._progress.place = f"Claim {number} of {len(claims)}"
                with self._apart(claim):
                    for seed in seeds:
                        result = self._run.search(self._task(claim, seed))
                        self._share(result)
                        if not result.found:
                            # A search that is recalled or carried on has not tried this run's finds.
                            tried = 0 if self._options.resume else self._shared[seed]
                            survivors.append((claim, result, tried))
            self._progress.place = "With a later claim's witness"
            for claim, result, tried in survivors:
                if tried < self._shared[result.seed]:
                    with self._apart(claim):
                        self._run.reconsider(self._task(claim, result.seed), result)
            if not self._run.results:
                raise _nothing_usable(self._progress.bad_rows)
            # Only now, since drawing would take a core from the searches.
            for result in self._run.results:
                if result.found:
                    self._run.draw(result)
        return self._run.results

    def _task(self, claim: Claim, seed: int) -> Task:
        plan = graph_plan(claim.problem, self._options, finds=self._finds[seed])
        return Task(claim.problem, replace(plan, starts=self._starts), seed, claim.text)

    def _share(self, result: Result) -> None:
        for witness in result.witnesses:
            self._finds[result.seed].add(witness.matrix)
            self._shared[result.seed] += 1

    @contextlib.contextmanager
    def _apart(self, claim: Claim) -> Iterator[None]:
        """What is wrong with one claim stops no other. A failure to write stops them all."""
        try:
            yield
        except StorageError:
            raise
        except InputError as error:
            self._progress.bad_row(claim.row._replace(fault=str(error)))
