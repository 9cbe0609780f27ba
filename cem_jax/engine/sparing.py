"""Local search for a slow score. Each model has one walker, which weighs many moves and pays for one."""

import contextlib
from typing import Any

import numpy as np
from jax import Array

from cem_jax import backend, clock
from cem_jax.engine import annealing, hosts
from cem_jax.engine.guide import Guide, Trail
from cem_jax.engine.protocols import Spent, Walk
from cem_jax.engine.tuning import GUIDING, SPARING, TURNS
from cem_jax.engine.walkers import Positions, Walkers, pack, unpack
from cem_jax.programs import Devices, fetch
from cem_jax.scores.score import WALL, Scores, SlowScore
from cem_jax.spaces.space import MovingEncoding, Space

_MEMORY = 2  # a typical loss, and the steps since the walker's best
_ROUNDING = 1e-9  # relative


def neighbours(
    encoding: MovingEncoding, count: int, tables: Any, words: Array, key: Array, step: Array
) -> tuple[Array, Array]:
    """Neighbours of one word, [L, K], and their graphs, [K, N, N]. Step 0 gives the word itself."""
    tried, batch, _ = annealing.ask(encoding, tables, words.repeat(count, 1), key, step)
    return tried, batch.adjacency.astype(np.uint8).transpose(2, 0, 1)


class Sparing(Walk):
    """`known` has the scores that the search has paid for, by key. Only the hybrid gives it a `guide`."""

    def __init__(self, score: SlowScore, known: dict[bytes, float]):
        self.score, self.known = score, known
        self.guide: Guide | None = None

    def models(self, available: int) -> int:
        return min(available, SPARING.models)

    def init(self, space: Space, rng: np.random.Generator) -> Walkers:
        return Walkers(space, space.sample(rng, 1), _MEMORY, SPARING.patience)

    def step(self, models: list[Walkers], keys: np.ndarray, work: float, goal: float, hurry: bool) -> Spent:
        if len(self.known) > SPARING.remembered:
            self.known.clear()
        positions, scored = hosts.from_leader(lambda: _Turn(self, models, keys, goal).take(hurry))
        for model, walkers in enumerate(models):
            own, tidy = unpack(positions, model, walkers), walkers.space.encoding.tidy
            walkers.moved(own._replace(words=tidy(own.words), best_words=tidy(own.best_words)), SPARING.steps)
        return Spent(scored, np.full(len(models), TURNS.shortest))


