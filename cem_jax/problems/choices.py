"""The user's choice of orders and symmetry, read the same way for every problem."""

from collections.abc import Iterable, Sequence

from cem_jax.errors import InputError
from cem_jax.notation.ranges import parse_numbers
from cem_jax.spaces.symmetry import Symmetry, cycles, generated, parse_cycle_type

Orders = int | str | range | None
SymmetryChoice = str | Sequence[Sequence[int]]


def as_text(numbers: int | str | Iterable[int]) -> str:
    """Numbers given in Python, as they would be typed in a flag."""
    if isinstance(numbers, range) and numbers.step == 1 and len(numbers) > 1:
        return f"{numbers[0]}-{numbers[-1]}"
    return (
        ",".join(map(str, numbers))
        if isinstance(numbers, Iterable) and not isinstance(numbers, str)
        else str(numbers)
    )


def parse_orders(n: Orders, limit: int) -> range | None:
    if n is None:
        return None
    numbers = parse_numbers(as_text(n), "--n", 2, limit)
    if numbers != list(range(numbers[0], numbers[-1] + 1)):
        raise InputError(f"n must be one order or a range such as 12-20, not {n}.")
    return range(numbers[0], numbers[-1] + 1)


def fit(symmetry: SymmetryChoice, orders: range | None) -> range | None:
    """The orders on which the symmetry can act. With none given, a symmetry implies its own."""
    if isinstance(symmetry, str) and symmetry in ("auto", "none"):
        return orders
    if isinstance(symmetry, str):
        least = sum(parse_cycle_type(symmetry))
        fitting = range(max(least, orders.start), orders.stop) if orders else range(least, least + 1)
    else:
        least = generated(symmetry).generators.shape[1]
        fitting = range(least, least + (not orders or least in orders))
    if not fitting or least < 2:
        raise InputError(f"The symmetry acts on {least} vertices, which does not fit n.")
    return fitting


def imposed(symmetry: SymmetryChoice, order: int) -> Symmetry:
    """The symmetry that the user asked for; the identity for `auto` and `none`."""
    if not isinstance(symmetry, str):
        return generated(symmetry)
    return cycles([] if symmetry in ("auto", "none") else parse_cycle_type(symmetry), order)
