"""What the class and the constraints provably imply at one order, in the terms that nauty understands.

The sieve and the check still apply every constraint, so one that is not recognised here costs only time.
"""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.graph import Graph
from cem_jax.checks.intervals import Undecided, Undefined
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import expand
from cem_jax.notation.records import Call, Expression, GraphProblem, Pattern
from cem_jax.scores.conditions import ARITHMETIC, MIRRORED, conjuncts

_NAMES = """
    edges min_degree max_degree diameter girth clique_number chromatic_number components
    vertex_connectivity edge_connectivity
"""
_TERMS = {expand(Call(name)): name for name in _NAMES.split()}
_BY_DEGREES = {(2, 2, 2): "triangle-free", (2, 2, 2, 2): "C4-free", (3, 3, 3, 3): "K4-free"}
_PREDICATES = {
    "is_bipartite": ["bipartite"],
    "is_chordal": ["chordal"],
    "is_claw_free": ["claw-free"],
    "is_traceable": ["connected"],
    "is_hamiltonian": ["connected", "biconnected"],
}
_REGULAR = expand(Call("is_regular"))


@dataclass
class Restrictions:
    n: int
    properties: set[str] = field(default_factory=set)
    edges: range = range(0)
    degrees: range = range(0)

    @property
    def trees(self) -> bool:
        return "connected" in self.properties and self.edges.stop <= self.n


def restrictions(problem: GraphProblem, n: int) -> Restrictions:
    least, most = dict.fromkeys(_TERMS.values(), 0), dict.fromkeys(_TERMS.values(), n * n)
    properties = {"connected"} if problem.graphs.connected or problem.graphs.kind == "trees" else set()
    properties |= {"bipartite"} if problem.graphs.kind == "bipartite" else set()
    most["edges"] = n - 1 if problem.graphs.kind == "trees" else math.comb(n, 2)
    for condition in conjuncts(problem.constraints):
        if _of_the_order(condition, n) == (0, 0):
            return Restrictions(n)
        properties.update(_PREDICATES.get(condition.name, ()))
        if isinstance(_REGULAR, Call) and condition.name == "==" and {*condition.args} == {*_REGULAR.args}:
            properties.add("regular")
        for term, low, high in _limits(condition, n):
            if term in _TERMS:
                name = _TERMS[term]
                least[name], most[name] = max(least[name], low), min(most[name], high)
            elif isinstance(term, Pattern) and high <= 0:
                degrees = tuple(np.bincount(np.ravel(term.edges), minlength=term.order).tolist())
                properties.update([_BY_DEGREES[degrees]] if degrees in _BY_DEGREES else ())

    connectivity = max(least["vertex_connectivity"], least["edge_connectivity"])
    cliques = min(most["clique_number"], most["chromatic_number"])
    implied = {
        # A graph that is not connected has no diameter, and so meets no limit on it.
        "connected": connectivity > 0 or most["components"] == 1 or most["diameter"] < n * n,
        "biconnected": least["vertex_connectivity"] >= 2,
        "bipartite": most["chromatic_number"] <= 2,
        "triangle-free": least["girth"] >= 4 or cliques <= 2,
        "C4-free": least["girth"] >= 5,
        "K4-free": cliques <= 3,
    }
    properties.update(filter(implied.get, implied))
    connected, biconnected = "connected" in properties, "biconnected" in properties
    low = max(least["min_degree"], connectivity, connected + biconnected)
    high = min(most["max_degree"], most["edges"], n - 1)
    if "regular" in properties:
        low, high = max(low, least["max_degree"]), min(high, most["min_degree"])
    fewest = max(least["edges"], (n - 1) * connected, math.ceil(n * low / 2))
    edges = range(fewest, min(most["edges"], n * high // 2) + 1)
    return Restrictions(n, properties, edges, range(low, high + 1))


def _limits(condition: Call, n: int) -> list[tuple[Expression, int, int]]:
    """For a side that is compared with a number: its least and greatest value, if it is a whole number."""
    if condition.name not in vocabulary.COMPARISONS or condition.name == "!=":
        return []
    limits, (left, right) = [], condition.args
    for term, operator, other in ((left, condition.name, right), (right, MIRRORED[condition.name], left)):
        if value := _of_the_order(other, n):
            low = {">": math.floor(value[0]) + 1, "<": 0, "<=": 0}.get(operator, math.ceil(value[0]))
            high = {"<": math.ceil(value[1]) - 1, ">": n * n, ">=": n * n}.get(operator, math.floor(value[1]))
            limits.append((term, low, high))
    return limits


def _of_the_order(formula: Expression, n: int) -> tuple[Fraction, Fraction] | None:
    """Encloses a formula that depends on nothing else."""
    for part in vocabulary.parts(formula):
        if isinstance(part, Pattern) or (isinstance(part, Call) and part.name not in {"n", *ARITHMETIC}):
            return None
    try:
        return Evaluation(Graph(np.zeros((n, n))))(formula)
    except (Undefined, Undecided):
        return None
