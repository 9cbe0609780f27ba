"""The hybrid's network as its walkers use it: what it learns from, and when it is worth asking."""

import functools
from collections import defaultdict
from types import ModuleType
from typing import Any

import jax
import numpy as np

from cem_jax import backend, clock
from cem_jax.engine.protocols import LESSONS
from cem_jax.engine.tuning import GUIDING, SPARING
from cem_jax.programs import Devices

Trail = list[tuple[np.ndarray, int, float]]  # each padded graph that a walker paid for, its order and score
_ROUNDING = 1e-9  # relative


@functools.cache
def _surrogate() -> ModuleType:
    with clock.compiling():
        from cem_jax.engine import surrogate  # flax is slow to import, and most searches never need it

    return surrogate


def _places(scores: np.ndarray) -> np.ndarray:
    """The rank of each score. Scores that differ only by rounding share one."""
    return np.searchsorted(np.sort(scores, None), scores - _ROUNDING * np.abs(scores)).astype(np.float32)


def _alone(tree: Any) -> Any:
    """Adds a model axis of length 1. The models share the weights, so to `Devices` they are one."""
    return jax.tree.map(lambda leaf: leaf[None], tree)


class Guide:
    """One for each search. All the models teach it, and share its weights."""

    def __init__(self, rng: np.random.Generator, saved: dict[str, np.ndarray]):
        self._rng, self._saved = rng, {name: own for name, own in saved.items() if name.startswith(LESSONS)}
        self._core = Devices(backend.host().devices[-1:], wide=False, hasty=True)
        self._learner: Any = None
        self._examples: dict[int, Trail] = defaultdict(list)  # by padded order
        self._calls, self._spent, self._cost = 0, 0.0, 0.0  # the work of all calls, and of one lately
        self._owed = 0.0  # steps of training
        self._right = self._wrong = 0.0  # of recent pairs of graphs that it ranked before it learnt from them
        self._resting_until = 0  # so many calls

    def helps(self, size: int) -> bool:
        """Whether a call costs enough, and its record allows it, at this padded order."""
        own_cost = GUIDING.cost * (size / 20) ** GUIDING.cost_by_order
        taught = self._spent > GUIDING.head_start and len(self._examples[size]) >= GUIDING.window
        begun = taught or bool(self._saved)
        return begun and self._cost > GUIDING.worth * own_cost and self._calls >= self._resting_until

    def paid(self, count: int, cost: float) -> None:
        """Notes some calls, and the work of each."""
        self._calls, self._spent = self._calls + count, self._spent + count * cost
        self._cost += max(SPARING.forgetting, count / self._calls) * (cost - self._cost)

    def learn_from(self, trails: list[Trail]) -> None:
        """Keeps the trails of one turn. It trains on them only when it is next asked for an estimate."""
        if not (new := [example for trail in trails for example in trail]):
            return
        if self._learner and self.helps(size := len(new[0][0])):
            self._judge(trails, size)
        kept = self._examples[len(new[0][0])]
        kept[:] = (kept + new)[-GUIDING.remembered :]
        rate = GUIDING.steps_a_call + GUIDING.early[0] / (GUIDING.early[1] + self._calls)
        self._owed = min(GUIDING.most_owed, self._owed + len(new) * rate)

    def estimate(self, graphs: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """[M, K, N, N] and [M] -> [M, K]; higher is better."""
        if self._learner is None:
            self._learner = self._first_learner()
            self._train(graphs.shape[-1], self._owed)
        estimates = self._estimate(graphs, orders)
        self._train(graphs.shape[-1], self._owed / 3)  # which goes on while the walkers do
        return estimates

    def _train(self, size: int, steps: float) -> None:
        for _ in range(round(steps) if len(self._examples[size]) >= GUIDING.window else 0):
            own = (self._learner, *_alone(self._batch(size)))
            self._learner, self._owed = self._core.run(_surrogate().learn, (), own), self._owed - 1

    def _estimate(self, graphs: np.ndarray, orders: np.ndarray) -> np.ndarray:
        own = (self._learner.weights, _alone(_surrogate().inputs(graphs, orders[:, None])))
        return np.asarray(self._core.run(_surrogate().estimate, (), own))[0]

    def _judge(self, trails: list[Trail], size: int) -> None:
        """If it ranks new graphs little better than chance, it rests until the calls have doubled."""
        graphs = np.zeros((len(trails), SPARING.moves, size, size), np.uint8)
        orders, scores = np.ones(len(trails), int), np.full(graphs.shape[:2], np.nan)
        for model, trail in enumerate(trails):
            for i, example in enumerate(trail):
                graphs[model, i], orders[model], scores[model, i] = example
        places = np.where(np.isnan(scores), np.nan, _places(scores))
        estimates = self._estimate(graphs, orders)
        better, rated_higher = (own[:, :, None] > own[:, None] for own in (places, estimates))
        self._right = GUIDING.memory * self._right + (better & rated_higher).sum()
        self._wrong = GUIDING.memory * self._wrong + (better & ~rated_higher).sum()
        pairs = self._right + self._wrong
        if pairs > GUIDING.trial and self._right < GUIDING.pass_mark * pairs:
            self._resting_until, self._right, self._wrong = 2 * self._calls, 0, 0

    def _batch(self, size: int) -> Any:
        """For each model a stretch of the trails, whose graphs are alike. Later stretches are likelier."""
        kept, window = self._examples[size], GUIDING.window
        ages = self._rng.random(GUIDING.windows) ** GUIDING.recency * (len(kept) - window + 1)
        starts = len(kept) - window - ages.astype(int)
        chosen = (example for start in starts for example in kept[start : start + window])
        graphs, orders, scores = (np.reshape(part, (-1, window, *np.shape(part[0]))) for part in zip(*chosen))
        return _surrogate().inputs(graphs, orders), _places(scores)

    def _first_learner(self) -> Any:
        """The saved one, if it fits the network."""
        with clock.compiling():
            fresh, tree = jax.tree.flatten(_alone(_surrogate().initial(self._rng)))
        saved = [self._saved.get(f"{LESSONS}{i}", np.zeros(0)) for i in range(len(fresh))]
        fits = all(old.shape == new.shape for old, new in zip(saved, fresh))
        return jax.tree.unflatten(tree, saved if fits else fresh)

    def save(self) -> dict[str, np.ndarray]:
        leaves = jax.tree.leaves(self._learner)
        return {f"{LESSONS}{i}": np.asarray(leaf) for i, leaf in enumerate(leaves)} or self._saved
