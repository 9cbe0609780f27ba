"""`--method=hybrid`: local search, and beside it networks whose best words become walkers.

Nothing flows back: walkers' results drag a network to the graphs that meet a bound with equality.
"""

from typing import TYPE_CHECKING

import numpy as np

from cem_jax.engine.local import Local
from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import Method, Turn
from cem_jax.engine.scheduler import Trial
from cem_jax.engine.tuning import HYBRID
from cem_jax.settings import Settings

if TYPE_CHECKING:
    from cem_jax.engine.networks import Networks


class Hybrid(Method):
    def __init__(self, plan: Plan, settings: Settings, seed: int):
        self._local, self._settings = Local(plan, settings, seed), settings
        self._networks: Networks | None = None
        self._trial: Trial | None = None  # where the networks are
        self._best = -np.inf  # of that trial, at the networks' last turn
        self._share = HYBRID.first_share
        self._credit = self._seen_work = 0.0  # the work that the networks are owed, and that earned it
        self._restarts = 0

    def init(self, generation: int, saved: dict[str, np.ndarray]) -> None:
        self._local.init(generation, saved)

    def save(self) -> dict[str, np.ndarray]:
        return self._local.save()

    def step(self, generations: int, threshold: float, stop: bool) -> Turn | None:
        self._local.take_stock(threshold)
        work = max(0, self._local.scheduler.work - HYBRID.head_start)
        self._credit += (work - self._seen_work) * self._share / (1 - self._share)
        self._seen_work = work
        if self._credit > 0 and (self._networks is None or self._restarts >= self._settings.model_count):
            self._follow_the_leader()
        if self._credit <= 0 or self._networks is None or self._trial is None:
            return self._local.step(generations, threshold, stop)

        networks, before = self._networks, self._networks.work
        turn = networks.step(generations, threshold)
        self._credit -= networks.work - before
        self._offer(self._trial, networks.best_words[np.argsort(-turn.scores)])
        self._adapt_share(self._trial)
        patience = np.where(networks.diversity < HYBRID.alike, HYBRID.patience_if_alike, HYBRID.patience)
        if (stalled := networks.stalled > patience).any():
            networks.restart(stalled, self._local.keys(len(stalled)))
            self._restarts += int(stalled.sum())
        return turn

    def _follow_the_leader(self) -> None:
        """The networks stay in their space until each has had a life there, then move to the leading one."""
        from cem_jax.engine import networks  # flax is slow to import, and most searches end before this

        on_devices = [trial for trial in self._local.scheduler.trials if trial.family.score]
        if not (leader := max(on_devices, key=lambda trial: trial.work, default=None)):
            self._credit = -HYBRID.head_start
            return
        learning, models = self._settings.learning, self._settings.model_count
        space, score = leader.space, leader.family.score
        if score and leader is not self._trial:
            if networks.misfit([space], learning, models) or not networks.fuses(score, space, learning):
                self._credit = -HYBRID.head_start
                return
            self._trial, self._best = leader, leader.best
            self._networks = networks.Networks(space, score, learning, self._local.keys(models), editing=True)
        self._restarts = 0

    def _offer(self, trial: Trial, words: np.ndarray) -> None:
        """A network's word need not be in the form that moves expect, so it is remade from its graph."""
        for walkers, word in zip(trial.walkers, words):
            adopted = trial.space.adopt(trial.space.graph(word), self._local.rng)
            walkers.offered = word if adopted is None else adopted

    def _adapt_share(self, trial: Trial) -> None:
        if trial.best > self._best:
            toward = HYBRID.greatest_share if trial.from_offer else HYBRID.least_share
            self._share += HYBRID.adaptation * (toward - self._share)
        self._best = trial.best
        self._share += HYBRID.decay * (HYBRID.least_share - self._share)
