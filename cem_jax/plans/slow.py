"""Gives sparing walkers to the families whose score is slow."""

import functools
from dataclasses import replace

import numpy as np

from cem_jax.engine.plan import Family, Plan
from cem_jax.engine.protocols import Patience, Walk
from cem_jax.engine.sparing import Sparing
from cem_jax.engine.tuning import SPARING, TURNS
from cem_jax.scores.score import SlowScore
from cem_jax.scores.slow import slow_score


def sparing(plan: Plan, sized: bool) -> Plan:
    """Built-in invariants can count as slow only if the user has `sized` the graphs by giving n."""
    return replace(plan, families=functools.partial(_families, plan, sized))


def _families(
    plan: Plan, sized: bool, orders: range, rng: np.random.Generator, patience: Patience
) -> list[Family]:
    families, known, share = plan.families(orders, rng, patience), dict[bytes, float](), 1.0
    slow = slow_score(families[0].score) if families and families[0].score else None
    if slow is None:
        return families
    if not slow.callers:
        if not sized or (cost := _cost(plan, slow, orders)) < SPARING.costly:
            return families
        share = TURNS.shortest / (SPARING.steps * cost)  # since their turns count as the shortest
    walks: dict[Walk, Walk] = {family.walk: Sparing(slow, known) for family in families}
    return [replace(family, walk=walks[family.walk], share=share * family.share) for family in families]


def _cost(plan: Plan, slow: SlowScore, orders: range) -> float:
    """The work of a random graph of the least order; 0 if the network would not pay there anyway."""
    if orders[0] not in SPARING.orders:
        return 0
    space, _ = plan.plain(orders[:1])[0]
    words = space.sample(np.random.default_rng(0), SPARING.sample)
    graphs = np.array([space.graph(word) for word in words.T], np.uint8)
    return slow(graphs, np.full(len(graphs), space.order))[1]
