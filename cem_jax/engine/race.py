"""The search for colourings, in which thousands of spaces race for the host's cores."""

import functools
import math
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from cem_jax.engine import hosts, repair
from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import LESSONS, Candidate, Turn, saved_under
from cem_jax.engine.race_tuning import RACING, REPAIRING
from cem_jax.engine.rounds import Rounds
from cem_jax.engine.scouting import ColouringScout, Haul, entrant
from cem_jax.engine.trials import ColouringField, Report, Trial
from cem_jax.pool.rules import Rules
from cem_jax.settings import Settings
from cem_jax.spaces.symmetry import Symmetry, cycles, keeps, no_symmetry, parse_cycle_type
from cem_jax.spaces.tied import TiedSpace


def _near_misses(saved: dict[str, np.ndarray], colours: int) -> Iterator[np.ndarray]:
    """A checkpoint holds matrices, or words under the name of their order and cycle type."""
    for name, array in saved.items():
        if array.ndim == 2 and not name.startswith(LESSONS):
            yield array
        elif match := re.fullmatch(r"graphs n=(\d+)(?: symmetry ([\dx+]+))?", name):
            space = TiedSpace(cycles(parse_cycle_type(match[2] or "1"), int(match[1])), colours)
            yield space.matrix(np.resize(array, len(space.ties().fixed)))


class Race(Rounds):
    """With an `imposed` symmetry, that is the only space."""

    _scout: ColouringScout
    _sources: repair.Sources

    def __init__(self, rules: Rules, imposed: Symmetry | None, plan: Plan, settings: Settings, seed: int):
        super().__init__(RACING.shares, settings.model_count)
        self._rules, self._imposed, self._plan = rules, imposed, plan
        self._seed, self._order, self._collecting = seed, plan.orders[0], False
        self._field, self._scout = ColouringField(rules, plan.orders), ColouringScout(rules, plan.orders)
        self._sources = repair.Sources(rules, self._order)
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
            self._repair_starts(starts[: REPAIRING.sources], saved_under(LESSONS, saved).values())
        if "scouting" in self._due:
            self._admit(self._scout.circulants())

    def _repair_starts(self, starts: list[np.ndarray], roots: Iterable[np.ndarray]) -> None:
        """The `roots` are witnesses of other orders, which an earlier race found."""

        def add(matrix: np.ndarray, sound: bool, origin: str) -> None:
            hosts.unless_expired(lambda: self._sources.add_start(matrix, sound, origin))

        for root in roots:
            if not any(np.array_equal(root, start) for start in starts):
                add(root, True, f"an earlier colouring of {len(root)} vertices")
        for number, start in enumerate(starts):
            smaller = len(start) < self._order and number < REPAIRING.checked_starts
            sound = smaller and hosts.from_leader(functools.partial(self._plan.check, start)).found
            add(start, sound, "the graph to start from")
        if derive := self._sources.next(self._seed):
            self._admit_repair(derive())

    def save(self) -> dict[str, np.ndarray]:
        best = [self._nearest.space.graph(self._nearest.word).astype(np.uint8)] if self._nearest else []
        misses = {f"near miss {i}": matrix for i, matrix in enumerate(best + self._sources.nearest())}
        return misses | {f"{LESSONS}root {i}": matrix for i, matrix in enumerate(self._sources.roots())}

    def step(self, generations: int, threshold: float, stop: bool) -> Turn | None:
        if self._field.exhausted:
            return None
        if self._field.reached >= self._order and not self._collecting:
            self._collect()
        found, moves = self._round()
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
        return RACING.collecting if kind == "plain" and self._collecting else super()._share(kind)

    def _admit(self, haul: Haul) -> None:
        for new in self._scout.sift(haul):
            self._field.enter("symmetric", new, wary=new.length >= RACING.wary_from)

    def _admit_repair(self, derived: repair.Derived) -> None:
        if (new := derived.entrant) and self._rules.suits(new.length):
            # With random handicaps most repairs are short, and a few long enough for a hard one.
            wary = not new.space.frozen or self._rng.random() < REPAIRING.wary
            trial = self._field.enter("repair", new._replace(handicap=self._rng.random()), wary)
            # Its first job is charged here too, or new repairs would take all the work from the old.
            self._due["deriving"] += trial.slice / self._share("deriving")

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
