"""New spaces for the race for extremal graphs, of the wanted shape and near it."""

import random
from collections.abc import Hashable
from typing import NamedTuple

from cem_jax import limits
from cem_jax.engine.ladder import Aim, Shape
from cem_jax.engine.race_tuning import EXTREMAL
from cem_jax.engine.scouting import Entrant, Haul, Scout, entrant
from cem_jax.pool.packer import Demands
from cem_jax.pool.ties import fingerprint
from cem_jax.spaces import actions, cosets
from cem_jax.spaces.cosets import CosetAction
from cem_jax.spaces.tied import TiedGraphs


class _Cells(NamedTuple):
    sizes: tuple[int, ...]
    side: int = 0


def _evenly(order: int, parts: int) -> tuple[int, ...]:
    return tuple((order + part) // parts for part in range(parts))


class GraphScout(Scout):
    def __init__(self, demands: Demands, aim: Aim):
        super().__init__()
        self._demands, self._aim = demands, aim

    def partitions(self) -> Haul:
        """Into equal cells. Where no forbidden graph is bipartite, the best graph is close to such a one."""
        order = sum(home := self._aim.home)
        recipes = [_Cells(_evenly(order, parts)) for parts in range(1, min(order, EXTREMAL.cells) + 1)]
        if self._aim.bipartite:
            recipes = [_Cells(sides := home if self._aim.sides else _evenly(order, 2), sides[0])]
        return Haul(0, set(), [own for recipe in recipes for own in self._entrants(recipe)])

    def _draw(self, reached: int, rng: random.Random) -> tuple[int, Hashable]:
        shape, chance = self._shape(rng), rng.random()
        order = sum(shape)
        if min(shape) < 1 or not 3 <= order <= limits.RAMSEY_ORDER:
            return order, None
        if len(shape) == 1 and (self._aim.bipartite or rng.random() < EXTREMAL.bipartite):
            side = order // 2 - int(rng.expovariate(1 / (rng.choice(EXTREMAL.leaps) * order / 2))) % (
                order // 2
            )
            shape = side, order - side
        if chance < EXTREMAL.partitions:
            cells = (cell for size in shape for cell in (actions.draw_cells(size, rng) if size > 1 else (1,)))
            return order, _Cells(tuple(cells), order - shape[-1])
        if len(shape) == 1 and chance > 1 - EXTREMAL.catalogue:
            return order, actions.draw_action(order, rng)
        return order, cosets.draw_action(shape, rng)

    def _shape(self, rng: random.Random) -> Shape:
        aim, home = self._aim, self._aim.home
        if aim.direction and not aim.sides:
            return (self._leap(rng),)
        if rng.random() < EXTREMAL.exact:
            return home
        return tuple(size + self._step(sum(home), len(home) == 1, rng) for size in home)

    def _leap(self, rng: random.Random) -> int:
        """One of the orders that are left. A descent tries the least too, since a bound may be met."""
        left, (home,) = self._aim.orders, self._aim.home
        orders = range(home, left.stop)
        if self._aim.direction < 0 and rng.random() < EXTREMAL.least:
            orders = left
        elif self._aim.direction < 0 and (home == left[-1] or rng.random() < 1 / 2):
            orders = range(home, left.start - 1, -1)
        return orders[int(rng.expovariate(1 / (1 + rng.choice(EXTREMAL.leaps) * orders[0]))) % len(orders)]

    def _step(self, order: int, moving: bool, rng: random.Random) -> int:
        """A graph that is too large is cut down more easily than a small one is extended."""
        step = rng.expovariate(1 / (rng.choice(EXTREMAL.steps) * order))
        return -moving - int(step / 2) if rng.random() < EXTREMAL.smaller else moving + int(step)

    def _entrants(self, recipe: CosetAction | actions.Action | _Cells) -> list[tuple[Hashable, Entrant]]:
        """One, or none if the space is hopeless or too large."""
        if isinstance(recipe, CosetAction):
            space = TiedGraphs(recipe.symmetry(), side=sum(recipe.shape[:-1]))
        elif isinstance(recipe, _Cells):
            space = TiedGraphs(actions.within_cells(recipe.sizes), side=recipe.side)
        else:
            space = TiedGraphs(actions.symmetry_of(recipe))
        shape = self._aim.shape(space)
        if not self._demands.possible(space.order) or (self._aim.direction and not self._aim.wants(shape)):
            return []
        new = entrant(space, ties := space.ties())
        if not 0 < new.length <= EXTREMAL.most_orbits:
            return []
        return [(("ties", shape, fingerprint(ties) or space.symmetry.name), new)]
