"""Which space gets the next turn.

Families get fixed shares of the work. Within one, a part goes to spaces not yet tried, and the rest falls
with a space's place by best score, so poor spaces soon get next to nothing. Where the scores of all families
can be compared, a family's share falls with its place too.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from cem_jax.engine.plan import Family
from cem_jax.engine.protocols import Walk
from cem_jax.engine.tuning import SCHEDULING
from cem_jax.engine.walkers import Walkers
from cem_jax.spaces.space import Space


@dataclass(eq=False)
class Trial:
    """The search of one space so far."""

    family: Family
    space: Space
    start: np.ndarray | None = None  # a graph to begin from
    number: int = 0  # in the order in which its queue began them
    work: float = 0.0
    evaluations: int = 0
    best: float = -math.inf
    word: np.ndarray | None = None
    relaxed_at: float = -math.inf  # `best`, when its graph last went on to spaces with less symmetry
    walkers: list[Walkers] = field(default_factory=list)  # of each model that has been here in one turn

    @property
    def exhausted(self) -> bool:
        if self.space.listed:
            return self.work > 0
        return math.log(1 + self.evaluations / SCHEDULING.exhausted) > max(self.space.log_size, 5)


class _Queue:
    """One family's trials. `waiting` gives new ones, or None if there is none yet."""

    def __init__(self, family: Family, waiting: Iterator[Trial | None], share: float, due: float):
        self.family, self._waiting, self.due = family, waiting, due
        self.share = self.full_share = share
        self.trials: list[Trial] = []
        self._work = self._on_newcomers = 0.0
        self._ranked: list[Trial] | None = None

    @property
    def best(self) -> float:
        return max((trial.best for trial in self.trials), default=-math.inf)

    def retry(self) -> None:
        """Its trials wait their turn as newcomers again, in their first order, and keep what they found."""
        self._waiting = itertools.chain(sorted(self.trials, key=lambda trial: trial.number), self._waiting)
        for trial in self.trials:
            trial.work = 0
        self.trials, self._work, self._on_newcomers = [], 0, 0

    def forget_ranking(self) -> None:
        self._ranked = None

    def _rank(self) -> list[Trial]:
        """Scores at different orders compare poorly, so a trial's place within its order counts as well."""
        self.trials.sort(key=lambda trial: (trial.exhausted, -trial.best, trial.work))
        del self.trials[SCHEDULING.most_spaces :]
        for laggard in self.trials[SCHEDULING.with_walkers :]:
            laggard.walkers.clear()
        ranked = [trial for trial in self.trials if not trial.exhausted]
        ahead: Counter[int] = Counter()
        handicaps = []
        for place, trial in enumerate(ranked, 1):
            ahead[trial.space.order] += 1
            handicaps.append(math.sqrt(place * ahead[trial.space.order]))
        self._handicaps, self._spent = np.array(handicaps), np.array([trial.work for trial in ranked])
        return ranked

    def pick(self, work: float) -> Trial | None:
        if self._ranked is None:
            self._ranked = self._rank()
        opening = len(self.trials) < self.family.at_once or not self._ranked
        welcome = opening or self._on_newcomers <= SCHEDULING.newcomers * self._work
        if newcomer := next(self._waiting, None) if welcome else None:
            self._on_newcomers += work
            newcomer.number = len(self.trials)
            self.trials.append(newcomer)
            self._ranked.append(newcomer)
            self._handicaps = np.append(self._handicaps, len(self._ranked))
            self._spent = np.append(self._spent, 0)
        elif not self._ranked:
            return None
        index = -1 if newcomer else int(np.argmin((self._spent + work) * self._handicaps))
        self._spent[index] += work
        self._work += work
        return self._ranked[index]


class Scheduler:
    def __init__(self, families: list[Family], comparable: bool):
        self._comparable = comparable
        self._queues: list[_Queue] = []
        self._unopened = sorted(families, key=lambda family: family.delay)
        self._chosen: list[tuple[_Queue, Trial]] = []
        self._now = 0.0  # a queue's turn comes when its `due` is the earliest
        self.turns = 0
        self.work = 0.0

    @property
    def trials(self) -> list[Trial]:
        return [trial for queue in self._queues for trial in queue.trials]

    def next(self, models: int, work: float) -> list[Trial]:
        """Trials with one walk, one for each model that it wants, with repeats; none if all are exhausted."""
        while self._unopened and self._unopened[0].delay <= self.turns:
            self._open(self._unopened.pop(0))
        bests = [queue.best for queue in self._queues] if self._comparable else []
        for queue, best in zip(self._queues, bests):
            queue.share = queue.full_share / (1 + sum(other > best for other in bests))
        for queue in self._queues:
            queue.forget_ranking()

        queues, self._chosen = list(self._queues), []
        while queues and len(self._chosen) < models:
            queue = min(queues, key=lambda queue: queue.due)
            if not (trial := queue.pick(work)):
                queues.remove(queue)
                continue
            if not self._chosen:
                self._now, walk = queue.due, queue.family.walk
                queues, models = [other for other in queues if other.family.walk is walk], walk.models(models)
            queue.due = max(queue.due, self._now) + work / queue.share
            self._chosen.append((queue, trial))
        if not self._chosen and self._unopened:
            self._open(self._unopened.pop(0))
            return self.next(models, work)
        self.turns += 1
        return [trial for _, trial in self._chosen]

    def charge(self, planned: float, spent: list[float]) -> None:
        """Records the work that the last trials really took."""
        for (queue, trial), work in zip(self._chosen, spent):
            queue.due += (work - planned) / queue.share
            trial.work += work
        self.work += sum(spent)

    def retry(self, walk: Walk) -> None:
        """Gives the spaces of this walk a fresh trial."""
        for queue in self._queues:
            if queue.family.walk is walk:
                queue.retry()

    def _open(self, family: Family) -> None:
        if (first := next(family.spaces, None)) is None:
            return
        trials = (Trial(family, space) for space in itertools.chain([first], family.spaces))
        queue = _Queue(family, trials, family.share, self._now)
        self._queues.append(queue)
        if first.relaxed():
            share = SCHEDULING.relaxed * family.share
            self._queues.append(_Queue(family, _near_misses(queue), share, self._now))


def _near_misses(queue: _Queue) -> Iterator[Trial | None]:
    """Trials that start from the best graphs of the leading ones, in spaces with less symmetry."""
    while True:
        ranked = sorted(queue.trials, key=lambda trial: -trial.best)
        leaders = ranked[: int(SCHEDULING.leaders * len(ranked))]
        trial = next((trial for trial in leaders if trial.best > trial.relaxed_at), None)
        if trial is None or trial.word is None:
            yield None
        else:
            trial.relaxed_at = trial.best
            graph = trial.space.graph(trial.word)
            yield from (Trial(queue.family, space, graph) for space in trial.space.relaxed())
