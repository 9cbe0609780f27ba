"""The registry of invariants. The parser's names, `--help` and the table in docs/claims.md come from it.

Each record has a fast form for the search, in invariants/ or kernels/, and an independent, exact one in
checks/invariants.py. One that has a `formula` needs neither.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Scope = Literal["graph", "vertex", "predicate"]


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
    scope: Scope = "graph"
    argument: str = ""  # what the docs call it, if it takes one: k is a number, S a set, GRAPH a name
    formula: str = ""  # in terms of other invariants
    first: str = ""  # the invariant that it equals when its argument is 1
    digraphs: bool = False  # whether digraphs have it
    quotients: bool = False  # whether a quotient matrix determines it
    cost: tuple[Cost, ...] = ()  # beyond that of the degrees
    whole: bool = True  # if not, its batched value is rounded to 32 bits
    budgeted: bool = False  # whether its batched value is only a bound once a budget runs out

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


def _all_eigenvalues(matrix: str) -> tuple[Cost, ...]:
    return _tridiagonal(matrix), Cost(f"all eigenvalues {matrix}", 4, 2)


def _easy(name: str, definition: str, scope: Scope = "graph") -> Invariant:
    """An invariant that takes a few passes over the graph."""
    return Invariant(name, definition, scope, cost=(Cost(name, 12, 2),))


def _hard(name: str, definition: str, scope: Scope = "graph") -> Invariant:
    """An invariant that is NP-hard."""
    return Invariant(name, definition, scope, cost=(Cost(name, 0.1, 4),), budgeted=True)


def _of_set(name: str, definition: str, whole: bool = True) -> Invariant:
    return Invariant(name, definition, argument="S", cost=(_DISTANCES,), whole=whole)


def _inertia(prefix: str, matrix: str, *needs: Cost) -> list[Invariant]:
    return [
        Invariant(
            f"{prefix}{sign}_inertia",
            f"How many {matrix} eigenvalues are {sign}",
            cost=(*needs, _tridiagonal(matrix)),
        )
        for sign in ("positive", "negative")
    ]


def _spectral_sum(name: str, definition: str, matrix: str = "adjacency", argument: str = "") -> Invariant:
    return Invariant(name, definition, argument=argument, cost=_all_eigenvalues(matrix), whole=False)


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
    _easy("distinct_degrees", "How many degrees occur"),
    _easy("max_degree_frequency", "The most vertices that share one degree"),
    _easy("residue", "The zeros that the Havel–Hakimi process leaves"),
    _easy("annihilation_number", "The largest k whose k smallest degrees sum to at most `edges`"),
    _easy("degeneracy", "The largest minimum degree of a subgraph"),
    Invariant("randic", "The Randić index", formula="edge_sum(1/sqrt(di*dj))"),
    Invariant("harmonic", "The harmonic index", formula="edge_sum(2/(di + dj))"),
    Invariant("copies", "The subgraphs, induced or not, that are isomorphic to GRAPH", argument="GRAPH"),
    Invariant(
        "induced_copies",
        "The induced subgraphs that are isomorphic to GRAPH",
        argument="GRAPH",
        cost=(Cost("induced_copies", 30, 2),),
    ),
    Invariant(
        "spanning_trees", "The number of spanning trees", cost=_all_eigenvalues("laplacian"), whole=False
    ),
    _easy("components", "The number of connected components"),
    _easy("vertex_connectivity", "The fewest vertices whose removal disconnects; n-1 in a complete graph"),
    _easy("edge_connectivity", "The fewest edges whose removal disconnects"),
    Invariant("diameter", "The largest distance", formula="vertex_max(eccentricity)", digraphs=True),
    Invariant("radius", "The least eccentricity", formula="vertex_min(eccentricity)", digraphs=True),
    Invariant("wiener", "The sum of the distances over all pairs", digraphs=True, cost=(_DISTANCES,)),
    Invariant(
        "average_distance",
        "The mean distance over all pairs",
        formula="vertex_sum(transmission)/(n*(n - 1))",
        digraphs=True,
    ),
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
    _of_set("set_eccentricity", "The largest distance from a vertex to its nearest member of S"),
    _of_set("set_min_distance", "The least distance between two members of S; 0 if there is no pair"),
    _of_set("set_max_distance", "The largest distance between two members of S; 0 if there is no pair"),
    _of_set("set_mean_distance", "The mean distance between two members of S; 0 if there is no pair", False),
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
        "vertex_cover_number", "The fewest vertices that meet every edge", formula="n - independence_number"
    ),
    _hard("chromatic_number", "The fewest colours in a proper colouring"),
    _hard("domination_number", "The fewest vertices such that every other has a neighbour among them"),
    _hard("total_domination_number", "The fewest vertices such that every vertex has a neighbour among them"),
    _hard("independent_domination_number", "The fewest dominating vertices that induce no edge"),
    _hard("connected_domination_number", "The fewest dominating vertices that induce a connected graph"),
    _hard("minimum_maximal_matching_number", "The fewest edges in a matching that cannot be extended"),
    _hard(
        "zero_forcing_number",
        "The fewest filled vertices that fill the graph, when one with a single unfilled neighbour fills it",
    ),
    _hard("path_cover_number", "The fewest disjoint paths that cover the vertices; one vertex is a path"),
    _hard("induced_bipartite_number", "The most vertices that induce a bipartite graph"),
    _hard("induced_forest_number", "The most vertices that induce a forest"),
    _hard("induced_tree_number", "The most vertices that induce a tree"),
    _hard("induced_path_number", "The most vertices that induce a path"),
    *_spectrum("adjacency", "spectral_radius", "adjacency"),
    *_spectrum("laplacian", "laplacian_spectral_radius", "Laplacian"),
    *_spectrum("signless", "signless_spectral_radius", "signless Laplacian"),
    *_spectrum("distance", "distance_spectral_radius", "distance", _DISTANCES),
    Invariant(
        "algebraic_connectivity",
        "The second smallest Laplacian eigenvalue",
        formula="laplacian_eigenvalue(-2)",
    ),
    *_inertia("", "adjacency"),
    *_inertia("distance_", "distance", _DISTANCES),
    _spectral_sum("energy", "The sum of the absolute adjacency eigenvalues"),
    _spectral_sum("positive_square_energy", "The sum of the squares of the positive adjacency eigenvalues"),
    _spectral_sum("negative_square_energy", "The sum of the squares of the negative adjacency eigenvalues"),
    _spectral_sum("laplacian_sum", "The sum of the k largest Laplacian eigenvalues", "laplacian", "k"),
    _spectral_sum("signless_sum", "The sum of the k largest signless Laplacian eigenvalues", "signless", "k"),
    _spectral_sum(
        "adjacency_square_sum", "The sum of the squares of the k largest adjacency eigenvalues", argument="k"
    ),
    Invariant("is_regular", "Whether all degrees are equal", "predicate", formula="min_degree == max_degree"),
    Invariant(
        "is_tree", "Whether the graph is a tree", "predicate", formula="edges == n - 1 and components == 1"
    ),
    Invariant(
        "is_eulerian",
        "Whether it is connected, with even degrees",
        "predicate",
        formula="vertex_sum(d % 2) == 0 and components == 1",
    ),
    _easy("is_bipartite", "Whether it has no odd cycle", "predicate"),
    _easy("is_planar", "Whether it is planar", "predicate"),
    _easy("is_claw_free", "Whether it has no induced K1_3", "predicate"),
    _easy("is_chordal", "Whether it has no induced cycle longer than 3", "predicate"),
    _easy("is_cograph", "Whether it has no induced P4", "predicate"),
    _hard("is_traceable", "Whether some path visits every vertex", "predicate"),
    _hard("is_hamiltonian", "Whether some cycle visits every vertex", "predicate"),
    Invariant("d", "The degree", "vertex", digraphs=True, quotients=True),
    Invariant("m", "The mean degree of the neighbours", "vertex", digraphs=True, quotients=True, whole=False),
    Invariant("eccentricity", "The largest distance from it", "vertex", digraphs=True, cost=(_DISTANCES,)),
    Invariant(
        "transmission", "The sum of the distances from it", "vertex", digraphs=True, cost=(_DISTANCES,)
    ),
    Invariant(
        "even_distance", "The vertices at even distance, itself included", "vertex", cost=(_DISTANCES,)
    ),
    Invariant("odd_distance", "The vertices at odd distance", "vertex", cost=(_DISTANCES,)),
    Invariant("triangles", "The triangles through it", "vertex", cost=(Cost("triangles", 0.3, 2),)),
    _hard("local_independence", "The independence number of the graph that its neighbours induce", "vertex"),
)
INVARIANTS = {invariant.name: invariant for invariant in _RECORDS}


def markdown_table() -> str:
    """The table of docs/claims.md, which scripts/invariants_table.py keeps up to date."""
    lines = ["| Name | Meaning | Digraphs |", "|---|---|---|"]
    for invariant in _RECORDS:
        meaning = invariant.definition + (f": `{invariant.formula}`" if invariant.formula else "")
        meaning += {"vertex": " (at a vertex)", "predicate": " (1 or 0)"}.get(invariant.scope, "")
        meaning += " †" * invariant.budgeted
        lines.append(f"| `{invariant.spelling}` | {meaning} | {'yes' * invariant.digraphs} |")
    return "\n".join(lines)
