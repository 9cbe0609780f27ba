"""Lists the cliques of one size, in Numba. Only a long check imports this, and no search uses it.

It is a branch and bound on bit sets. To find k more vertices, k-1 independent sets are taken from the
candidates, and a clique must use a *leader*, a vertex outside them (Tomita; San Segundo). Unit propagation
rules out some leaders too (Li and Quan), which matters most where the independent sets are small.

A set of vertices is a row of words. `width` is a tuple as long as such a row: that makes the length part of
the type, so loops over the words are unrolled.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from cem_jax import clock, threads

_STEPS = 20_000  # branches between two looks at the clock: some hundredths of a second
_BATCH = 256  # cliques
_WIDTHS = (4, 8, 32)  # words; each is compiled when it is first needed
_ONE = np.uint64(1)
_UNUSED = -1
_SETS, _INTS = types.uint64[:, ::1], types.int64[::1]
# Only compiled code calls these, so they need no wrappers, which are slow to compile.
_UNWRAPPED: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_inner: Callable[[Any], Any] = numba.njit(error_model="numpy", forceinline=True, **_UNWRAPPED)

Width = tuple[int, ...]


def batches(adjacency: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """All cliques of this size, in batches [count, size]. An empty one is a pause in a long search."""
    n = len(adjacency)
    words = next(words for words in _WIDTHS if 64 * words >= n)
    order = np.argsort(-adjacency.sum(axis=1), kind="stable")
    bits = np.zeros((n + 1, 64 * words), bool)
    bits[:n, :n], bits[n, :n] = adjacency[order][:, order], True
    rows = np.packbits(bits, axis=1, bitorder="little").view("<u8")
    candidates, leaders, classes = np.zeros((3, size + 1, words), np.uint64)
    candidates[0] = leaders[0] = rows[n]
    state = ((0,) * words, rows, candidates, leaders, classes, *np.zeros((3, size), np.int64))
    found, depth = np.zeros((_BATCH, size), np.int64), 0
    while depth >= 0:
        clock.poll()
        depth, count = _compiled(words)(*state, found, depth)
        if count or depth >= 0:
            yield order[found[:count]]


@functools.cache
def _compiled(words: int) -> Any:
    state = (types.UniTuple(types.int64, words), *[_SETS] * 4, *[_INTS] * 3)
    with clock.compiling():
        kernel = numba.njit(error_model="numpy", nogil=True)(_advance)
        with contextlib.suppress(RuntimeError):  # there is no folder to write to
            kernel.enable_caching()
        threads.interruptibly(kernel.compile, (*state, types.int64[:, ::1], types.int64))
        return kernel


def _advance(
    width: Width,
    rows: np.ndarray,
    candidates: np.ndarray,
    leaders: np.ndarray,
    classes: np.ndarray,
    clique: np.ndarray,
    forced: np.ndarray,
    trail: np.ndarray,
    found: np.ndarray,
    depth: int,
) -> tuple[int, int]:
    """Goes on from this depth for a while. Gives the new depth, -1 at the end, and the cliques in `found`."""
    size, count = found.shape[1], 0
    for _ in range(_STEPS):
        vertex = _last(width, leaders, depth)
        if vertex < 0:
            depth -= 1
        else:
            clique[depth] = vertex
            _remove(leaders, depth, vertex)
            _remove(candidates, depth, vertex)
            if depth == size - 1:
                for place in range(size):
                    found[count, place] = clique[place]
                count += 1
            else:
                depth += 1
                for w in range(len(width)):
                    leaders[depth, w] = candidates[depth, w] = candidates[depth - 1, w] & rows[vertex, w]
                colours = size - depth - 1
                for colour in range(colours):
                    _take_independent_set(width, rows, leaders, depth, classes, colour)
                    forced[colour] = _UNUSED
                while True:
                    leader = _first(width, leaders, depth)
                    if leader < 0 or not _refute(width, rows, classes, colours, forced, trail, leader):
                        break
                    _remove(leaders, depth, leader)
        if depth < 0 or count == len(found):
            break
    return depth, count


@_inner
def _take_independent_set(
    width: Width, rows: np.ndarray, leaders: np.ndarray, depth: int, classes: np.ndarray, colour: int
) -> None:
    """Moves a greedy one from `leaders[depth]` to `classes[colour]`."""
    for w in range(len(width)):
        classes[colour, w] = leaders[depth, w]
    for own in range(len(width)):
        word = classes[colour, own]
        while word:
            vertex = 64 * own + _trailing_zeros(word)
            word &= (word - _ONE) & ~rows[vertex, own]
            for w in range(len(width)):
                classes[colour, w] &= ~rows[vertex, w]
    for w in range(len(width)):
        leaders[depth, w] ^= classes[colour, w]


@_inner
def _refute(
    width: Width,
    rows: np.ndarray,
    classes: np.ndarray,
    colours: int,
    forced: np.ndarray,
    trail: np.ndarray,
    leader: int,
) -> bool:
    """Looks for unused classes such that no clique has the leader and a vertex of each, and uses them up.

    With the leader, they then give a clique no more vertices than their number, so it need not be a leader.
    """
    spare = len(classes) - 1  # this row holds the vertices adjacent to the leader and to all that are forced
    for w in range(len(width)):
        classes[spare, w] = rows[leader, w]
    length, before, empty = 0, -1, -1
    while length > before and empty < 0:
        before = length
        for colour in range(colours):
            if forced[colour] != _UNUSED:
                continue
            left = vertex = 0
            for w in range(len(width)):
                left += _bit_count(classes[colour, w] & classes[spare, w])
            if left == 0:
                empty = colour
                break
            if left == 1:
                for w in range(len(width)):
                    word = classes[colour, w] & classes[spare, w]
                    if word:
                        vertex = 64 * w + _trailing_zeros(word)
                for w in range(len(width)):
                    classes[spare, w] &= rows[vertex, w]
                forced[colour], trail[length] = vertex, colour
                length += 1
    if empty < 0:
        for step in range(length):
            forced[trail[step]] = _UNUSED
        return False
    # Going back, a class stays used only if its vertex shut out one whose absence the conflict needs.
    forced[empty] = leader
    for w in range(len(width)):
        classes[spare, w] = classes[empty, w] & rows[leader, w]
    for step in range(length - 1, -1, -1):
        colour, needed = trail[step], False
        vertex = forced[colour]
        for w in range(len(width)):
            needed |= (classes[spare, w] & ~rows[vertex, w]) != 0
        if needed:
            for w in range(len(width)):
                classes[spare, w] &= rows[vertex, w]
                classes[spare, w] |= classes[colour, w] & rows[leader, w]
            _remove(classes, spare, vertex)
        else:
            forced[colour] = _UNUSED
    return True


@_inner
def _first(width: Width, sets: np.ndarray, index: int) -> int:
    for w in range(len(width)):
        if sets[index, w]:
            return 64 * w + _trailing_zeros(sets[index, w])
    return -1


@_inner
def _last(width: Width, sets: np.ndarray, index: int) -> int:
    for w in range(len(width) - 1, -1, -1):
        if sets[index, w]:
            return 64 * w + 63 - _leading_zeros(sets[index, w])
    return -1


@_inner
def _remove(sets: np.ndarray, index: int, vertex: int) -> None:
    sets[index, vertex >> 6] &= ~(_ONE << np.uint64(vertex & 63))


def _instruction(name: str, *flags: bool) -> Any:
    """LLVM's instruction of this name, on one word."""

    def emit(context: Any, builder: Any, _: Any, words: Any) -> Any:
        return getattr(builder, name)(*words, *(context.get_constant(types.boolean, flag) for flag in flags))

    return intrinsic(lambda _, word: (types.int64(word), emit))


_trailing_zeros = _instruction("cttz", False)
_leading_zeros = _instruction("ctlz", False)
_bit_count = _instruction("ctpop")
