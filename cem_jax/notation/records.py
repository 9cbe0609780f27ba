"""The records that the parsers produce. All are hashable, so they can key caches of compiled code."""

from dataclasses import dataclass, field
from fractions import Fraction


@dataclass(frozen=True)
class Pattern:
    """A small graph on the vertices 0..order-1, with each edge as (smaller, larger)."""

    name: str
    order: int
    edges: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Call:
    """An operator (`+ - * / ** neg`), a function, an invariant or, with no arguments, a name such as `n`."""

    name: str
    args: tuple["Expression", ...] = ()


# A Pattern stands for `copies(PATTERN)`.
Expression = Fraction | Pattern | Call


@dataclass(frozen=True)
class Comparison:
    """`left operator right`, the operator being one of `< <= == != >= >`."""

    left: Expression
    operator: str
    right: Expression
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class Question:
    """A claim to refute, or an objective to push, over the graphs that meet the constraints."""

    text: str
    goal: Comparison | Expression
    sign: int = 1  # for an objective: 1 to maximize, -1 to minimize
    target: Fraction | None = None
    constraints: tuple[Comparison, ...] = ()
    connected: bool = True  # strongly, for digraphs
    directed: bool = False
