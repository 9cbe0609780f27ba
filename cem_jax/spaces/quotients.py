"""Quotient matrices of equitable partitions, where b_ij counts the neighbours in cell j of a vertex in i.

A word is a spanning tree of the cells and a count for each pair. Along the tree b_ij and b_ji are free, and
they fix the ratio of the sizes w. Any other pair has b_ij = c_ij w_j / gcd(w_i, w_j). So every word is a
connected matrix with w_i b_ij = w_j b_ji, and a small change to the word is mostly a small change to b.
"""

import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import backend, noise
from cem_jax.folds import chain, loop, stored
from cem_jax.invariants.batches import Quotients
from cem_jax.spaces.realising import realise
from cem_jax.spaces.space import MovingEncoding, Space

CELLS = 8
_SYMBOLS = 64
_LARGEST = 4096.0  # cell size; float32 is exact for products of two of these
_EUCLID_STEPS = 14  # each at least halves the second number, which is at most _LARGEST

# Cell after cell: its parent, b to and from the parent less 1, then c with each earlier cell and itself.
_START = np.cumsum([0, *(4 + cell for cell in range(CELLS))])
_ROW, _COLUMN = np.indices((CELLS, CELLS))
_COUNTS = _START[np.maximum(_ROW, _COLUMN)] + 3 + np.minimum(_ROW, _COLUMN)
_LENGTH = int(_START[-1])


@dataclass(frozen=True)
class Moves:
    chances: tuple[float, ...] = (1, 0.6, 0.2)  # that a move makes its first, second and third change
    # The upper end of each kind of symbol's share of the changes. The rest go to the count of any pair.
    parent: float = 0.06
    to_parent: float = 0.38
    from_parent: float = 0.7
    own_count: float = 0.85
    # And of each size of change. The rest are by 4.
    cleared: float = 0.15  # for the count of a pair; otherwise by 1
    by_one: float = 0.8
    by_two: float = 0.92


MOVES = Moves()


class QuotientTables(NamedTuple):
    cells: Any
    doubled: Any  # the graph is the bipartite double cover
    least: Any  # order, up to which the cells are multiplied
    largest: Any


def _gcd(a: Array, b: Array) -> Array:
    """Euclid with the nearest remainder. In float32, since a CPU has no vector integer division."""

    def step(pair: tuple[Array, ...]) -> tuple[Array, ...]:
        a, b = pair
        return jnp.where(b > 0, b, a), jnp.where(b > 0, jnp.abs(a - b * jnp.round(a / jnp.maximum(b, 1))), 0)

    pair = tuple(jnp.broadcast_arrays(a, b))
    if backend.tracing().wide:
        return chain(0, _EUCLID_STEPS, lambda _, pair: step(pair), pair)[0]
    return lax.while_loop(lambda pair: pair[1].max() > 0, step, pair)[0]


def _decode(tables: QuotientTables, words: Array) -> Quotients:
    cell = jnp.arange(CELLS)[:, None]
    used = cell < tables.cells
    parent = jnp.minimum(words[_START[:-1]], cell - 1)
    parent, up, down = stored((parent, *(words[_START[:-1] + offset] + 1.0 for offset in (1, 2))))

    def add_cell(child: Array, sizes: Array) -> Array:
        edges = jnp.where(cell == parent[child], sizes, 0).sum(0) * down[child]
        common = _gcd(edges, up[child])
        grown = jnp.minimum(jnp.round(jnp.where(cell == child, edges, sizes * up[child]) / common), _LARGEST)
        return jnp.where(child < tables.cells, grown, sizes)

    sizes = loop(
        tables.cells - 1, CELLS - 1, lambda i, sizes: add_cell(i + 1, sizes), (cell == 0) * jnp.ones_like(up)
    )
    size = stored(jnp.maximum(sizes, 1))
    counts = words[_COUNTS] * jnp.round(size / _gcd(size[:, None], size))
    is_parent = parent[:, None] == cell
    counts = jnp.where(is_parent, up[:, None], jnp.where(is_parent.swapaxes(0, 1), down, counts))
    counts = stored(jnp.where(used & used[:, None], counts, 0))

    own = jnp.where(used & ~tables.doubled, words[np.diag(_COUNTS)], 0)
    covers = 1 + tables.doubled
    needed = jnp.maximum(counts.max(0), own + 1) / size
    times = jnp.ceil(jnp.maximum(needed.max(0), tables.least / (covers * sizes.sum(0))) - 1e-4)
    times += ((own * sizes * times).astype(jnp.int32) & 1).max(0)
    return Quotients(counts, stored(sizes * times), tables.doubled, tables.largest)


