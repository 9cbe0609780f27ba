"""Results for a given graph, checked as a search's would be."""

import networkx as nx
import numpy as np

from cem_jax.checks.problems import check
from cem_jax.notation.claims import parse_problem
from cem_jax.notation.patterns import parse_patterns
from cem_jax.notation.records import ColouringProblem
from cem_jax.notation.typesetting import typeset
from cem_jax.results import Result, pack


def matrix_of(graph):
    return nx.to_numpy_array(graph, dtype=int, weight=None)


def _result(problem, matrix, colours, directed, structure):
    verdict = check(problem, matrix)
    facts = (problem.name, 0, "hybrid", colours, directed, pack(matrix), verdict, structure or {})
    return Result(*facts, verdict.score or 0, 0, 0, 1, 1, typeset=typeset(problem))


def of_graph(graph, subject="edges < 0", role="claim", structure=None, **options):
    kind = "digraphs" if graph.is_directed() else "graphs"
    problem = parse_problem(role, subject, **{"kind": kind, "connected": False} | options)
    return _result(problem, matrix_of(graph), 0, graph.is_directed(), structure)


def of_colouring(matrix, avoid, structure=None):
    patterns = parse_patterns(avoid)
    return _result(ColouringProblem(patterns), np.asarray(matrix), len(patterns), False, structure)
