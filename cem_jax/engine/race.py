"""Which arena gets the next turn.

Families get fixed shares of the work. Within one, a part goes to arenas not yet tried, and the rest falls
with an arena's rank by best score. So poor arenas soon get next to nothing. For an objective, where the
scores of all families can be compared, a family's share falls with its rank too.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from cem_jax.engine.problem import Arena, Family, Landscape
from cem_jax.engine.teams import Team

_NEWCOMERS = 0.3  # their share of a family's work
_FREED = 0.15  # the share for near misses, set free in a smaller group, where there is symmetry
_WITH_WALKERS = 24  # in a family; the rest keep only their best word, so that a long run does not grow
_MOST_ENTRIES = 400  # of a family; the worst make way for newcomers
_EXHAUSTED = 30  # times as many scores as an arena has words


@dataclass(eq=False)
class Entry:
    arena: Arena
    start: np.ndarray | None = None  # a graph to begin from
    work: float = 0.0
    evaluations: int = 0
    best: float = -math.inf
    word: np.ndarray | None = None
    sampled: bool = False  # whether that word came of a network's
    freed: float = -math.inf  # the best score when it was last set free
    teams: list[Team] = field(default_factory=list)

    @property
    def standing(self) -> float:
        return self.best / self.arena.unit

    @property
    def exhausted(self) -> bool:
        size = self.arena.space.length * math.log(self.arena.landscape.coding.symbols)
        return math.log(1 + self.evaluations / _EXHAUSTED) > max(size, 5)


class _Heat:
    """One family's entries."""

    def __init__(self, waiting: Iterator[Entry | None], landscape: Landscape, share: float, opens: float):
        self.waiting, self.landscape, self.due = waiting, landscape, opens
        self.share = self.full_share = share
        self.entries: list[Entry] = []
        self._work = self._tried = 0.0
        self._ranked: list[Entry] | None = None

    def rerank(self) -> None:
        self._ranked = None

    def pick(self, work: float) -> Entry | None:
        if self._ranked is None:
            self.entries.sort(key=lambda entry: (entry.exhausted, -entry.standing, entry.work))
            del self.entries[_MOST_ENTRIES:]
            for laggard in self.entries[_WITH_WALKERS:]:
                laggard.teams.clear()
            self._ranked = [entry for entry in self.entries if not entry.exhausted]
            self._spent = np.array([entry.work for entry in self._ranked])
        entry = (
            next(self.waiting, None) if self._tried <= _NEWCOMERS * self._work or not self._ranked else None
        )
        if entry:
            self._tried += work
            self.entries.append(entry)
            self._ranked.append(entry)
            self._spent = np.append(self._spent, 0)
        elif not self._ranked:
            return None
        index = -1 if entry else np.argmin((self._spent + work) * np.arange(1, len(self._spent) + 1))
        self._spent[index] += work
        self._work += work
        return self._ranked[index]


class Race:
    def __init__(self, families: list[Family], comparable: bool):
        self._comparable = comparable
        self._heats: list[_Heat] = []
        self._unopened = sorted(families, key=lambda family: family.opens)
        self._clock = 0.0
        self.work = 0.0

    @property
    def entries(self) -> list[Entry]:
        return [entry for heat in self._heats for entry in heat.entries]

    def next(self, count: int, work: float) -> list[Entry]:
        """Entries of one landscape for `count` models, with repeats; none when all are exhausted."""
        while self._unopened and self._unopened[0].opens <= self.work:
            self._open(self._unopened.pop(0))
        for heat in self._heats:
            heat.rerank()
        if self._comparable:
            bests = [max((entry.best for entry in heat.entries), default=-math.inf) for heat in self._heats]
            for heat, best in zip(self._heats, bests):
                heat.share = heat.full_share / (1 + sum(other > best for other in bests))
        heats = list(self._heats)
        chosen: list[tuple[_Heat, Entry]] = []
        while heats and len(chosen) < count:
            heat = min(heats, key=lambda heat: heat.due)
            if entry := heat.pick(work):
                if not chosen:
                    self._clock = heat.due
                    heats = [other for other in heats if other.landscape is heat.landscape]
                heat.due = max(heat.due, self._clock) + work / heat.share
                chosen.append((heat, entry))
            else:
                heats.remove(heat)
        if not chosen and self._unopened:
            self._open(self._unopened.pop(0))
            return self.next(count, work)
        self._chosen = chosen
        return [entry for _, entry in chosen]

    def charge(self, planned: float, spent: list[float]) -> None:
        """Records the work that the last entries really took."""
        for (heat, entry), work in zip(self._chosen, spent):
            heat.due += (work - planned) / heat.share
            entry.work += work
        self.work += sum(spent)

    def _open(self, family: Family) -> None:
        if (first := next(family.arenas, None)) is None:
            return
        entries = (Entry(arena) for arenas in ([first], family.arenas) for arena in arenas)
        heat = _Heat(entries, first.landscape, family.share, self._clock)
        self._heats.append(heat)
        if first.looser():
            self._heats.append(_Heat(_near_misses(heat), first.landscape, _FREED * family.share, self._clock))


def _near_misses(heat: _Heat) -> Iterator[Entry | None]:
    """The best graphs of the leading entries, in arenas with less symmetry. None means not yet."""
    while True:
        leaders = sorted(heat.entries, key=lambda entry: -entry.best)[: len(heat.entries) // 4]
        entry = next((entry for entry in leaders if entry.best > entry.freed), None)
        if entry is None or entry.word is None:
            yield None
        else:
            entry.freed = entry.best
            graph = entry.arena.space.graph(entry.word)
            yield from (Entry(arena, graph) for arena in entry.arena.looser())