class _Turn:
    """One turn of the sparing walkers. Arrays are [M, ...], with K moves for each model."""

    def __init__(self, walk: Sparing, models: list[Walkers], keys: np.ndarray, goal: float):
        self._score, self._known, self._guide, self._goal = walk.score, walk.known, walk.guide, goal
        self._encoding, self._keys, self._rng = models[0].space.encoding, keys, np.random.default_rng(keys[0])
        self._tables, self._positions = pack(models)
        self._orders = np.array([walkers.space.order for walkers in models])
        self._best, (self._scale, self._idle) = self._positions.best[:, 0], self._positions.memory[..., 0].T
        self._accepted = self._positions.words[..., 0].copy()  # each one's last accepted word,
        self._now = np.full(len(models), -np.inf)  # and its score
        self._scored, self._trails = np.zeros(len(models), int), [Trail() for _ in models]
        self._guided = bool(self._guide and self._guide.helps(self._encoding.size))

    def take(self, hurry: bool) -> tuple[Positions, np.ndarray]:
        with contextlib.suppress(clock.Expired):
            for step in range(1 + SPARING.steps):
                if not clock.allows(step > 0) or (step and hurry and self._best.max() >= self._goal):
                    break
                self._step(step)
            if self._guide:
                self._guide.learn_from(self._trails)
        return self._positions, self._scored

    def _step(self, step: int) -> None:
        words, graphs = self._moves(step)
        count, every = graphs.shape[1], np.arange(len(graphs))
        flat = graphs.reshape(-1, *graphs.shape[2:])
        violation = self._score.violation(flat, self._orders.repeat(count)).reshape(-1, count)
        merit = self._rng.gumbel(size=violation.shape)
        estimates, trusting = np.zeros_like(merit), np.zeros(len(graphs), bool)
        if self._guide and self._guided and step:
            estimates = self._guide.estimate(graphs, self._orders)
            # The longer a walker has gained nothing, the more of its moves are left to chance.
            trusting = self._rng.random(len(graphs)) > GUIDING.chance + self._idle / GUIDING.doubt
        chosen, keys = self._choose(graphs, violation, merit + trusting[:, None] * estimates / GUIDING.noise)
        words, graphs, violation = words[every, :, chosen], graphs[every, chosen], violation[every, chosen]
        # A walker that lags behind the others often moves on the network's word alone.
        heights = np.where(violation > 0, -np.inf, estimates[every, chosen])
        unpaid = trusting & (violation == 0) & (heights < heights.max() - GUIDING.lag)
        unpaid &= (self._rng.random(len(graphs)) < GUIDING.unpaid) & (step < SPARING.steps)
        scores = np.where(unpaid, np.nan, Scores(violation, violation).walled())
        self._pay(scores, graphs, keys, (violation == 0) & ~unpaid)
        self._scored += ~unpaid & (step > 0 or np.isneginf(self._best))
        self._accept(words, scores)

    def _moves(self, step: int) -> tuple[np.ndarray, np.ndarray]:
        """With no guide, a few suffice to find one that is new, unless a constraint must be mended."""
        core = Devices(backend.host().devices[:1], wide=False, hasty=True)
        own = (self._tables, self._positions.words, self._keys)
        count = SPARING.moves if self._guided or (self._now <= -WALL).any() else SPARING.unguided_moves
        made = SPARING.moves if self._encoding.size <= SPARING.one_program else count
        words, graphs = fetch(core.run(neighbours, (self._encoding, made), own, (np.int32(step),)))
        return words, graphs[:, : count if step else 1]

    def _choose(
        self, graphs: np.ndarray, violation: np.ndarray, merit: np.ndarray
    ) -> tuple[np.ndarray, list[bytes]]:
        """Each model's move and its graph's key: the best new one that meets the constraints, if any."""
        ranked, waiting = np.lexsort((-merit, violation)), np.arange(len(graphs))
        chosen, keys = ranked[:, 0].copy(), dict[int, bytes]()
        for moves in ranked.T:
            if not len(waiting := waiting[violation[waiting, moves[waiting]] == 0]):
                break
            old, named = [], self._score.keys(graphs[waiting, moves[waiting]], self._orders[waiting])
            for model, key in zip(waiting, named):
                if key in self._known or key in keys.values():
                    old.append(model)
                    keys.setdefault(model, key)
                else:
                    chosen[model], keys[model] = moves[model], key
            waiting = np.array(old, int)
        return chosen, [keys.get(model, b"") for model in range(len(graphs))]

    def _pay(self, scores: np.ndarray, graphs: np.ndarray, keys: list[bytes], wanted: np.ndarray) -> None:
        """Fills in the wanted scores."""
        if due := list({keys[m]: m for m in np.flatnonzero(wanted) if keys[m] not in self._known}.values()):
            paid, cost = self._score(graphs[due], self._orders[due])
            for model, score in zip(due, paid.tolist()):
                self._known[keys[model]] = score
                self._trails[model].append((graphs[model], self._orders[model], score))
            if self._guide:
                self._guide.paid(len(due), cost)
        scores[wanted] = [self._known[keys[model]] for model in np.flatnonzero(wanted)]

    @np.errstate(all="ignore")
    def _accept(self, words: np.ndarray, scores: np.ndarray) -> None:
        """Metropolis' rule, at a temperature that follows each walker's losses.

        Steps with no score, NaN, stand or fall with the next that has one.
        """
        loss, scale, unpaid = self._now - scores - _ROUNDING * np.abs(scores), self._scale, np.isnan(scores)
        felt = (loss > 0) & (loss < 0.1 * WALL)
        scale[felt] = np.where(scale > 0, scale * (loss / scale) ** SPARING.forgetting, loss)[felt]
        accepted = loss <= SPARING.temperature * scale * self._rng.exponential(size=len(scores))
        self._accepted[accepted], self._now[accepted] = words[accepted], scores[accepted]
        self._positions.words[..., 0] = np.where(unpaid[:, None], words, self._accepted)
        improved = (scores > self._best) & (self._best < self._goal)
        self._positions.best_words[improved, :, 0], self._best[improved] = words[improved], scores[improved]
        self._idle[:] = np.where(improved, 0, self._idle + 1)
