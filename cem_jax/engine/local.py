"""`--method=local`: the models' walkers, sent turn by turn to the spaces that the scheduler picks."""

import functools
import math
from collections import Counter

import numpy as np

from cem_jax.engine.plan import Plan
from cem_jax.engine.protocols import Method, Patience, Turn, candidates
from cem_jax.engine.scheduler import Scheduler, Trial
from cem_jax.engine.tuning import FUSING, RESTARTS, SCHEDULING, TURNS
from cem_jax.engine.walkers import Walkers
from cem_jax.settings import Settings


def _patience(plan: Plan, settings: Settings) -> Patience:
    """How long to step before compiling. A search that is sure to last compiles at once."""
    if plan.scale.open_ended or not settings.stop_on_find:
        return Patience(0)
    if not plan.scale.comparable:
        return Patience(FUSING.patience_in_all)
    limit = 1e9 * (settings.time_limit or math.inf)
    return Patience(min(FUSING.patience_for_a_target, FUSING.share_of_limit * limit))


class Local(Method):
    def __init__(self, plan: Plan, settings: Settings, seed: int):
        self._plan, self._models, self._seed = plan, settings.model_count, seed
        self.families = plan.families(plan.orders, np.random.default_rng(seed), _patience(plan, settings))
        self._scheduler = Scheduler(self.families, plan.scale.comparable)
        self._walked: list[tuple[Trial, Walkers]] = []
        self._hurried = 0

    def init(self, generation: int, saved: dict[str, np.ndarray]) -> None:
        self.rng = np.random.default_rng([self._seed, generation])
        self._remembered = saved

    def step(self, generations: int, threshold: float, stop: bool) -> Turn | None:
        self._take_stock(threshold)
        work = float(np.clip(TURNS.growth * self._scheduler.work, TURNS.shortest, TURNS.longest))
        trials = self._scheduler.next(self._models, work)
        if not trials:
            return None
        visits: Counter[Trial] = Counter()
        for trial in trials:
            if visits[trial] == len(trial.walkers):
                trial.walkers.append(self._new_walkers(trial))
            self._walked.append((trial, trial.walkers[visits[trial]]))
            visits[trial] += 1

        models, walk = [walkers for _, walkers in self._walked], trials[0].family.walk
        goal, hurry = threshold if stop else math.inf, self._hurried < TURNS.hurried
        keys = self.rng.integers(2**32, size=(len(models), 2), dtype=np.uint32)
        spent = walk.step(models, keys, work, goal, hurry)
        for trial, evaluations in zip(trials, spent.evaluations.tolist()):
            trial.evaluations += evaluations
        self._scheduler.charge(work, spent.work.tolist())
        if spent.sped_up:
            self._scheduler.retry(walk)

        scores = np.array([walkers.positions.best for walkers in models])
        self._hurried += bool(scores.max() >= goal)
        words = [walkers.positions.best_words for walkers in models]
        spaces = [trial.space for trial in trials]
        found = candidates(spaces, words, scores, threshold, self._scheduler.turns)
        bests = np.pad(scores.max(1), (0, self._models - len(models)), constant_values=-np.inf)
        return Turn(1, int(spent.evaluations.sum()), bests, found, walked=list(zip(spaces, words, scores)))

    def _take_stock(self, threshold: float) -> None:
        """Notes the last turn's best words and restarts walkers, now that its candidates have been checked.

        A word that still reaches the threshold has failed its check or has been collected. One that meets
        a bound with equality seldom leads anywhere. Neither may lead its space, or draw walkers to itself.
        """
        for trial, walkers in self._walked:
            _, words, best, _ = walkers.positions
            spent, tight = best >= threshold, best == self._plan.scale.tight
            leading = np.where(spent | tight, -np.inf, best)
            if leading[leader := leading.argmax()] > trial.best:
                trial.best, trial.word = float(leading[leader]), words[:, leader].copy()
            walkers.restart(spent, tight, self.rng, functools.partial(self._fresh, trial))
        self._walked = []

    def _new_walkers(self, trial: Trial) -> Walkers:
        walkers = trial.family.walk.init(trial.space, self.rng)
        words, length = walkers.positions.words, trial.space.length
        known = self._remembered.get(trial.space.name) if trial.word is None else trial.word
        if not trial.walkers and known is not None and len(known) >= length:
            known = known[:length]  # a checkpoint may hold words with padding
            words[:, :: RESTARTS.from_known] = known[:, None]
        else:
            self._mix_in_starts(trial, words)
        return walkers

    def _fresh(self, trial: Trial, count: int) -> np.ndarray:
        """[L, count] words to restart from."""
        words = trial.space.sample(self.rng, count)
        self._mix_in_starts(trial, words)
        return words

    def _mix_in_starts(self, trial: Trial, words: np.ndarray) -> None:
        starts = self._plan.starts if trial.start is None else [trial.start]
        for i in np.flatnonzero(self.rng.random(words.shape[1]) < RESTARTS.from_start) if starts else ():
            if (word := trial.space.adopt(starts[int(self.rng.integers(len(starts)))], self.rng)) is not None:
                words[:, i] = word

    def save(self) -> dict[str, np.ndarray]:
        """The best words of the leading spaces, by name. The scheduler quickly finds its way again."""
        leaders = sorted(self._scheduler.trials, key=lambda trial: -trial.best)[: SCHEDULING.remembered]
        return self._remembered | {t.space.name: t.word for t in reversed(leaders) if t.word is not None}
