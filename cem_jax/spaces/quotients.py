"""Quotient matrices of equitable partitions, where b_ij counts the neighbours in cell j of a vertex in i.

A word is a spanning tree of the cells and a count for each pair. Along the tree b_ij and b_ji are free, and
they fix the ratio of the sizes w. Any other pair has b_ij = c_ij w_j / gcd(w_i, w_j). So every word is a
connected matrix with w_i b_ij = w_j b_ji, and a small change to the word is mostly a small change to b.
"""

import itertools
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cem_jax import noise
from cem_jax.folds import stored
from cem_jax.invariants.batches import Quotients
from cem_jax.spaces.realising import realise
from cem_jax.spaces.space import Coding

CELLS = 8
_SYMBOLS = 64
_LARGEST = 4096.0  # cell size; float32 is exact for products of two of these

# Cell after cell: its parent, b to and from the parent less 1, then c with each earlier cell and itself.
_START = np.cumsum([0, *(4 + cell for cell in range(CELLS))])
_ROW, _COLUMN = np.indices((CELLS, CELLS))
_COUNTS = _START[np.maximum(_ROW, _COLUMN)] + 3 + np.minimum(_ROW, _COLUMN)
_LENGTH = int(_START[-1])


class QuotientTables(NamedTuple):
    cells: Any
    doubled: Any  # the graph is the bipartite double cover
    least: Any  # order, up to which the cells are multiplied


def _gcd(a: Array, b: Array) -> Array:
    """Euclid with the nearest remainder. In float32, since a CPU has no vector integer division."""

    def step(pair: tuple[Array, ...]) -> tuple[Array, ...]:
        a, b = pair
        return jnp.where(b > 0, b, a), jnp.where(b > 0, jnp.abs(a - b * jnp.round(a / jnp.maximum(b, 1))), 0)

    return lax.while_loop(lambda pair: pair[1].max() > 0, step, tuple(jnp.broadcast_arrays(a, b)))[0]


def _decode(tables: QuotientTables, words: Array) -> Quotients:
    cell = jnp.arange(CELLS)[:, None]
    used = cell < tables.cells
    parent = jnp.minimum(words[_START[:-1]], cell - 1)
    parent, up, down = stored((parent, *(words[_START[:-1] + offset] + 1.0 for offset in (1, 2))))

    def add_cell(child: Array, sizes: Array) -> Array:
        edges = jnp.where(cell == parent[child], sizes, 0).sum(0) * down[child]
        common = _gcd(edges, up[child])
        return jnp.minimum(jnp.round(jnp.where(cell == child, edges, sizes * up[child]) / common), _LARGEST)

    sizes = lax.fori_loop(1, tables.cells, add_cell, (cell == 0) * jnp.ones_like(up))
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
    return Quotients(counts, stored(sizes * times), tables.doubled)


def _move(tables: QuotientTables, words: Array, key: Array) -> Array:
    """Changes one, two or three symbols, mostly by 1, and rarely brings a new pair of cells together."""
    batch = words.shape[1]
    cell = noise.below(key, 0, tables.cells, (3, batch))
    child = 1 + noise.below(key, 1, tables.cells - 1, (3, batch))
    kind, how, sign, chance = noise.uniform(key, 2, (4, 3, batch))

    def start(cell: Array) -> Array:
        return cell * (cell + 7) // 2

    in_tree = start(child) + (kind > 0.06) + (kind > 0.38)
    other = start(cell) + 3 + jnp.where(kind < 0.85, cell, noise.below(key, 3, cell + 1, (3, batch)))
    position = jnp.where(chance < np.array([[1], [0.6], [0.2]]), jnp.where(kind < 0.7, in_tree, other), -1)
    change = jnp.where(sign < 0.5, -1, 1) * (1 + (how > 0.8) + 2 * (how > 0.92))
    change = jnp.where((how < 0.15) & (kind > 0.7), -_SYMBOLS, change)
    position, change = stored((position, change))
    positions = jnp.arange(_LENGTH)[:, None]
    return jnp.clip(
        words + sum(jnp.where(positions == p, c, 0) for p, c in zip(position, change)), 0, _SYMBOLS - 1
    )


QUOTIENT_CODING = Coding(_LENGTH, _SYMBOLS, _decode, _move)


class QuotientSpace:
    def __init__(self, cells: int, doubled: bool, orders: range):
        self.name = f"quotients of {cells} cells" + (", doubled" if doubled else "")
        self.order, self.length, self.coding = orders[-1], int(_START[cells]), QUOTIENT_CODING
        self.tables = QuotientTables(np.int32(cells), np.bool_(doubled), np.int32(orders[0]))

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        words = rng.geometric(rng.uniform(0.15, 0.7, count), (_LENGTH, count)) - 1
        words[_START[:-1]] = rng.integers(np.maximum(np.arange(CELLS), 1)[:, None], size=(CELLS, count))
        words[_COUNTS] *= rng.random((CELLS, CELLS, count)) < 0.05 + 0.25 * np.eye(CELLS)[..., None]
        return np.minimum(words, _SYMBOLS - 1).astype(np.uint8)

    def quotient(self, word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The matrix and the least cell sizes that allow it: `_decode` in integers, with the cover built."""
        cells, word = int(self.tables.cells), word.astype(int)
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
        if self.tables.doubled and any(map(np.trace, walks)):
            counts, sizes = np.kron([[0, 1], [1, 0]], counts), np.tile(sizes, 2)
        multiples = (sizes * times for times in itertools.count(-(-self.tables.least // sizes.sum())))
        loops = np.eye(len(sizes), dtype=int)
        fits = (w for w in multiples if (counts + loops <= w).all() and not (np.diag(counts) * w % 2).any())
        sizes = next(fits)
        # A graph too large to build is replaced by a single vertex.
        return (counts, sizes) if sizes.sum() <= self.order else (np.zeros((1, 1), int), np.ones(1, int))

    def graph(self, word: np.ndarray) -> np.ndarray:
        return realise(*self.quotient(word))

    def adopt(self, matrix: np.ndarray, rng: np.random.Generator) -> None:
        return None

    def structure(self, word: np.ndarray) -> dict[str, Any]:
        counts, sizes = self.quotient(word)
        parts = [part.tolist() for part in np.split(np.arange(sizes.sum()), sizes.cumsum()[:-1])]
        return {
            "space": "quotients",
            "quotient": counts.tolist(),
            "cell_sizes": sizes.tolist(),
            "parts": parts,
        }
