"""The 68 conjectured bounds on the largest Laplacian eigenvalue, numbered as in arXiv:2403.18429.

The statuses are those of arXiv:2606.14550. They and the published orders come from public repositories
that quote the papers.
"""

import csv
from dataclasses import dataclass
from functools import cache
from importlib import resources

from cem_jax.errors import InputError
from cem_jax.notation.ranges import parse_numbers

_GROUPS = ("all", "refuted", "open", "proved")


@dataclass(frozen=True)
class Bound:
    number: int
    claim: str
    status: str  # refuted, open or proved
    source: str  # of the status
    smallest_published: int | None  # the order of the smallest published counterexample known to us


@cache
def bounds() -> dict[int, Bound]:
    text = resources.files("cem_jax.notation").joinpath("laplacian_bounds.csv").read_text(encoding="utf-8")
    return {
        int(number): Bound(int(number), claim, status, source, int(order) if order else None)
        for number, claim, status, source, order in csv.reader(text.splitlines()[1:])
    }


def parse_bounds(text: str) -> list[int]:
    """The bounds named by `3,15,33-40`, `all`, `refuted`, `open` or `proved`."""
    group = text.strip().lower()
    if group in _GROUPS:
        return [number for number, bound in bounds().items() if group in ("all", bound.status)]
    if group.isalpha():
        raise InputError(
            f"--conj: {group[:40]!r} is not one of {', '.join(_GROUPS)}, or a list like 3,33-40."
        )
    return parse_numbers(text, "--conj", 1, len(bounds()))
