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
from cem_jax.engine.problem import Landscape
from cem_jax.engine.settings import Learning
from cem_jax.spaces.space import Tables

_SAMPLES, _ELITES = 256, 32  # as many as fit a CPU's cache at once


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
    landscape: Landscape
    learning: Learning
    # With `editing`, about half of the models choose changes to their best word (arXiv:2509.01607).
    editing: bool = False

    @property
    def policy(self) -> Any:
        return self.learning.policy or policies.Policy(self.learning.hidden, self.landscape.coding.symbols)

    @property
    def optimizer(self) -> optax.GradientTransformation:
        return self.learning.optimizer or optax.adam(self.learning.learning_rate)

    def init(self, key: Array) -> State:
        """`key` is two uint32."""
        coding, survivors = self.landscape.coding, self.learning.survivors
        observation = jnp.zeros((1, coding.symbols * coding.length))
        weights = policies.initial(self.policy, key, observation)
        logits = jax.eval_shape(self.policy.apply, weights, observation)
        chex.assert_shape(logits, (1, coding.symbols), custom_message="A policy gives one logit a symbol.")
        words, scores = jnp.zeros((coding.length, survivors), jnp.int32), jnp.full(survivors, -jnp.inf, "f4")
        randomness, zero = jnp.float32(self.learning.random_start), jnp.int32(0)
        return State(weights, self.optimizer.init(weights), words, scores, randomness, zero, key, zero)

    def step(self, state: State, tables: Tables, parameters: Any, used: Array) -> tuple[State, Info]:
        """One generation, on words whose first `used` symbols matter."""
        coding, learning = self.landscape.coding, self.learning
        uniforms = noise.uniform(
            noise.fold(state.key, state.generation), 0, (coding.length, learning.batch_size)
        )
        base = jnp.where(state.key[0] & 1, state.survivors[:, :1], 0)

        def sample(uniforms: Array) -> tuple[Array, Array]:
            words = policies.sample(
                self.policy, state.weights, uniforms, state.randomness, used, coding.symbols
            )
            words = (words + base) % coding.symbols if self.editing else words
            return words, self.landscape.rank(tables, parameters, words)

        words, scores = _in_tiles(sample, uniforms, _SAMPLES)
        words = words.swapaxes(0, 1).reshape(uniforms.shape)
        info = Info(words, scores.ravel())

        # Fixed numbers are selected, as ties would defeat a percentile. Among equals the newer word wins.
        scores = jnp.concatenate([info.scores, state.scores])
        scores, best = lax.top_k(scores, max(learning.elites, learning.survivors))
        words = jnp.hstack([words, state.survivors])[:, best]
        elites = words[:, : learning.elites]
        elites = (elites - base) % coding.symbols if self.editing else elites

        def gradient_of(elites: Array) -> Any:
            return jax.grad(policies.loss, 1)(self.policy, state.weights, elites, used, coding.symbols)

        gradient = jax.tree.map(lambda tiles: tiles.mean(0), _in_tiles(gradient_of, elites, _ELITES))
        updates, optimizer = self.optimizer.update(gradient, state.optimizer, state.weights)

        # Rounding differs between isomorphic graphs, and that is no progress.
        improved = scores[0] - 1e-6 * jnp.abs(scores[0]) > state.scores[0]
        stalled = jnp.where(improved, 0, state.stalled + 1)
        grown = state.randomness * jnp.where(stalled % learning.random_wait == 0, learning.random_factor, 1)
        state = State(
            weights=optax.apply_updates(state.weights, updates),
            optimizer=optimizer,
            survivors=words[:, : learning.survivors],
            scores=scores[: learning.survivors],
            randomness=jnp.where(improved, learning.random_start, jnp.minimum(grown, learning.random_max)),
            stalled=stalled,
            key=state.key,
            generation=state.generation + 1,
        )
        return state, info


def _in_tiles(function: Callable[[Array], Any], array: Array, most: int) -> Any:
    """The stacked results on equal slices of the batch of [L, B]. An accelerator takes it whole."""
    batch = array.shape[1]
    width = next((width for width in range(most, most // 4, -1) if batch % width == 0), batch)
    if backend.layout().wide or width == batch:
        return jax.tree.map(lambda result: result[None], function(array))
    return lax.map(function, array.reshape(len(array), -1, width).swapaxes(0, 1))
