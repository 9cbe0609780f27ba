"""`--method=hybrid`: local search, and beside it networks whose best words become walkers.

Nothing flows back: walkers' results drag a network to the graphs that meet a bound with equality.
"""

import numpy as np

from cem_jax.engine.local import Local
from cem_jax.engine.networks import Networks, oversize
from cem_jax.engine.problem import Stage, Turn
from cem_jax.engine.race import Entry

_HEAD_START = 1.5e10  # nanoseconds of work for the walkers alone: twice what compiling the networks costs
_SHARE = (0.05, 0.6)  # the networks' least and greatest share of the work
_PATIENCE = 150  # stalled generations before a network restarts; a fifth of that once its samples are alike


class Hybrid(Local):
    def __init__(self, stage: Stage):
        super().__init__(stage)
        self._learning = stage.learning
        self._networks: Networks | None = None
        self._share = 3 * _SHARE[0]
        self._credit = self._seen_work = 0.0
        self._restarts = 0
        self._entry: Entry
        self._best: float  # of that entry, at the networks' last turn

    def run(self, most: int, threshold: float, goal: float) -> Turn | None:
        self.settle(threshold)
        work = max(0, self.race.work - _HEAD_START)
        self._credit += (work - self._seen_work) * self._share / (1 - self._share)
        self._seen_work = work
        networks = self._leading_networks() if self._credit > 0 else None
        if networks is None:
            return super().run(most, threshold, goal)

        before = networks.work
        turn = networks.run(most, threshold)
        self._credit -= networks.work - before
        entry = self._entry
        for team, words in zip(entry.teams, networks.words[np.argsort(-turn.scores)]):
            team.offered = words[:, 0]
        if entry.best > self._best:
            self._share += 0.4 * (_SHARE[entry.sampled] - self._share)
        self._best = entry.best
        self._share += 0.01 * (_SHARE[0] - self._share)

        stalled = networks.stalled > np.where(networks.diversity < 0.02, _PATIENCE / 5, _PATIENCE)
        if stalled.any():
            networks.restart(stalled, self._keys())
            self._restarts += int(stalled.sum())
        return turn

    def _leading_networks(self) -> Networks | None:
        """The networks stay in their arena until each has had a life there, then move to the leading one."""
        if self._networks is None or self._restarts >= self._models:
            leader: Entry = max(self.race.entries, key=lambda entry: entry.work)
            # By backtracking, one batch of a young network's samples can take many seconds.
            backtracks = leader.arena.one_by_one and leader.arena.landscape.bounded
            if backtracks or oversize([leader.arena], self._learning, self._models):
                self._credit = -_HEAD_START
                return None
            if self._networks is None or leader is not self._entry:
                self._entry, self._best = leader, leader.best
                self._networks = Networks(leader.arena, self._learning, self._keys(), editing=True)
            self._restarts = 0
        return self._networks
