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
from cem_jax.engine.tuning import NETWORKS
from cem_jax.folds import at, fold, larger, loop, stored

_LEAK = 2.0**-40
_FEW_SYMBOLS = 6  # up to which a pass for each symbol beats a look-up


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
    if len(rows) < _FEW_SYMBOLS:
        return fold(jnp.add, lambda i: (symbols == i + 1).astype(rows.dtype)[:, None] * rows[i], len(rows))
    gathered = jnp.pad(rows, ((1, 0), (0, 0)))[symbols]
    return gathered if backend.tracing().wide else stored(gathered)


def _logits(layers: list[tuple[Array, Array]], x: Array, axis: int = 0) -> Array:
    """[Q - 1, B] from the first layer's activations, [H, B] or, with `axis` 1, [B, H].

    With B last, even a narrow layer fills the vectors.
    """
    for depth, (kernel, bias) in enumerate(layers):
        x = larger(x, 0.0) if depth else x
        if len(kernel) == 1 and axis == 0:
            x = kernel[0] @ x + bias
        else:
            x = stored(lax.dot_general(kernel, x, (((1,), (axis,)), ((), ())))) + bias
        axis = 0
    return x


def _leaky(sums: Array) -> Array:
    """Equals ReLU but for 1e-12 of a negative sum, from which `_sums` gets that back exactly."""
    return larger(sums, _LEAK * sums)


def _sums(activations: Array) -> Array:
    restored = activations * (1 / _LEAK)
    return jnp.where(activations < restored, activations, restored)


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
    onward = stored(jnp.roll(by_position, -1, 0) - by_position)

    # The activations stand for the running sums too, so a position takes one pass over one array.
    def choose(i: Array, carry: tuple[Array, Array]) -> tuple[Array, Array]:
        activations, words = carry
        drawn = draw(_logits(rest, activations), i)
        words = lax.dynamic_update_index_in_dim(words, drawn, i, 0, allow_negative_indices=False)
        sums = _sums(activations) + at(onward, i)[:, None] + _row(at(by_symbol, i), at(words, i)).T
        return _leaky(sums), words

    return loop(used, length, choose, (jnp.tile(_leaky(by_position[0])[:, None], batch), words))[1]


def _entropy(logits: Array, words: Array) -> Array:
    """The cross-entropy of each symbol of `words`, given its logits, [Q - 1, ...]."""
    normaliser = (
        jax.nn.softplus(logits[0]) if len(logits) == 1 else jnp.logaddexp(0, jax.nn.logsumexp(logits, 0))
    )
    return normaliser - (logits * jax.nn.one_hot(words - 1, len(logits), axis=0)).sum(0)


def loss(policy: Any, weights: Any, words: Array, used: Array, symbols: int) -> Array:
    """The mean cross-entropy of the choices that built `words`, [L, E]."""
    length = len(words)
    if type(policy) is Policy:
        by_symbol, by_position, rest = _layers(weights, length)
        rows = jnp.pad(jax.vmap(_row)(by_symbol, words)[:-1], ((1, 0), (0, 0), (0, 0)))
        x = larger(lax.associative_scan(lax.add, rows) + by_position[:, None], 0.0)
        x = _logits(rest, x.reshape(words.size, -1), 1).reshape(-1, *words.shape)
    else:
        x = jax.vmap(lambda i: policy.apply(weights, observe(words, i, symbols)))(jnp.arange(length))
        x = jnp.moveaxis(x[..., 1:] - x[..., :1], -1, 0)
    entropy = jnp.where(jnp.arange(length)[:, None] < used, _entropy(x, words), 0)
    return entropy.sum() / (used * words.shape[1])


def gradient(policy: Any, weights: Any, words: Array, used: Array, symbols: int) -> Any:
    """Equals `jax.grad` of `loss` by the weights. On a CPU, the positions are cut into runs for speed."""
    if type(policy) is not Policy or symbols > _FEW_SYMBOLS or backend.tracing().wide:
        return jax.grad(loss, 1)(policy, weights, words, used, symbols)
    length, elites = words.shape
    steps = -(-length // max(1, NETWORKS.samples_at_once // elites))

    def in_runs(array: Array) -> Array:
        padded = jnp.pad(array, [(0, -length % steps)] + [(0, 0)] * (array.ndim - 1))
        return padded.reshape(-1, steps, *array.shape[1:]).swapaxes(0, 1)

    def layers(weights: Any) -> Any:
        by_symbol, by_position, rest = _layers(weights, length)
        return in_runs(by_symbol), in_runs(by_position), rest

    own, to_weights = jax.vjp(layers, weights)
    shares = in_runs((jnp.arange(length) < used) / (used * elites))
    return stored(to_weights(_backpropagated(*stored((*own, in_runs(words), shares))))[0])


def _backpropagated(by_symbol: Array, by_position: Array, rest: Any, words: Array, shares: Array) -> Any:
    """The gradient by the first three. Positions are [S, R]: S steps along each of R runs, side by side.

    A step goes forward and back on as much as a core's cache holds, and nothing is kept for later.
    """
    marks = stored(jax.nn.one_hot(words, by_symbol.shape[2] + 1, axis=2))  # [S, R, Q, E]

    def loss_of(rest: Any, activations: Array, words: Array, shares: Array) -> Array:
        logits = _logits(rest, activations.reshape(words.size, -1), 1)
        return (_entropy(logits, words.ravel()) * jnp.repeat(shares, words.shape[1])).sum()

    def step(carry: tuple[Array, Array, Any], here: tuple[Array, ...]) -> tuple[Any, Array]:
        (activations, errors, by_rest), (rows, onward, words, marks, shares) = carry, here
        more, back = jax.grad(loss_of, (0, 1))(rest, activations, words, shares)
        errors = stored(errors + jnp.where(activations > 0, back, 0))  # [R, E, H], summed along each run
        sums = _sums(activations) + onward[:, None] + jax.vmap(_row)(rows, words)
        return (_leaky(sums), errors, jax.tree.map(jnp.add, by_rest, more)), marks @ errors

    added = jnp.einsum("srqe,srqh->reh", marks[:, :, 1:], by_symbol)  # by each whole run
    start = _leaky(_before(added) + by_position[0][:, None])
    onward = stored(jnp.roll(by_position, -1, 0) - by_position)
    carry = start, jnp.zeros_like(start), jax.tree.map(jnp.zeros_like, rest)
    (_, errors, by_rest), so_far = lax.scan(step, carry, (by_symbol, onward, words, marks, shares))
    # A symbol's row is in the sums of all later positions: those from its run's start on, less those so far.
    later = marks[:, :, 1:] @ (errors + _before(errors, reverse=True)) - so_far[:, :, 1:]
    return stored((later, jnp.diff(so_far.sum(2), axis=0, prepend=0), by_rest))


def _before(array: Array, reverse: bool = False) -> Array:
    """The sums of the earlier entries along the first axis, or of the later ones."""
    return lax.scan(
        lambda total, own: (total + own, total), jnp.zeros_like(array[0]), array, reverse=reverse
    )[1]