def _move(tables: QuotientTables, words: Array, key: Array) -> Array:
    """Changes one, two or three symbols, mostly by 1, and rarely brings a new pair of cells together."""
    batch = words.shape[1]
    cell = noise.below(key, 0, tables.cells, (3, batch))
    child = 1 + noise.below(key, 1, tables.cells - 1, (3, batch))
    kind, how, sign, chance = noise.uniform(key, 2, (4, 3, batch))

    def start(cell: Array) -> Array:
        return cell * (cell + 7) // 2

    in_tree = start(child) + (kind > MOVES.parent) + (kind > MOVES.to_parent)
    other = (
        start(cell) + 3 + jnp.where(kind < MOVES.own_count, cell, noise.below(key, 3, cell + 1, (3, batch)))
    )
    position = jnp.where(
        chance < np.array(MOVES.chances)[:, None], jnp.where(kind < MOVES.from_parent, in_tree, other), -1
    )
    change = jnp.where(sign < 0.5, -1, 1) * (1 + (how > MOVES.by_one) + 2 * (how > MOVES.by_two))
    change = jnp.where((how < MOVES.cleared) & (kind > MOVES.from_parent), -_SYMBOLS, change)
    position, change = stored((position, change))
    positions = jnp.arange(_LENGTH)[:, None]
    return jnp.clip(
        words + sum(jnp.where(positions == p, c, 0) for p, c in zip(position, change)), 0, _SYMBOLS - 1
    )


@dataclass(frozen=True)
class QuotientEncoding(MovingEncoding):
    size = CELLS
    cost = 300.0
    symbols = _SYMBOLS

    def decode(self, tables: QuotientTables, words: Array) -> Quotients:
        return _decode(tables, words)

    def move(self, tables: QuotientTables, words: Array, key: Array) -> Array:
        return _move(tables, words, key)


class QuotientSpace(Space):
    def __init__(self, cells: int, doubled: bool, orders: range):
        self.name = f"quotients of {cells} cells" + (", doubled" if doubled else "")
        self.order, self.length, self.capacity = orders[-1], int(_START[cells]), _LENGTH
        self.encoding = QuotientEncoding()
        self._tables = QuotientTables(
            np.int32(cells), np.bool_(doubled), np.int32(orders[0]), np.int32(orders[-1])
        )

    def tables(self, capacity: int) -> QuotientTables:
        return self._tables

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        words = rng.geometric(rng.uniform(0.15, 0.7, count), (_LENGTH, count)) - 1
        words[_START[:-1]] = rng.integers(np.maximum(np.arange(CELLS), 1)[:, None], size=(CELLS, count))
        words[_COUNTS] *= rng.random((CELLS, CELLS, count)) < 0.05 + 0.25 * np.eye(CELLS)[..., None]
        return np.minimum(words[: self.length], _SYMBOLS - 1).astype(np.uint8)

    def quotient(self, word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The matrix and the least cell sizes that allow it: `_decode` in integers, with the cover built."""
        cells, word = int(self._tables.cells), word.astype(int)
        sizes, tree = np.ones(1, int), []
        for child in range(1, cells):
            parent, up, down = word[_START[child] : _START[child] + 3] + np.array([0, 1, 1])
            parent = min(parent, child - 1)
            tree.append((child, parent, up, down))
            sizes = np.append(sizes * up, sizes[parent] * down)
            sizes //= np.gcd.reduce(sizes)
        counts = word[_COUNTS[:cells, :cells]] * sizes // np.gcd.outer(sizes, sizes)
        for child, parent, up, down in tree:
            counts[child, parent], counts[parent, child] = up, down
        # The double cover is connected exactly when the cells have an odd closed walk.
        walks = (np.linalg.matrix_power(np.sign(counts), steps) for steps in range(1, cells + 1, 2))
        if self._tables.doubled and any(map(np.trace, walks)):
            counts, sizes = np.kron([[0, 1], [1, 0]], counts), np.tile(sizes, 2)
        multiples = (sizes * times for times in itertools.count(-(-self._tables.least // sizes.sum())))
        loops = np.eye(len(sizes), dtype=int)
        fits = (w for w in multiples if (counts + loops <= w).all() and not (np.diag(counts) * w % 2).any())
        sizes = next(fits)
        # A graph too large to build is replaced by a single vertex.
        return (counts, sizes) if sizes.sum() <= self.order else (np.zeros((1, 1), int), np.ones(1, int))

    def graph(self, word: np.ndarray) -> np.ndarray:
        return realise(*self.quotient(word))

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        counts, sizes = self.quotient(word)
        parts = [part.tolist() for part in np.split(np.arange(sizes.sum()), sizes.cumsum()[:-1])]
        return {
            "space": "quotients",
            "quotient": counts.tolist(),
            "cell_sizes": sizes.tolist(),
            "parts": parts,
        }
