"""How a race, for colourings or for extremal graphs, deals out its work to the host's cores.

A turn is a list of jobs, each with its own seed, so its outcome does not depend on which core or host takes
which. A job scouts for new spaces, derives one from an earlier result, or walks in one. Each kind has a share
of the work.
"""

import functools
import itertools
import math
import random
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from cem_jax import backend, clock, threads
from cem_jax.engine import hosts
from cem_jax.engine.protocols import Candidate, Method
from cem_jax.engine.race_tuning import RACING, REPAIRING, SCOUTING
from cem_jax.engine.repair import Derived
from cem_jax.engine.scouting import Haul, Scout
from cem_jax.engine.trials import Field, Report, Trial


class _Job(NamedTuple):
    kind: str
    work: float  # as planned
    number: int  # which decides its host
    run: Callable[[], Any]  # on any thread. Its outcome has the `work` that it took
    trial: Trial | None = None


class _Deriving(Protocol):
    def next(self, seed: int) -> Callable[[], Derived] | None: ...


class Rounds(Method):
    """`shares` has the kinds of job that are wanted."""

    _field: Field
    _scout: Scout
    _sources: _Deriving
    _rng: random.Random

    def __init__(self, shares: Mapping[str, float], models: int):
        self._shares, self._models, self._work = shares, models, 0.0
        self._due = dict.fromkeys(shares, 0.0)  # the kind for which this is least gets the next job

    def _admit(self, haul: Haul) -> None:
        raise NotImplementedError

    def _admit_repair(self, derived: Derived) -> None:
        raise NotImplementedError

    def _take(self, trial: Trial, report: Report | None) -> list[Candidate]:
        raise NotImplementedError

    def _round(self) -> tuple[list[Candidate], int]:
        """One turn's candidates, the best and then the largest first, and the moves that it weighed."""
        work = np.clip(RACING.turn_growth * self._work / self._models, *RACING.turn) * self._models
        jobs = sorted(self._jobs(work), key=lambda job: -job.work)
        found, moves = [], 0
        for job, outcome in zip(jobs, self._run(jobs)):
            spent = outcome.work if outcome else 0
            self._due[job.kind] += (spent - job.work) / self._share(job.kind)
            self._work += spent
            if job.trial:
                found += self._take(job.trial, outcome)
                moves += outcome.moves if outcome else 0
            elif outcome and job.kind == "scouting":
                self._admit(outcome)
            elif outcome:
                self._admit_repair(outcome)
        self._field.free_memory()
        found.sort(key=lambda candidate: (-candidate.score, -candidate.space.order))
        return found, moves

    def _share(self, kind: str) -> float:
        """Scouting gets less once it seldom brings anything new."""
        return self._shares[kind] * (math.sqrt(self._scout.novelty) if kind == "scouting" else 1)

    def _jobs(self, work: float) -> list[_Job]:
        jobs: list[_Job] = []
        kinds = list(self._due)
        while work > 0 and kinds:
            kind = min(kinds, key=lambda kind: self._due[kind])
            if job := self._job(kind, self._rng.getrandbits(31)):
                jobs.append(job)
                self._due[kind] += job.work / self._share(kind)
                work -= job.work
            else:
                kinds.remove(kind)
        # A kind that has had nothing to do saves up only so much.
        now = min((self._due[kind] for kind in kinds), default=max(self._due.values()))
        self._due = {kind: max(due, now - RACING.savings) for kind, due in self._due.items()}
        return jobs

    def _job(self, kind: str, seed: int) -> _Job | None:
        if kind == "scouting":
            draw = functools.partial(self._scout.draw, self._field.reached, seed)
            return _Job(kind, SCOUTING.cost_of_a_haul, seed, draw)
        if kind == "deriving":
            derive = self._sources.next(seed)
            return _Job(kind, REPAIRING.cost, seed, derive) if derive else None
        if trial := self._field.next(kind):
            walk = functools.partial(self._field.walk, trial, seed)
            return _Job(kind, trial.slice, trial.number, walk, trial)
        return None

    def _run(self, jobs: list[_Job]) -> list[Any]:
        """The outcome of each job; None if the time ran out before it began."""

        def attempt(number: int) -> tuple[int, Any]:
            return number, None if number and clock.expired() else jobs[number].run()

        own = [functools.partial(attempt, i) for i, job in enumerate(jobs) if hosts.owns(job.number)]
        cores = min(self._models, len(backend.host().devices))
        outcomes = hosts.gather(hosts.unless_expired(lambda: threads.share_out(own, cores)))
        return [outcome for _, outcome in sorted(itertools.chain(*outcomes), key=lambda pair: pair[0])]
