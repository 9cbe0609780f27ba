"""The pool: forbidden copies, each kept as a clause. That is a set of literals which must not all hold.

Literal `Q * orbit + colour` says that the orbit has that colour. A clause whose literals all hold is broken.
Recolouring an orbit mends the weight `gain[orbit]`, and breaks the weight `cost[literal]`.
"""

from typing import Any, NamedTuple

import numpy as np

from cem_jax.kernels.compiling import inlined

_ONE = 1 << 32  # in a clause's state, above the sum of its literals that fail, stands their number
MOST_CLAUSES = 2**16 - 1
_SIZES = np.dtype([(name, np.int64) for name in ("clauses", "broken", "step", "added", "full")])
_CLAUSE = np.dtype([(name, np.int64) for name in ("start", "stop", "weight", "used", "place", "hash")])


class Pool(NamedTuple):
    word: Any  # [L]
    gain: Any  # [L]
    cost: Any  # [L Q]
    holders: Any  # [L Q, room] the clauses that hold each literal,
    held: Any  # [L Q] and how many they are
    literals: Any  # of all clauses, in a row
    state: Any  # [C]
    clauses: Any  # [C] where its literals lie, its weight, when it was last broken, and its place in
    broken: Any  # [C] the list of broken clauses
    sizes: Any  # one record


def empty_pool(word: np.ndarray, colours: int) -> Pool:
    """With no room for a clause yet."""
    literals = len(word) * colours
    gain, cost, held = np.zeros(len(word), int), np.zeros(literals, int), np.zeros(literals, int)
    clauses = np.empty(0, np.uint32), np.empty(0, int), np.empty(0, _CLAUSE), np.empty(0, int)
    return Pool(
        word.astype(int), gain, cost, np.empty((literals, 0), np.uint16), held, *clauses, np.zeros(1, _SIZES)
    )


def enlarged(pool: Pool, room: int, literals: int, clauses: int) -> Pool:
    """With room for so many clauses on each literal, and so many literals and clauses in all."""

    def grown(array: np.ndarray, length: int) -> np.ndarray:
        new = np.empty((*array.shape[:-1], length), array.dtype)
        new[..., : array.shape[-1]] = array
        return new

    return pool._replace(
        holders=grown(pool.holders, room),
        literals=grown(pool.literals, literals),
        state=grown(pool.state, clauses),
        clauses=grown(pool.clauses, clauses),
        broken=grown(pool.broken, clauses),
    )


@inlined
def scramble(number: int) -> int:
    """A hash below 2**31."""
    number = (number + 1) * 0x2545F4914F6CDD1D
    return ((number ^ (number >> 29)) * 0x5851F42D4C957F2D >> 32) & 0x7FFFFFFF


@inlined
def _credit(pool: Pool, clause: int, weight: int) -> None:
    """Adds to the gain of each orbit of a broken clause."""
    colours = np.uint32(len(pool.cost) // len(pool.gain))
    for i in range(pool.clauses[clause].start, pool.clauses[clause].stop):
        pool.gain[pool.literals[i] // colours] += weight


@inlined
def recolour(pool: Pool, orbit: int, colour: int) -> int:
    """Gives the number of clauses that it looked at."""
    base, sizes, states = orbit * (len(pool.cost) // len(pool.gain)), pool.sizes[0], pool.state
    old, new = base + pool.word[orbit], base + colour
    pool.word[orbit] = colour
    for literal, sign in ((old, 1), (new, -1)):
        change, holders = sign * (_ONE + literal), pool.holders[literal]
        for i in range(pool.held[literal]):
            clause = holders[i]
            before = states[clause]
            states[clause] = before + change
            least = min(before, before + change)  # the state while this literal holds
            if least >= 2 * _ONE:
                continue
            record = pool.clauses[clause]
            if least:
                pool.cost[least - _ONE] -= sign * record.weight
                continue
            pool.cost[literal] += sign * record.weight
            _credit(pool, clause, -sign * record.weight)
            sizes.broken, record.used = sizes.broken - sign, sizes.step
            moved, place = (
                (pool.broken[sizes.broken], record.place) if sign > 0 else (clause, sizes.broken - 1)
            )
            pool.broken[place], pool.clauses[moved].place = moved, place
    return pool.held[old] + pool.held[new]


@inlined
def weigh(pool: Pool, clause: int, change: int) -> None:
    pool.clauses[clause].weight += change
    if pool.state[clause] == 0:
        _credit(pool, clause, change)
    elif pool.state[clause] < 2 * _ONE:
        pool.cost[pool.state[clause] - _ONE] += change


@inlined
def add(pool: Pool, literals: np.ndarray, count: int) -> None:
    """Adds the broken clause of the first so many literals, unless it is there or the pool is `full`."""
    sizes, total = pool.sizes[0], 0
    clause, start = sizes.clauses, pool.clauses[sizes.clauses - 1].stop if sizes.clauses else 0
    full = clause == len(pool.state) or start + count > len(pool.literals)
    for i in range(count):
        total += scramble(literals[i]) * scramble(literals[i] + _ONE)
        full |= pool.held[literals[i]] == pool.holders.shape[1]
    for i in range(sizes.broken):
        if pool.clauses[pool.broken[i]].hash == total:
            return
    if full:
        sizes.full = True
        return
    for i in range(count):
        pool.literals[start + i] = literal = literals[i]
        pool.holders[literal, pool.held[literal]] = clause
        pool.held[literal] += 1
    record, pool.state[clause], pool.broken[sizes.broken] = pool.clauses[clause], 0, clause
    record.start, record.stop = start, start + count
    record.weight, record.place, record.hash = 1, sizes.broken, total
    sizes.clauses, sizes.broken, sizes.added = clause + 1, sizes.broken + 1, sizes.added + 1
    _credit(pool, clause, record.weight)


def forget(pool: Pool) -> None:
    """Drops the clauses that have gone longer unbroken than the mean."""
    sizes, total, kept, stop = pool.sizes[0], 0, 0, 0
    for clause in range(sizes.clauses):
        total += pool.clauses[clause].used if pool.state[clause] else sizes.step
    for literal in range(len(pool.held)):
        pool.held[literal] = 0
    for clause in range(sizes.clauses):
        record, state = pool.clauses[clause], pool.state[clause]
        if state and record.used * sizes.clauses <= total:
            weigh(pool, clause, -record.weight)
            continue
        for i in range(record.start, record.stop):
            pool.literals[stop] = literal = pool.literals[i]
            pool.holders[literal, pool.held[literal]] = kept
            pool.held[literal], stop = pool.held[literal] + 1, stop + 1
        if not state:
            pool.broken[record.place] = kept
        record.start, record.stop = stop - (record.stop - record.start), stop
        pool.clauses[kept], pool.state[kept], kept = record, state, kept + 1
    sizes.clauses = kept
