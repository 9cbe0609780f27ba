"""The policy: from the symbols chosen so far and the current position to the logits of the next symbol.

An observation has (Q - 1) L entries that mark the non-zero symbols so far, then L that mark the position.
Any flax module can read it. For the default one, the first layer's output is a running sum of one weight
row for each symbol chosen, so the same function is computed without ever building an observation.
"""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array, lax


class Policy(nn.Module):
    hidden: tuple[int, ...]
    symbols: int

    @nn.compact
    def __call__(self, observation: Array) -> Array:
        x = observation
        for width in self.hidden:
            x = nn.relu(nn.Dense(width, kernel_init=nn.initializers.glorot_uniform())(x))
        return nn.Dense(self.symbols, kernel_init=nn.initializers.glorot_uniform())(x)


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
    return first[:-length].reshape(length, -1, len(bias)), first[-length:] + bias, rest


def _row(rows: Array, symbols: Array) -> Array:
    """[B, H]: the row, of [Q - 1, H], for each symbol."""
    if len(rows) <= 3:
        return sum(jnp.where(symbols[:, None] == i + 1, row, 0) for i, row in enumerate(rows))
    return jnp.pad(rows, ((1, 0), (0, 0)))[symbols]


def _draw(logits: Array, uniform: Array, randomness: Array) -> Array:
    """[B] symbols for logits relative to symbol 0, [Q - 1, B]; a share `randomness` of them is uniform."""
    if len(logits) == 1:
        return (uniform > (1 - randomness) * jax.nn.sigmoid(-logits[0]) + randomness / 2).astype(jnp.int32)
    chances = jax.nn.softmax(jnp.pad(logits, ((1, 0), (0, 0))), 0)
    chances = (1 - randomness) * chances + randomness / len(chances)
    return (uniform > chances.cumsum(0)[:-1]).sum(0)


def sample(policy: Any, weights: Any, uniforms: Array, randomness: Array, used: Array, symbols: int) -> Array:
    """[L, B] words, symbol by symbol up to position `used`, from one uniform number for each."""
    length, batch = uniforms.shape
    words = jnp.zeros((length, batch), jnp.int32)
    if type(policy) is not Policy:

        def plain(i: Array, words: Array) -> Array:
            logits = policy.apply(weights, observe(words, i, symbols)).T
            return words.at[i].set(_draw(logits[1:] - logits[0], uniforms[i], randomness))

        return lax.fori_loop(0, used, plain, words)

    by_symbol, by_position, rest = _layers(weights, length)
    rest = [(kernel.T, bias[:, None]) for kernel, bias in rest]

    def choose(i: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        total, words = carry
        x = total + by_position[i][:, None]
        for kernel, bias in rest:
            x = kernel @ nn.relu(x) + bias
        words = lax.dynamic_update_index_in_dim(words, _draw(x, uniforms[i], randomness), i, 0)
        return total + _row(by_symbol[i], words[i]).T, words

    unsigned = jnp.uint32(0), used.astype(jnp.uint32)
    return lax.fori_loop(*unsigned, choose, (jnp.zeros((by_position.shape[1], batch)), words))[1]


def loss(policy: Any, weights: Any, words: Array, used: Array, symbols: int) -> Array:
    """The mean cross-entropy of the choices that built `words`, [L, E]."""
    length = len(words)
    if type(policy) is Policy:
        by_symbol, by_position, rest = _layers(weights, length)

        def add(total: Array, step: tuple[Array, Array, Array]) -> tuple[Array, Array]:
            return total + _row(step[0], step[2]), total + step[1]

        start = jnp.zeros((words.shape[1], by_position.shape[1]))
        _, x = lax.scan(add, start, (by_symbol, by_position, words))
        x = x.reshape(words.size, -1)
        for kernel, bias in rest:
            x = nn.relu(x) @ kernel + bias
        x = x.reshape(*words.shape, -1)
    else:
        x = jax.vmap(lambda i: policy.apply(weights, observe(words, i, symbols)))(jnp.arange(length))
        x = x[..., 1:] - x[..., :1]
    normaliser = jax.nn.softplus(x[..., 0]) if symbols == 2 else jnp.logaddexp(0, jax.nn.logsumexp(x, -1))
    entropy = normaliser - (x * jax.nn.one_hot(words - 1, symbols - 1)).sum(-1)
    return jnp.where(jnp.arange(length)[:, None] < used, entropy, 0).sum() / (used * words.shape[1])
