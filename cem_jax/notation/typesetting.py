"""A problem as mathematics, for the titles of pictures and for a paper."""

from typing import NamedTuple

from cem_jax.notation.records import Problem


class Typeset(NamedTuple):
    """Plain strings, so that it can be sent to the process that draws."""

    name: str


def typeset(problem: Problem) -> Typeset:
    return Typeset(problem.name)
