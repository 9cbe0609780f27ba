"""The deep cross-entropy method for one model: section 2 of arXiv:2403.20055."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
import optax
from jax import Array, lax

from cem_jax import backend, noise
from cem_jax.engine import policy as policies
from cem_jax.engine.tuning import NETWORKS
from cem_jax.settings import Learning


class State(NamedTuple):
    weights: Any
    optimizer: Any
    survivors: Array  # [L, S] words, the best first
    scores: Array  # [S]
    randomness: Array  # the share of random actions
    stalled: Array  # generations since the best score rose
    key: Array  # [2] uint32
    generation: Array


class Info(NamedTuple):
    words: Array  # [L, B] this generation's samples
    scores: Array  # [B]


@dataclass(frozen=True)
class CrossEntropy:
    """On words of `length` symbols out of `symbols`, of which the first `used` matter."""

    length: int
    symbols: int
    learning: Learning

    @property
    def policy(self) -> Any:
        return self.learning.policy or policies.Policy(tuple(self.learning.hidden), self.symbols)

    @property
    def optimizer(self) -> optax.GradientTransformation:
        return self.learning.optimizer or optax.adam(self.learning.learning_rate)

    def logits_shape(self) -> tuple[int, ...]:
        """Of the policy's answer to one observation, which should be (1, symbols)."""
        observation = jnp.zeros((1, self.symbols * self.length))
        weights = jax.eval_shape(self.init, jax.ShapeDtypeStruct((2,), jnp.uint32)).weights
        return jax.eval_shape(self.policy.apply, weights, observation).shape

    def init(self, key: Array) -> State:
        """`key` is two uint32."""
        survivors = self.learning.survivors
        weights = policies.initial(self.policy, key, jnp.zeros((1, self.symbols * self.length)))
        words, scores = jnp.zeros((self.length, survivors), jnp.int32), jnp.full(survivors, -jnp.inf, "f4")
        randomness, zero = jnp.float32(self.learning.random_start), jnp.int32(0)
        return State(weights, self.optimizer.init(weights), words, scores, randomness, zero, key, zero)

    def step(self, state: State, used: Array, score: Callable[[Array], Array]) -> tuple[State, Info]:
        """One generation. `score` takes words, [L, B], and gives [B]."""
        words = self.ask(state, used)
        info = Info(words, _in_tiles(score, words, NETWORKS.samples_at_once).ravel())
        return self.tell(state, info, used), info

    def ask(self, state: State, used: Array) -> Array:
        """[L, B]: this generation's samples."""
        shape = (self.length, self.learning.batch_size)
        uniforms = noise.uniform(noise.fold(state.key, state.generation), 0, shape)

        def sample(uniforms: Array) -> Array:
            return policies.sample(self.policy, state.weights, uniforms, state.randomness, used, self.symbols)

        return _in_tiles(sample, uniforms, NETWORKS.samples_at_once).swapaxes(0, 1).reshape(shape)

    def ranked(self, state: State, info: Info) -> tuple[Array, Array]:
        """The best scores of the samples and then the survivors, and their places among those."""
        # Fixed numbers are selected, as ties would defeat a percentile. Among equals the newer word wins.
        scores = jnp.concatenate([info.scores, state.scores])
        return lax.top_k(scores, max(self.learning.elites, self.learning.survivors))

    def tell(self, state: State, info: Info, used: Array) -> State:
        """Learns from the best of the samples and the survivors, and keeps the very best."""
        learning = self.learning
        chex.assert_shape(info.words, (self.length, learning.batch_size))
        chex.assert_shape(info.scores, (learning.batch_size,))
        scores, best = self.ranked(state, info)
        words = jnp.hstack([info.words, state.survivors])[:, best]
        elites = words[:, : learning.elites]

        def gradient_of(elites: Array) -> Any:
            return policies.gradient(self.policy, state.weights, elites, used, self.symbols)

        gradient = jax.tree.map(
            lambda tiles: tiles.mean(0), _in_tiles(gradient_of, elites, NETWORKS.elites_at_once)
        )
        updates, optimizer = self.optimizer.update(gradient, state.optimizer, state.weights)

        # Rounding differs between isomorphic graphs, and that is no progress.
        improved = scores[0] - 1e-6 * jnp.abs(scores[0]) > state.scores[0]
        stalled = jnp.where(improved, 0, state.stalled + 1)
        grown = state.randomness * jnp.where(stalled % learning.random_wait == 0, learning.random_factor, 1)
        return State(
            weights=optax.apply_updates(state.weights, updates),
            optimizer=optimizer,
            survivors=words[:, : learning.survivors],
            scores=scores[: learning.survivors],
            randomness=jnp.where(improved, learning.random_start, jnp.minimum(grown, learning.random_max)),
            stalled=stalled,
            key=state.key,
            generation=state.generation + 1,
        )


def _in_tiles(function: Callable[[Array], Any], array: Array, most: int) -> Any:
    """The stacked results on equal slices of the batch of [L, B]. An accelerator takes it whole."""
    batch = array.shape[1]
    width = next((width for width in range(most, most // 4, -1) if batch % width == 0), batch)
    if backend.tracing().wide or width == batch:
        return jax.tree.map(lambda result: result[None], function(array))
    return lax.map(function, array.reshape(len(array), -1, width).swapaxes(0, 1))
