"""New spaces for a race, drawn from the catalogue at the wanted orders and near them."""

import math
import random
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from cem_jax import limits
from cem_jax.engine.race_tuning import HANDICAPS, SCOUTING
from cem_jax.pool.rules import Rules
from cem_jax.pool.ties import Ties, fingerprint
from cem_jax.spaces import actions
from cem_jax.spaces.symmetry import no_symmetry
from cem_jax.spaces.tied import TiedSpace


class Entrant(NamedTuple):
    space: TiedSpace
    length: int  # the orbits that are free to change
    unit: float  # the pairs in each of those, on average
    handicap: float = 1.0


class Haul(NamedTuple):
    work: float
    drawn: set[Hashable]
    entrants: list[tuple[Hashable, Entrant]]  # each with a key that equivalent spaces share


def entrant(space: TiedSpace, ties: Ties | None = None) -> Entrant:
    ties = ties or space.ties()
    sizes = np.diff(ties.start)[~ties.fixed] * math.comb(space.order, 2) / len(ties.pairs)
    return Entrant(space, len(sizes), float(sizes.sum() / max(1, len(sizes))))


class Scout:
    """Each race has its own, which draws recipes and builds their spaces."""

    def __init__(self) -> None:
        self._seen: set[Hashable] = set()
        self.novelty = 1.0  # the new spaces of recent hauls, as a share of a good one

    def draw(self, reached: int, seed: int) -> Haul:
        """Given the largest order of a colouring found. It changes nothing, so it may run on any thread."""
        rng, haul = random.Random(seed), Haul(0, set(), [])
        work = 0.0
        while work < SCOUTING.cost_of_a_haul:
            (order, recipe), work = self._draw(reached, rng), work + SCOUTING.cost_of_a_draw
            if recipe and recipe not in self._seen and recipe not in haul.drawn:
                haul.drawn.add(recipe)
                haul.entrants.extend(self._entrants(recipe))
                work += SCOUTING.cost_of_a_space + SCOUTING.cost_of_a_pair * order**2
        return haul._replace(work=work)

    def sift(self, haul: Haul) -> list[Entrant]:
        """Those of the spaces that are equivalent to no earlier one."""
        if len(self._seen) > SCOUTING.remembered:
            self._seen.clear()
        new = {key: own for key, own in reversed(haul.entrants) if key not in self._seen}
        self._seen.update(haul.drawn, new)
        share = len(new) / max(len(new), haul.work / SCOUTING.cost_of_a_space / 2, 1)
        self.novelty += SCOUTING.forgetting * (share - self.novelty)
        self.novelty = max(self.novelty, SCOUTING.least_novelty)
        return list(reversed(new.values()))

    def _draw(self, reached: int, rng: random.Random) -> tuple[int, Hashable]:
        """An order, and a recipe for a space of about that order; None if the draw fails."""
        raise NotImplementedError

    def _entrants(self, recipe: Any) -> list[tuple[Hashable, Entrant]]:
        raise NotImplementedError


class ColouringScout(Scout):
    def __init__(self, rules: Rules, orders: range):
        super().__init__()
        self._rules, self._orders, self._colours = rules, orders, rules.colours

    def circulants(self) -> Haul:
        """They hold so many records that they do not wait to be drawn."""
        spaces = map(actions.cyclic, range(self._orders[0], self._orders[-1] + 1)[: SCOUTING.circulants])
        return Haul(0, set(), [own for action in spaces for own in self._entrants(action)])

    def _draw(self, reached: int, rng: random.Random) -> tuple[int, Hashable]:
        order = self._order(reached, rng)
        return order, self._recipe(order, rng) if 3 <= order <= limits.RAMSEY_ORDER else None

    def _order(self, reached: int, rng: random.Random) -> int:
        """A colouring that is too large is cut down, and a near miss at any order may be repaired."""
        least, chance = self._orders[0], rng.random()
        if len(self._orders) > 1 and chance < SCOUTING.climbing:
            leap = int(rng.expovariate(1 / (1 + rng.choice(SCOUTING.leaps) * least)))
            return least + leap % (len(self._orders) + 1)
        if (chance := rng.random()) < SCOUTING.smaller:
            lowest = max(reached - 1, int((1 - SCOUTING.shortfall) * least))
            return rng.randint(min(lowest, least - 1), least - 1)
        return least + (1 + int(rng.expovariate(1 / SCOUTING.step)) if chance > 1 - SCOUTING.larger else 0)

    def _recipe(self, order: int, rng: random.Random) -> actions.Action | tuple[int, ...] | int | None:
        """A group's action, the cells of a partition, or the order of a distance colouring."""
        chance = rng.random()
        if chance < SCOUTING.partitions:
            return actions.draw_cells(order, rng)
        if chance > 1 - SCOUTING.distances and 2 * order <= limits.RAMSEY_ORDER and not self._rules.books:
            return order
        return actions.draw_action(order, rng, self._rules.alike)

    def _entrants(self, recipe: actions.Action | tuple[int, ...] | int) -> list[tuple[Hashable, Entrant]]:
        """One, or none if the space is empty or too large."""
        if isinstance(recipe, actions.Action):
            space = TiedSpace(actions.symmetry_of(recipe), self._colours)
            handicap = HANDICAPS.circulant if recipe == actions.cyclic(space.order) else 1.0
            handicap *= HANDICAPS.uneven ** (len({block.size for block in recipe.blocks}) - 1)
        elif isinstance(recipe, int):
            space = TiedSpace(no_symmetry(recipe), self._colours, by_distance=True)
            handicap = HANDICAPS.distances
        else:
            space, handicap = TiedSpace(actions.within_cells(recipe), self._colours), HANDICAPS.cells
        ties, order = space.ties(), space.order
        new = entrant(space, ties)
        if not 0 < new.length <= SCOUTING.most_orbits or (ties.fixed.any() and not space.steady_colours):
            return []
        handicap *= (1 + max(0, order - self._orders[-1])) ** HANDICAPS.larger
        key = ("ties", order, space.symmetry.cycle, fingerprint(ties))
        return [(key, new._replace(handicap=handicap))]
