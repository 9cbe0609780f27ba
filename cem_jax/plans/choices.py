"""The user's choice of symmetry, read the same way for every problem."""

from cem_jax import options
from cem_jax.errors import InputError
from cem_jax.spaces.symmetry import Symmetry, cycles, generated, orbits, parse_cycle_type, with_sides

FREE = ("auto", "none")  # the choices that impose nothing


def fit(symmetry: options.Symmetry, orders: range | None) -> range | None:
    """The orders on which the symmetry can act. With none given, a symmetry implies its own."""
    if symmetry in FREE:
        return orders
    if isinstance(symmetry, str):
        least = sum(parse_cycle_type(symmetry))
        fitting = range(max(least, orders.start), orders.stop) if orders else range(least, least + 1)
    else:
        least = len(symmetry[0])
        fitting = range(least, least + (not orders or least in orders))
    if not fitting or least < 2:
        raise InputError(f"The symmetry acts on {least} vertices, which does not fit n.")
    return fitting


def imposed(symmetry: options.Symmetry, order: int) -> Symmetry:
    """The symmetry that the user asked for; the identity for `auto` and `none`."""
    if not isinstance(symmetry, str):
        return generated(symmetry)
    return cycles([] if symmetry in FREE else parse_cycle_type(symmetry), order)


def imposed_on_sides(symmetry: options.Symmetry, order: int, first: int = 0) -> list[tuple[Symmetry, int]]:
    """That symmetry with the size of the first side, for each split that it keeps, the most even first.

    With `first`, only the splits with so many vertices there. A cycle type is renumbered to suit them.
    """
    own = imposed(symmetry, order)
    least = orbits(own.generators)
    sides = [side for side in range(1, order) if least[side:].min() >= side]
    if first and symmetry not in FREE and isinstance(symmetry, str):
        if not (dealt := list(with_sides(own, first))):
            raise InputError(f"The cycles of the symmetry cannot make sides of {first} and {order - first}.")
        return dealt
    if first and first not in sides:
        raise InputError(f"The symmetry must keep the first side, which is the vertices 0 to {first - 1}.")
    if not sides:
        raise InputError("For bipartite graphs, the symmetry must have at least two orbits.")
    sides = [first] if first else [side for side in sides if 2 * side <= order or symmetry not in FREE]
    return [(own, side) for side in sorted(sides, key=lambda side: abs(order - 2 * side))]
