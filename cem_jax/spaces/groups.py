"""Random actions of small non-cyclic groups. A single regular orbit gives the Cayley colourings.

The groups are the semidirect products of Z_m^d with Z_k. They include the dihedral, dicyclic-like and
Frobenius groups, A4, and most small abelian groups. Each orbit is the set of cosets of a subgroup.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from cem_jax.spaces.symmetry import Symmetry, orbits

_TRIES = 300  # in a row without a new action, after which there are taken to be no more


def _group(rng: np.random.Generator, order: int) -> tuple[str, np.ndarray, list[int]] | None:
    """The name, multiplication table and generators of a random group that may act on `order` points."""
    rank = int(rng.choice([1, 1, 1, 2, 2, 3, 4]))
    modulus = int(np.exp(rng.uniform(np.log(2), np.log(max(2, order ** (1 / rank)) + 1))))
    base = modulus**rank
    vectors = np.array(list(itertools.product(range(modulus), repeat=rank)))
    place = modulus ** np.arange(rank)[::-1]
    twist = vectors @ rng.integers(modulus, size=(rank, rank)) % modulus @ place
    if base > order or len(set(twist)) < base:
        return None
    powers = [np.arange(base)]
    while (twist[powers[-1]] != powers[0]).any():
        powers.append(twist[powers[-1]])
    powers = powers[:: rng.choice([d for d in range(1, len(powers) + 1) if len(powers) % d == 0])]
    period = len(powers)
    top = period * int(rng.choice([1, 1, 1, 2, 2, 3, 4]))
    if base * top > 6 * order or (rank == period == 1 and np.gcd(modulus, top) == 1):
        return None
    add = (vectors[:, None] + vectors) % modulus @ place
    turn, vector = np.divmod(np.arange(base * top), base)
    twisted = np.array(powers)[turn[:, None] % period, vector]
    table = (turn[:, None] + turn) % top * base + add[vector[:, None], twisted]
    name = f"Z{modulus}" + (f"^{rank}" if rank > 1 else "")
    if top > 1:
        name += f"{':' if period > 1 else 'x'}Z{top}"
    return name, table, [*place, *([base] if top > 1 else [])]


def _action(rng: np.random.Generator, order: int) -> Symmetry | None:
    group = _group(rng, order)
    if group is None:
        return None
    name, table, generators = group
    blocks = [np.zeros((len(generators), 1), int)]
    for count in (0, 1, 1, 1, 1, 2, 2):
        least = orbits(table[:, rng.integers(len(table), size=count)].T)
        representatives, coset = np.unique(least, return_inverse=True)
        blocks.append(coset[table[np.ix_(generators, representatives)]])
    sizes = np.array([block.shape[1] for block in blocks])
    chosen, left = [], order
    while left:
        weights = np.where(sizes <= left, sizes**2, 0)
        chosen.append(blocks[rng.choice(len(blocks), p=weights / weights.sum())])
        left -= chosen[-1].shape[1]
    chosen.sort(key=lambda block: block.shape[1])
    lengths = [block.shape[1] for block in chosen]
    if lengths.count(1) > 3 or lengths[-1] < 4:
        return None
    images = np.hstack([block + start for block, start in zip(chosen, np.cumsum([0, *lengths]))])
    return Symmetry(f"{name} on {'+'.join(map(str, reversed(lengths)))}", images)


def group_actions(order: int, rng: np.random.Generator) -> Iterator[Symmetry]:
    """Actions on `order` vertices that differ in their orbits on vertices or on pairs."""
    seen: set[tuple[bytes, bytes]] = set()
    failures = 0
    while failures < _TRIES:
        failures += 1
        if symmetry := _action(rng, order):
            images = symmetry.generators
            pairs = orbits((images[:, :, None] * order + images[:, None]).reshape(len(images), -1))
            pairs = pairs.reshape(order, order)
            profile = np.sort(np.bincount(np.minimum(pairs, pairs.T).ravel()))
            key = (symmetry.name.encode(), profile[profile > 0].tobytes())
            if key not in seen:
                seen.add(key)
                failures = 0
                yield symmetry
