"""The search for colourings, in which thousands of spaces race for the host's cores.

A turn is a list of jobs, each with its own seed, so its outcome does not depend on which core or host takes
which. A job scouts for new spaces, derives one from a near miss, or walks in one. Each kind has a share of
the work.
"""

import functools
import itertools
import math
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cem_jax import backend, clock, threads
from cem_jax.engine import hosts, repair
from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import Candidate, Method, Turn
from cem_jax.engine.race_tuning import RACING, REPAIRING, SCOUTING
from cem_jax.engine.scouting import Haul, Scout, entrant
from cem_jax.engine.trials import Field, Report, Trial
from cem_jax.pool.rules import Rules
from cem_jax.settings import Settings
from cem_jax.spaces.symmetry import Symmetry, cycles, keeps, no_symmetry, parse_cycle_type
from cem_jax.spaces.tied import TiedSpace


class _Job(NamedTuple):
    kind: str
    work: float  # as planned
    number: int  # which decides its host
    run: Callable[[], Any]  # on any thread. Its outcome has the `work` that it took
    trial: Trial | None = None


def _near_misses(saved: dict[str, np.ndarray], colours: int) -> Iterator[np.ndarray]:
    """A checkpoint holds matrices, or words under the name of their order and cycle type."""
    for name, array in saved.items():
        if array.ndim == 2:
            yield array
        elif match := re.fullmatch(r"graphs n=(\d+)(?: symmetry ([\dx+]+))?", name):
            space = TiedSpace(cycles(parse_cycle_type(match[2] or "1"), int(match[1])), colours)
            yield space.matrix(np.resize(array, len(space.ties().fixed)))


class Race(Method):
    """With an `imposed` symmetry, that is the only space."""

    def __init__(self, rules: Rules, imposed: Symmetry | None, plan: Plan, settings: Settings, seed: int):
        self._rules, self._imposed, self._plan = rules, imposed, plan
        self._models, self._seed, self._order = settings.model_count, seed, plan.orders[0]
        self._field, self._scout = Field(rules, plan.orders), Scout(rules, plan.orders)
        self._sources = repair.Sources(rules, self._order)
        self._due = dict.fromkeys(RACING.shares, 0.0)  # the kind for which this is least gets the next job
        self._work, self._collecting = 0.0, False
        self._nearest: Candidate | None = None  # of the misses
        if imposed:
            del self._due["scouting"]
            if imposed.name != "none":  # a repair would lose the symmetry
                del self._due["deriving"]

    def init(self, generation: int, saved: dict[str, np.ndarray]) -> None:
        self._rng, colours = random.Random(f"{self._seed} {generation}"), self._rules.colours
        plain = self._plain = TiedSpace(self._imposed or no_symmetry(self._order), colours)
        starts = [*self._plan.starts, *_near_misses(saved, colours)]
        fitting = [start for start in starts if len(start) == self._order and keeps(plain.symmetry, start)]
        walkers = self._models if self._imposed else int(self._rules.suits(math.comb(self._order, 2)))
        for number in range(walkers):
            space = replace(plain, start=fitting[number]) if number < len(fitting) else plain
            self._field.enter("plain", entrant(space), wary=number % 2 == 0)
        if "deriving" in self._due:
            self._repair_starts(starts[: REPAIRING.sources])
        if "scouting" in self._due:
            self._admit(self._scout.circulants())

    def _repair_starts(self, starts: list[np.ndarray]) -> None:
        for number, start in enumerate(starts):
            smaller = len(start) < self._order and number < REPAIRING.checked_starts
            sound = smaller and hosts.from_leader(functools.partial(self._plan.check, start)).found
            self._sources.add_start(start, sound)
        if derive := self._sources.next(self._seed):
            self._admit_repair(derive())

    def save(self) -> dict[str, np.ndarray]:
        best = [self._nearest.space.graph(self._nearest.word).astype(np.uint8)] if self._nearest else []
        return {f"near miss {i}": matrix for i, matrix in enumerate(best + self._sources.nearest())}

    def step(self, generations: int, threshold: float, stop: bool) -> Turn | None:
        if self._field.exhausted:
            return None
        if self._field.reached >= self._order and not self._collecting:
            self._collect()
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
        best = max((own.score for own in (self._nearest, *found) if own), default=-math.inf)
        return Turn(1, moves, np.full(self._models, best), found)

    def _collect(self) -> None:
        """A witness has not ended the search, so more are wanted. Most colourings have no symmetry."""
        self._collecting = True
        if self._imposed or self._rules.suits(math.comb(self._order, 2)):
            plain = entrant(self._plain)
            for _ in range(RACING.collectors * self._models):
                self._field.enter("plain", plain, wary=True)

    def _share(self, kind: str) -> float:
        """Scouting gets less once it seldom brings anything new."""
        if kind == "plain" and self._collecting:
            return RACING.collecting
        return RACING.shares[kind] * (math.sqrt(self._scout.novelty) if kind == "scouting" else 1)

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

    def _admit(self, haul: Haul) -> None:
        for new in self._scout.sift(haul):
            self._field.enter("symmetric", new, wary=new.length >= RACING.wary_from)

    def _admit_repair(self, derived: repair.Derived) -> None:
        if (new := derived.entrant) and self._rules.suits(new.length):
            self._field.enter("repair", new, wary=not new.space.frozen)

    def _take(self, trial: Trial, report: Report | None) -> list[Candidate]:
        """A witness, or the nearest miss so far."""
        if not self._field.take(trial, report):
            return []
        assert trial.word is not None
        self._sources.add(trial)
        order, copies = min(trial.space.order, self._plan.orders[-1]), round(trial.copies)
        if order < self._order or (self._nearest and -copies <= self._nearest.score):
            return []
        candidate = Candidate(-copies, replace(trial.space, order=order), trial.word)
        self._nearest = candidate if copies else self._nearest
        return [candidate]
