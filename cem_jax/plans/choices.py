"""The user's choice of symmetry, read the same way for every problem."""

from cem_jax import options
from cem_jax.errors import InputError
from cem_jax.spaces.symmetry import Symmetry, cycles, generated, parse_cycle_type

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
