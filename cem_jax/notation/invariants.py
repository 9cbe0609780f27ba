"""The registry of invariants. The parser's names, `--help` and the table in docs/claims.md come from it.

A batched implementation attaches to a record in invariants/measures.py, and an independent, exact one in
checks/invariants.py. One that has a `formula` needs neither. One that has only the exact form is host-only.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Cost(NamedTuple):
    """A stage that takes about `coefficient * n**power` nanoseconds a graph on one CPU core.

    Invariants that name the same stage share it.
    """

    stage: str
    coefficient: float
    power: float


@dataclass(frozen=True)
class Invariant:
    """A `vertex` invariant is a variable of the aggregates. A `predicate` is 1 or 0."""

    name: str
    definition: str
    scope: Literal["graph", "vertex", "predicate"] = "graph"
    argument: str = ""  # what the docs call it, if it takes one
    formula: str = ""  # in terms of other invariants
    first: str = ""  # the invariant that it equals when its argument is 1
    digraphs: bool = False  # whether digraphs have it
    quotients: bool = False  # whether a quotient matrix determines it
    cost: tuple[Cost, ...] = ()  # beyond that of the degrees
    whole: bool = True  # if not, its batched value is rounded to 32 bits
    budgeted: bool = False  # whether its batched value is only a lower bound once a budget runs out

    @property
    def spelling(self) -> str:
        return f"{self.name}({self.argument})" if self.argument else self.name

    @property
    def ends(self) -> tuple[str, str]:
        """The names of a vertex invariant at the two ends of an edge."""
        stem = self.name if len(self.name) == 1 else self.name + "_"
        return stem + "i", stem + "j"


_DISTANCES = Cost("distances", 0.05, 3)


def _tridiagonal(matrix: str) -> Cost:
    return Cost(f"tridiagonal {matrix}", 0.3, 2.7)


def _spectrum(matrix: str, radius: str, words: str, *needs: Cost) -> tuple[Invariant, Invariant]:
    """A matrix's eigenvalues, and its largest alone, which is cheaper and applies more widely."""
    bisection = Cost(f"bisection {matrix}", 5, 1)
    return (
        Invariant(
            f"{matrix}_eigenvalue",
            f"Eigenvalue number k of the {words} matrix",
            argument="k",
            first=radius,
            cost=(*needs, _tridiagonal(matrix), bisection),
            whole=False,
        ),
        Invariant(
            radius,
            f"`{matrix}_eigenvalue(1)`",
            digraphs=matrix == "adjacency",
            quotients=matrix != "distance",
            cost=(*needs, Cost(f"lanczos {matrix}", 0.1, 2.75), bisection),
            whole=False,
        ),
    )


_RECORDS = (
    Invariant("n", "The number of vertices", digraphs=True, quotients=True),
    Invariant("edges", "The number of edges", digraphs=True, quotients=True),
    Invariant("min_degree", "The least degree", formula="vertex_min(d)", digraphs=True),
    Invariant("max_degree", "The largest degree", formula="vertex_max(d)", digraphs=True),
    Invariant("average_degree", "The mean degree", formula="vertex_sum(d)/n", digraphs=True),
    Invariant("randic", "The Randić index", formula="edge_sum(1/sqrt(di*dj))"),
    Invariant("harmonic", "The harmonic index", formula="edge_sum(2/(di + dj))"),
    Invariant("copies", "The subgraphs, induced or not, that are isomorphic to GRAPH", argument="GRAPH"),
    Invariant("diameter", "The largest distance", formula="vertex_max(eccentricity)", digraphs=True),
    Invariant("radius", "The least eccentricity", formula="vertex_min(eccentricity)", digraphs=True),
    Invariant("wiener", "The sum of the distances over all pairs", digraphs=True, cost=(_DISTANCES,)),
    Invariant(
        "proximity",
        "The least mean distance from a vertex to the others",
        formula="vertex_min(transmission)/(n - 1)",
        digraphs=True,
    ),
    Invariant(
        "remoteness",
        "The largest mean distance from a vertex to the others",
        formula="vertex_max(transmission)/(n - 1)",
        digraphs=True,
    ),
    Invariant(
        "distance_excess",
        "How far the distances from a vertex, in sum, exceed k; the mean over the vertices",
        argument="k",
        digraphs=True,
        cost=(_DISTANCES,),
        whole=False,
    ),
    Invariant(
        "girth",
        "The length of a shortest cycle; infinite in a forest",
        cost=(_DISTANCES, Cost("girth", 0.1, 3)),
    ),
    Invariant("matching_number", "The edges in a largest matching", cost=(Cost("matching", 0.3, 3),)),
    Invariant(
        "independence_number",
        "The vertices in a largest independent set",
        cost=(Cost("independent sets", 1e-4, 5.2),),
        budgeted=True,
    ),
    Invariant(
        "clique_number", "The vertices in a largest clique", cost=(Cost("cliques", 1e-4, 5),), budgeted=True
    ),
    Invariant(
        "energy",
        "The sum of the absolute adjacency eigenvalues",
        cost=(_tridiagonal("adjacency"), Cost("all eigenvalues", 4, 2)),
        whole=False,
    ),
    *_spectrum("adjacency", "spectral_radius", "adjacency"),
    *_spectrum("laplacian", "laplacian_spectral_radius", "Laplacian"),
    *_spectrum("signless", "signless_spectral_radius", "signless Laplacian"),
    *_spectrum("distance", "distance_spectral_radius", "distance", _DISTANCES),
    Invariant("is_planar", "Whether the graph is planar", "predicate", cost=(Cost("planarity", 5e4, 1),)),
    Invariant("d", "The degree", "vertex", digraphs=True, quotients=True),
    Invariant("m", "The mean degree of the neighbours", "vertex", digraphs=True, quotients=True, whole=False),
    Invariant("eccentricity", "The largest distance from it", "vertex", digraphs=True, cost=(_DISTANCES,)),
    Invariant(
        "transmission", "The sum of the distances from it", "vertex", digraphs=True, cost=(_DISTANCES,)
    ),
    Invariant("triangles", "The triangles through it", "vertex", cost=(Cost("triangles", 0.3, 2),)),
)
INVARIANTS = {invariant.name: invariant for invariant in _RECORDS}


def markdown_table() -> str:
    """The table of docs/claims.md, which scripts/invariants_table.py keeps up to date."""
    lines = ["| Name | Meaning | Digraphs |", "|---|---|---|"]
    for invariant in _RECORDS:
        meaning = invariant.definition + (f": `{invariant.formula}`" if invariant.formula else "")
        meaning += {"vertex": " (at a vertex)", "predicate": " (1 or 0)"}.get(invariant.scope, "")
        meaning += ". The search may see only a lower bound" * invariant.budgeted
        lines.append(f"| `{invariant.spelling}` | {meaning} | {'yes' * invariant.digraphs} |")
    return "\n".join(lines)
