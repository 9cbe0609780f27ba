"""A small network that ranks graphs. It ignores the vertices' labels, and its weights serve any order."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from cem_jax.engine.tuning import GUIDING


class Inputs(NamedTuple):
    """What the network reads of K graphs for each model."""

    features: Any  # [M, K, N, F] of each vertex
    neighbours: Any  # [M, K, N, N]: the matrix that averages over a vertex's neighbours
    vertices: Any  # [M, K, N, 1]: and the weights that average over all vertices


def inputs(graphs: np.ndarray, orders: np.ndarray) -> Inputs:
    """From padded matrices, [M, K, N, N], and orders, [M, K] or [M, 1]: degrees, short cycles and distances.

    In NumPy, which is as quick at this as XLA, and compiles nothing.
    """
    graphs, n = graphs.astype(np.float32), orders.astype(np.float32)[..., None]
    ones, square = np.ones(graphs.shape[-1], np.float32), graphs @ graphs
    degree, inside = graphs @ ones, (np.arange(len(ones)) < n).astype(np.float32)
    safe, near = np.maximum(degree, 1), np.minimum(np.diag(ones) + graphs + square, 1)
    within_2_to_16 = [near @ ones, *((near := np.minimum(near @ near, 1)) @ ones for _ in range(3))]
    perron = np.broadcast_to(inside, degree.shape)
    for _ in range(4):
        perron = (square @ perron[..., None])[..., 0] + 1e-6 * inside
        perron /= perron.max(-1, keepdims=True)
    columns = [
        np.log1p(degree) - 1.5,
        4 * degree / n - 1,
        2 / safe - 1,
        np.log1p(square @ ones / safe) - 1.5,
        2 * (square * graphs) @ ones / safe**2,
        np.log1p(np.abs((square * square) @ ones - degree**2) / safe) - 1.5,
        *(2 * count / n - 1 for count in within_2_to_16),
        2 * perron - 1,
    ]
    vertices = np.broadcast_to(inside / n, degree.shape)[..., None]
    return Inputs(np.stack(columns, -1), graphs / safe[..., None], vertices)


class Surrogate(nn.Module):
    """Rounds of message passing, then the mean and the maximum over the vertices."""

    @nn.compact
    def __call__(self, graphs: Inputs) -> Array:
        """[M, K]. The difference of two is the log odds that the first graph has the better score."""

        def message(x: Array) -> Array:
            return nn.relu(nn.Dense(GUIDING.width)(jnp.concatenate([x, graphs.neighbours @ x], -1)))

        x = message(graphs.features)
        x = jnp.concatenate([x + message(x), graphs.features], -1)
        pooled = [(x * graphs.vertices).sum(-2), jnp.where(graphs.vertices > 0, x, -9).max(-2)]
        x = jnp.concatenate(pooled, -1)
        x = jnp.concatenate([x, nn.relu(nn.Dense(GUIDING.width)(x))], -1)
        return GUIDING.gain * nn.Dense(1, use_bias=False)(x)[..., 0]


class Learner(NamedTuple):
    weights: Any
    optimizer: Any


def _optimizer() -> optax.GradientTransformation:
    return optax.flatten(optax.adam(GUIDING.learning_rate, b2=0.99))  # which compiles sooner


def initial(rng: np.random.Generator) -> Learner:
    """Glorot weights, and 0 in the last layer, drawn on the host so that nothing is compiled for them."""

    def init() -> Learner:
        weights = Surrogate().init(jax.random.key(0), inputs(np.zeros((1, 1, 2, 2)), np.full((1, 1), 2)))
        return Learner(weights, _optimizer().init(weights))

    def drawn(zeros: np.ndarray) -> np.ndarray:
        bound = (6 / sum(zeros.shape)) ** 0.5 * (zeros.ndim == 2 and zeros.shape[1] > 1)
        return rng.uniform(-bound, bound, zeros.shape).astype(np.float32)

    blank = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), jax.eval_shape(init))
    return blank._replace(weights=jax.tree.map(drawn, blank.weights))


def estimate(weights: Any, graphs: Inputs) -> Any:
    return Surrogate().apply(weights, graphs)


def learn(learner: Learner, graphs: Inputs, places: Array) -> Learner:
    """One step on the order of the scores, [M, K], within each model and across them, at any scale."""

    def loss(weights: Any) -> Array:
        estimates = estimate(weights, graphs)
        return _misranking(estimates, places) + _misranking(estimates.T, places.T)

    updates, optimizer = _optimizer().update(jax.grad(loss)(learner.weights), learner.optimizer)
    return Learner(optax.apply_updates(learner.weights, updates), optimizer)


def _misranking(estimates: Array, places: Array) -> Array:
    """The cross-entropy of all the pairs within each row."""
    better = (1 + jnp.sign(places[:, :, None] - places[:, None])) / 2
    return optax.sigmoid_binary_cross_entropy(estimates[:, :, None] - estimates[:, None], better).mean()
