"""The records that the parsers produce. All are hashable, so they can key caches of compiled code."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from cem_jax.functions import Function


@dataclass(frozen=True)
class Pattern:
    """A small graph on the vertices 0..order-1, with each edge as (smaller, larger)."""

    name: str
    order: int
    edges: tuple[tuple[int, int], ...]

    @property
    def matrix(self) -> np.ndarray:
        joined = np.zeros((self.order, self.order), bool)
        joined[tuple(zip(*self.edges))] = True
        return joined | joined.T


@dataclass(frozen=True)
class Call:
    """An operator (`+ - * / % ** neg`), a function, an invariant or, with no arguments, a name such as `n`.

    Comparisons, `and`, `or`, `not` and `for_all` are calls too, worth 1 or 0. The index k of a `for_all`
    is `Call("$k")`.
    """

    name: str
    args: tuple["Expression", ...] = ()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Kept, since evaluating a formula looks up each of its parts."""
        return hash((self.name, self.args))


@dataclass(frozen=True)
class Own(Call):
    """The user's own invariant, under the name that they gave it."""

    function: Function = field(kw_only=True)


# A Pattern stands for `copies(PATTERN)`, except as the argument of `induced_copies`.
Expression = Fraction | Pattern | Call


@dataclass(frozen=True)
class Comparison:
    """`left operator right`, the operator being one of `< <= == != >= >`.

    Any other condition X is `X == 1`, and `not X` is `X == 0`.
    """

    left: Expression
    operator: str
    right: Expression
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class GraphClass:
    """The graphs that a problem is about."""

    kind: str = "graphs"  # or trees, bipartite or digraphs
    connected: bool = True  # strongly, for digraphs
    sides: tuple[int, int] | None = None  # of bipartite graphs

    @property
    def directed(self) -> bool:
        return self.kind == "digraphs"

    def __str__(self) -> str:
        noun = "bipartite graphs" if self.kind == "bipartite" else self.kind
        noun += " with sides of {} and {} vertices".format(*self.sides) if self.sides else ""
        return f"{'connected' if self.connected and self.kind != 'trees' else 'all'} {noun}"


@dataclass(frozen=True)
class GraphProblem:
    """A claim to refute, or an objective to push, among the graphs of a class that meet the constraints."""

    name: str = field(compare=False)
    subject: Comparison | Expression | Function  # a formula or the user's function
    role: str = "claim"  # or maximize or minimize
    target: Fraction | None = None
    constraints: tuple[Comparison, ...] = ()
    graphs: GraphClass = field(default_factory=GraphClass)
    note: str = field(default="", compare=False)  # to print before the search

    @property
    def sign(self) -> int:
        return -1 if self.role == "minimize" else 1


@dataclass(frozen=True)
class ColouringProblem:
    """A colouring of a complete graph in which colour i has no copy of the i-th pattern."""

    patterns: tuple[Pattern, ...]

    @property
    def name(self) -> str:
        return "ramsey:" + ",".join(pattern.name for pattern in self.patterns)


Problem = GraphProblem | ColouringProblem
