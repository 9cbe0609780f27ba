"""The spaces in a race, and which of them walks next: the one whose work times its handicap is least."""

import heapq
import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cem_jax.engine.race_tuning import HANDICAPS, RACING
from cem_jax.engine.scouting import Entrant
from cem_jax.engine.tuning import SCHEDULING
from cem_jax.pool.packer import Packer
from cem_jax.pool.rules import BOLD, WARY, Rules, Walker
from cem_jax.pool.ties import Ties
from cem_jax.pool.walker import UNKNOWN
from cem_jax.spaces.tied import TiedSpace


@dataclass(eq=False)
class Trial:
    """The search of one space so far."""

    number: int
    kind: str  # plain, symmetric or repair
    space: TiedSpace
    length: int  # the orbits that are free to change
    unit: float  # the pairs in an orbit, on average
    handicap: float  # that its symmetry earns it, or that a repair draws
    wary: bool
    work: float = 0.0
    moves: int = 0
    lives: int = 0  # the walkers that have given up here
    best: int = UNKNOWN  # of its walkers, where lower is better: for a colouring, the clauses that it breaks
    word: np.ndarray | None = None

    @property
    def slice(self) -> float:
        """The work of its next job."""
        first = RACING.first_slice + RACING.slice_an_orbit * self.length
        return min(RACING.longest_slice, max(first, RACING.growth * self.work))

    @property
    def copies(self) -> float:
        """Roughly, in its best word."""
        return self.best * self.unit

    @property
    def exhausted(self) -> bool:
        weighed = math.log(1 + (self.moves + self.lives) / SCHEDULING.exhausted)
        return weighed > self.length * math.log(self.space.colours)


class Report(NamedTuple):
    """Of one job."""

    work: float
    moves: int
    best: int
    word: np.ndarray
    size: int  # in bytes, of the walker; 0 if it has ended


class Field:
    """Each race has its own, which says where a trial stands in the queue and what walks there."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._queues: dict[str, list[tuple[float, int, Trial]]] = {"plain": [], "symmetric": [], "repair": []}
        self._walkers: dict[Trial, Walker | Packer] = {}  # of this host
        self._sizes: dict[Trial, int] = {}  # of the walkers of all hosts
        self.exhausted = False  # whether the plain space has been searched many times over
        self.reached = 0  # the largest order at which a colouring has been found

    def enter(self, kind: str, new: Entrant, wary: bool = False) -> Trial:
        trial = Trial(next(self._numbers), kind, new.space, new.length, new.unit, new.handicap, wary)
        self._queue(trial)
        return trial

    def next(self, kind: str) -> Trial | None:
        """It leaves the queue until its report is taken."""
        while queue := self._queues[kind]:
            place, _, trial = heapq.heappop(queue)
            if place == self._place(trial):
                return trial
            self._queue(trial)  # other trials have done better since
        return None

    def _place(self, trial: Trial) -> float:
        raise NotImplementedError

    def _walker(self, trial: Trial, ties: Ties, word: np.ndarray, seed: int) -> Walker | Packer:
        raise NotImplementedError

    def _queue(self, trial: Trial) -> None:
        queue = self._queues[trial.kind]
        heapq.heappush(queue, (self._place(trial), trial.number, trial))
        most = RACING.most_trials
        if trial.kind == "repair":
            most = min(most, RACING.most_entries // trial.space.order**2)
        if len(queue) > 2 * most:
            queue[:] = sorted(queue)[:most]

    def walk(self, trial: Trial, seed: int) -> Report:
        """Safe on any thread, since a trial has one job at a time."""
        if walker := self._walkers.get(trial):
            before, moves = walker.work - RACING.cost_of_a_job, walker.moves
        else:
            space, ties = trial.space, trial.space.ties()
            word = space.first_word(ties, np.random.default_rng(seed), afresh=trial.lives > 0)
            walker = self._walkers[trial] = self._walker(trial, ties, word, seed)
            before, moves = -RACING.cost_of_a_walker - RACING.cost_of_a_pair * len(ties.pairs), 0
        patience = RACING.patience * (1 + trial.length) ** RACING.patience_by_length
        patience *= RACING.patience_a_life ** min(trial.lives, HANDICAPS.most_lives)
        walker.walk(trial.slice, int(patience))
        word, size = walker.best_word.astype(np.uint8), 0 if walker.ended else walker.size
        return Report(walker.work - before, walker.moves - moves, walker.best, word, size)

    def take(self, trial: Trial, report: Report | None) -> bool:
        """True if the trial has a new best word, or another witness."""
        if report is None:
            self._queue(trial)
            return False
        trial.work += report.work
        trial.moves += report.moves
        if improved := report.best < trial.best or not report.best:
            trial.best, trial.word = report.best, report.word
        if not report.best:
            self.reached = max(self.reached, trial.space.order)
            trial.work *= trial.kind != "plain"  # its next walk may be as short
        self._sizes[trial] = report.size
        if not report.size:
            trial.lives += 1
            self._drop_walker(trial)
        if trial.kind == "plain":
            self.exhausted |= trial.exhausted
        if trial.kind == "plain" or not (trial.exhausted or (trial.kind == "repair" and trial.lives)):
            self._queue(trial)
        return improved

    def free_memory(self) -> None:
        """Drops the walkers that have done the least for their size. Their trials will start again."""
        if sum(self._sizes.values()) > RACING.memory:
            trials = sorted(self._sizes, key=lambda trial: -trial.work / self._sizes[trial])
            for trial, total in zip(trials, list(itertools.accumulate(map(self._sizes.__getitem__, trials)))):
                if total > RACING.memory_kept:
                    self._drop_walker(trial)

    def _drop_walker(self, trial: Trial) -> None:
        self._walkers.pop(trial, None)
        del self._sizes[trial]


class ColouringField(Field):
    def __init__(self, rules: Rules, orders: range):
        super().__init__()
        self._rules, self._orders = rules, orders

    def _place(self, trial: Trial) -> float:
        handicap, order = HANDICAPS.life ** min(trial.lives, HANDICAPS.most_lives), trial.space.order
        if order < self._orders[0]:
            handicap *= HANDICAPS.smaller * max(1, HANDICAPS.passed * (1 + self.reached - order))
        if trial.kind == "symmetric":
            bits = max(HANDICAPS.least_bits, trial.length * math.log2(trial.space.colours))
            faults = min(max(1, trial.best), BOLD.enough)
            handicap *= trial.handicap * bits**HANDICAPS.bits * faults**HANDICAPS.best
        elif trial.kind == "repair":  # one that has yet to begin goes first
            faults = min(1 + trial.best, HANDICAPS.most_faults if trial.wary else HANDICAPS.most_bold_faults)
            handicap *= trial.handicap * faults**HANDICAPS.best_of_a_repair * bool(trial.work)
        return (trial.work + trial.slice) * handicap

    def _walker(self, trial: Trial, ties: Ties, word: np.ndarray, seed: int) -> Walker:
        return self._rules.walker(ties, word, WARY if trial.wary else BOLD, seed, trial.space.sound)
