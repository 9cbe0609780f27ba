"""The catalogue of actions as a stream of symmetries, for the spaces of graphs."""

import random
from collections.abc import Hashable, Iterator

import numpy as np

from cem_jax.spaces import actions
from cem_jax.spaces.symmetry import Symmetry, pair_orbits

_TRIES = 300  # in a row without a new action, after which there are taken to be no more


def group_actions(order: int, rng: np.random.Generator) -> Iterator[Symmetry]:
    """Actions that differ in their name or their orbits on pairs, and are not mere cycle types."""
    seen: set[Hashable] = set()
    failures, source = 0, random.Random(int(rng.integers(2**32)))
    while failures < _TRIES:
        failures += 1
        action = actions.draw_action(order, source)
        if not action or action in seen or len(action.moduli) + len(action.twists) == 1:
            continue
        symmetry = actions.symmetry_of(action)
        pairs = pair_orbits(symmetry.generators)
        profile = np.sort(np.bincount(np.minimum(pairs, pairs.T).ravel()))
        key = (symmetry.name, profile[profile > 0].tobytes())
        if key not in seen:
            failures = 0
            yield symmetry
        seen |= {action, key}
