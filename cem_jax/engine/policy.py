"""The policy: from the symbols chosen so far and the current position to the logits of the next symbol.

An observation has (Q - 1) L entries that mark the non-zero symbols so far, then L that mark the position.
Any flax module can read it. For the default one, the first layer's output is a running sum of one weight
row for each symbol chosen, so the same function is computed without ever building an observation.
"""

import itertools
from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend, noise
from cem_jax.folds import at, fold, loop, stored


class Policy(nn.Module):
    hidden: tuple[int, ...]
    symbols: int

    @nn.compact
    def __call__(self, observation: Array) -> Array:
        x = observation
        for width in self.hidden:
            x = nn.relu(nn.Dense(width)(x))
        return nn.Dense(self.symbols)(x)


def initial(policy: Any, key: Array, observation: Array) -> Any:
    """Fresh weights. The default policy's Glorot weights are drawn here, which compiles far sooner."""
    if type(policy) is not Policy:
        return policy.init(jax.random.wrap_key_data(key), observation)
    sizes, layers = (observation.shape[1], *policy.hidden, policy.symbols), {}
    for i, shape in enumerate(itertools.pairwise(sizes)):
        kernel = (2 * noise.uniform(key, i, shape) - 1) * (6 / sum(shape)) ** 0.5
        layers[f"Dense_{i}"] = {"kernel": kernel, "bias": jnp.zeros(shape[1])}
    return {"params": layers}


def observe(words: Array, position: Array, symbols: int) -> Array:
    """[B, Q L]: what the policy sees of `words`, [L, B], before it chooses the symbol at `position`."""
    length, batch = words.shape
    so_far = jnp.where(jnp.arange(length) < position, words.T, 0)
    marks = jax.nn.one_hot(so_far - 1, symbols - 1).reshape(batch, -1)
    return jnp.hstack([marks, jnp.broadcast_to(jax.nn.one_hot(position, length), (batch, length))])


def _layers(weights: Any, length: int) -> tuple[Array, Array, list[tuple[Array, Array]]]:
    """The first layer's rows by symbol, [L, Q - 1, H], and by position, [L, H]; then the other layers.

    The last gives the logits less that of symbol 0, which is all that matters and one row fewer.
    """
    dense = [weights["params"][f"Dense_{i}"] for i in range(len(weights["params"]))]
    (first, bias), *rest, (last, last_bias) = [(layer["kernel"], layer["bias"]) for layer in dense]
    rest.append((last[:, 1:] - last[:, :1], last_bias[1:] - last_bias[:1]))
    rest = [(stored(kernel.T), bias[:, None]) for kernel, bias in rest]
    return first[:-length].reshape(length, -1, len(bias)), first[-length:] + bias, rest


def _row(rows: Array, symbols: Array) -> Array:
    """[B, H]: the row, of [Q - 1, H], for each symbol."""
    if len(rows) == 1:
        return symbols[:, None] * rows[0]
    if len(rows) <= 5:
        return fold(jnp.add, lambda i: (symbols == i + 1).astype(rows.dtype)[:, None] * rows[i], len(rows))
    return jnp.pad(rows, ((1, 0), (0, 0)))[symbols.astype(jnp.int32)]


def _logits(layers: list[tuple[Array, Array]], x: Array, axis: int = 0) -> Array:
    """[Q - 1, B] from the first layer's sums, [H, B] or, with `axis` 1, [B, H].

    With B last, even a narrow layer fills the vectors.
    """
    for kernel, bias in layers:
        if len(kernel) == 1 and axis == 0:
            x = kernel[0] @ nn.relu(x) + bias
        else:
            x = stored(lax.dot_general(kernel, nn.relu(x), (((1,), (axis,)), ((), ())))) + bias
        axis = 0
    return x


def _drawer(uniforms: Array, randomness: Array, symbols: int) -> Callable[[Array, Array], Array]:
    """From logits, [Q - 1, B], and a position to [B] symbols, of which a share `randomness` are uniform."""
    if symbols == 2:
        # The same draw as below, solved for the logit, so that the loop is left with one comparison.
        zero = jnp.clip((uniforms - randomness / 2) / (1 - randomness), 0, 1)
        least = stored(jnp.log((1 - zero) / zero))
        return lambda logits, i: (logits[0] > at(least, i)).astype(jnp.int32)

    def draw(logits: Array, i: Array) -> Array:
        chances = jax.nn.softmax(jnp.pad(logits, ((1, 0), (0, 0))), 0)
        chances = (1 - randomness) * chances + randomness / symbols
        return (
            at(uniforms, i) > jnp.matmul(np.tri(symbols, dtype="f4")[:-1], chances, precision="highest")
        ).sum(0)

    return draw


def sample(policy: Any, weights: Any, uniforms: Array, randomness: Array, used: Array, symbols: int) -> Array:
    """[L, B] words, symbol by symbol up to position `used`, from one uniform number for each."""
    length, batch = uniforms.shape
    words = jnp.zeros((length, batch), jnp.int32)
    draw = _drawer(uniforms, randomness, symbols)
    if type(policy) is not Policy:

        def plain(i: Array, words: Array) -> Array:
            logits = policy.apply(weights, observe(words, i, symbols)).T
            return words.at[i].set(draw(logits[1:] - logits[0], i))

        return loop(used, length, plain, words)

    by_symbol, by_position, rest = _layers(weights, length)

    def choose(i: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        total, words = carry
        drawn = draw(_logits(rest, total + at(by_position, i)[:, None]), i)
        words = lax.dynamic_update_index_in_dim(words, drawn, i, 0, allow_negative_indices=False)
        return total + _row(at(by_symbol, i), at(words, i)).T, words

    return loop(used, length, choose, (jnp.zeros((by_position.shape[1], batch)), words))[1]


def loss(policy: Any, weights: Any, words: Array, used: Array, symbols: int) -> Array:
    """The mean cross-entropy of the choices that built `words`, [L, E]."""
    length = len(words)
    if type(policy) is Policy:
        by_symbol, by_position, rest = _layers(weights, length)

        def add(total: Array, step: tuple[Array, Array, Array]) -> tuple[Array, Array]:
            return total + _row(step[0], step[2]), total + step[1]

        if backend.tracing().wide:  # all positions at once, where a loop would be many small kernels
            rows = jnp.pad(jax.vmap(_row)(by_symbol, words)[:-1], ((1, 0), (0, 0), (0, 0)))
            x = lax.associative_scan(lax.add, rows) + by_position[:, None]
        else:
            start = jnp.zeros((words.shape[1], by_position.shape[1]))
            _, x = lax.scan(add, start, (by_symbol, by_position, words.astype(jnp.float32)))
        x = _logits(rest, x.reshape(words.size, -1), 1).reshape(-1, *words.shape)
    else:
        x = jax.vmap(lambda i: policy.apply(weights, observe(words, i, symbols)))(jnp.arange(length))
        x = jnp.moveaxis(x[..., 1:] - x[..., :1], -1, 0)
    normaliser = jax.nn.softplus(x[0]) if symbols == 2 else jnp.logaddexp(0, jax.nn.logsumexp(x, 0))
    entropy = normaliser - (x * jax.nn.one_hot(words - 1, symbols - 1, axis=0)).sum(0)
    return jnp.where(jnp.arange(length)[:, None] < used, entropy, 0).sum() / (used * words.shape[1])
