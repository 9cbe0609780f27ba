"""The user's own functions in a score: where they are called, and inside a compiled loop."""

import jax
import networkx as nx
import numpy as np
import pytest

from cem_jax import backend, clock
from cem_jax.errors import InputError
from cem_jax.functions import Function
from cem_jax.invariants.arcs import HostEvaluator
from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.host import HostGraphs, pack
from cem_jax.notation.claims import parse_problem
from cem_jax.programs import Devices
from cem_jax.scores.formulas import FormulaScore
from cem_jax.scores.functions import JaxScore, PythonScore

GRAPHS = [nx.path_graph(6), nx.complete_graph(6), nx.cycle_graph(6), nx.empty_graph(6), nx.wheel_graph(6)]
MATRICES = [nx.to_numpy_array(graph) for graph in GRAPHS]
BATCH = Graphs(np.float32(MATRICES).transpose(1, 2, 0), np.int32(6))
ADMITTED = [True, False, True, False, False]  # the connected, bipartite ones

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def calls():
    return []


@pytest.fixture
def size(calls):
    def size(graph):
        calls.append(graph.size())
        return graph.size()

    return Function(size, takes="networkx")


def test_an_invariant_is_called_once_and_only_where_nothing_else_rules_the_graph_out(size, calls):
    problem = parse_problem(
        "claim", "size + size < 11", ["is_bipartite", "size >= 6"], invariants={"size": size}
    )
    score, value = FormulaScore(problem), HostEvaluator(HostGraphs(*pack(MATRICES)))
    assert list(score.violation(value) == 0) == [False, False, True, False, False]
    np.testing.assert_equal(score.conclusion(value), [-1, np.nan, 1, np.nan, np.nan])
    assert score.sides(value)[0][2] == 12 and calls == [5, 6]


def test_an_invariant_obeys_the_clock_and_is_asked_again_later(size, calls):
    score = FormulaScore(parse_problem("maximize", "complement(size)", invariants={"size": size}))
    graphs = HostGraphs(*pack(MATRICES))
    with clock.running(interrupted=lambda: calls):
        assert np.isnan(score.conclusion(HostEvaluator(graphs))[1:]).all()
    assert list(score.conclusion(HostEvaluator(graphs))) == calls == [10, 0, 9, 15, 5]


def test_an_invariant_that_fails_is_reported_with_its_graph():
    problem = parse_problem(
        "maximize", "across", invariants={"across": Function(nx.diameter, takes="networkx")}
    )
    with pytest.raises(InputError, match=r"raised NetworkXError.*on the graph E\?\?\?"):
        FormulaScore(problem).conclusion(HostEvaluator(HostGraphs(*pack(MATRICES))))


@pytest.mark.parametrize("kind", ["formula", "python", "jax"])
def test_constraints_hold_stepwise_and_in_a_compiled_loop(kind, size, calls):
    subject = {"formula": "size", "python": size, "jax": Function(lambda matrix: matrix.sum() / 2)}[kind]
    problem = parse_problem("maximize", subject, ["is_bipartite"], connected=True, invariants={"size": size})
    scores = {"formula": FormulaScore(problem), "python": PythonScore(problem, size)}
    score = scores.get(kind) or JaxScore(problem, subject, 6)
    models = jax.tree.map(lambda array: np.array([array]), BATCH)
    stepped = score.on_host(models, Devices(backend.host().devices[:1], False, hasty=True)).walled()[0]
    np.testing.assert_allclose(jax.jit(lambda batch: score(batch).walled())(BATCH), stepped, 1e-6)
    assert list(stepped > 0) == ADMITTED and list(stepped[ADMITTED]) == [5, 6]
    assert stepped[3] < stepped[1] < stepped[4] and set(calls) <= {5, 6}
