"""Scores that are paid for graph by graph: the calls, the sparing walkers, and the hybrid's network."""

import collections
import os
import time
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax import Function, backend
from cem_jax.api import make_plans
from cem_jax.engine import surrogate
from cem_jax.engine.archive import Finding
from cem_jax.engine.guide import Guide
from cem_jax.engine.search import Search
from cem_jax.engine.sparing import Sparing
from cem_jax.engine.tuning import GUIDING, SPARING
from cem_jax.invariants import calls
from cem_jax.options import SweepOptions

RNG = np.random.default_rng(0)


def shuffled(matrix):
    order = RNG.permutation(len(matrix))
    return matrix[order][:, order]


def batch(matrices, size):
    padded = [np.pad(matrix, (0, size - len(matrix))) for matrix in matrices]
    return np.array(padded, np.uint8), np.array(list(map(len, matrices)))


def random_graphs(count, n):
    upper = np.triu(RNG.random((count, n, n)) < 0.4, 1)
    return batch(upper | upper.swapaxes(1, 2), n)


@pytest.fixture
def eager(tune):
    """The network is asked however little a call costs."""
    tune(GUIDING, head_start=0, worth=0)


def test_keys_tell_all_small_graphs_apart_and_ignore_labels_and_padding():
    graphs = [*nx.graph_atlas_g()[1:], nx.petersen_graph(), nx.complete_bipartite_graph(5, 5)]
    matrices = list(map(nx.to_numpy_array, graphs))
    keys = calls.keys(*batch(matrices, 10), labelled=False)
    again = calls.keys(*batch(list(map(shuffled, matrices)), 12), labelled=False)
    assert len(set(keys)) == len(graphs) and keys == again


def test_digraphs_with_one_key_are_isomorphic():
    digraphs = (RNG.random((400, 4, 4)) < 0.5) & ~np.eye(4, dtype=bool)
    firsts = {}
    for key, matrix in zip(calls.keys(*batch(digraphs, 4), labelled=False), digraphs):
        assert nx.is_isomorphic(nx.DiGraph(matrix), firsts.setdefault(key, nx.DiGraph(matrix)))
    assert len(firsts) <= 218  # OEIS A000273


@pytest.mark.parametrize("method", ["local", "cem"])
@pytest.mark.parametrize("named", [False, True])
def test_no_graph_is_paid_for_twice(method, named, monkeypatch):
    paid, attempt = collections.Counter(), calls.workers.attempt
    monkeypatch.setattr(calls.workers, "attempt", lambda *a: (paid.update([a[1].tobytes()]), attempt(*a))[1])
    function = Function(lambda adjacency: adjacency.sum(0).var(), "numpy")
    stated = {"maximize": "spread", "invariants": {"spread": function}} if named else {"maximize": function}
    result = cem_jax.search(**stated, n=5, space="graphs", method=method, hidden=4, generations=6, quiet=True)
    # There are 34 graphs on 5 vertices, and a few relabelled ones test that the labels do not matter.
    assert result.evaluations > 200 and 20 < paid.total() < 34 + 8


def test_a_function_of_the_labels_is_noticed_and_then_always_gets_its_own_value():
    caller = calls.Caller(Function(lambda adjacency: adjacency[0].sum(), "numpy"), directed=False)
    graphs, orders = batch([shuffled(nx.to_numpy_array(nx.lollipop_graph(4, 2))) for _ in range(60)], 6)
    caller(*random_graphs(4, 6))
    assert caller.labelled and caller(graphs, orders) == [[degree] for degree in graphs[:, 0].sum(1)]


def processes_of(function, monkeypatch, **options):
    """That call a function which returns its process's number."""
    monkeypatch.setattr(backend, "host", lambda: backend.Backend((None, None)))
    monkeypatch.setattr(calls, "_SLOW_CALL", 0)
    monkeypatch.setattr(calls, "_SLOW_START", 0)
    caller = calls.Caller(Function(function, "numpy", **options), directed=False)
    caller.labelled = True
    caller(*random_graphs(4, 12))
    while caller._workers and not caller._workers.ready:
        time.sleep(0.01)
    return {int(value) for (value,) in caller(*random_graphs(6, 12))}


def test_a_pure_function_is_spread_unless_the_user_forbids_it(monkeypatch):
    assert processes_of(lambda _: os.getpid(), monkeypatch) == {os.getpid()}  # for its values differ there
    monkeypatch.setattr(calls, "agree", lambda *outcomes: True)
    assert os.getpid() not in processes_of(lambda _: os.getpid(), monkeypatch)
    assert processes_of(lambda _: os.getpid(), monkeypatch, parallel=False) == {os.getpid()}


LOG = []


def logging(adjacency):
    LOG.append(1)
    return os.getpid()


def test_a_function_with_a_count_or_a_file_stays_here_and_loses_no_call(monkeypatch, tmp_path):
    def writing(_):
        with (tmp_path / "calls").open("a") as file:
            file.write("x")
        return os.getpid()

    monkeypatch.setattr(calls, "agree", lambda *outcomes: True)
    assert processes_of(logging, monkeypatch) == {os.getpid()} and len(LOG) == 10
    assert processes_of(writing, monkeypatch) == {os.getpid()} and len((tmp_path / "calls").read_text()) == 10


def test_the_network_ignores_labels_and_padding():
    weights = surrogate.initial(RNG).weights
    weights["params"]["Dense_3"]["kernel"] += 1
    matrices = list(random_graphs(3, 9)[0])

    def estimates(matrices, size):
        graphs, orders = batch(matrices, size)
        return np.asarray(surrogate.estimate(weights, surrogate.inputs(graphs[None], orders[None])))[0]

    assert len(set(estimates(matrices, 9))) == 3
    np.testing.assert_allclose(
        estimates(list(map(shuffled, matrices)), 12), estimates(matrices, 9), rtol=1e-4
    )


def taught(score, turns, saved=None):
    guide = Guide(np.random.default_rng(0), saved or {})
    for _ in range(turns):
        graphs, orders = random_graphs(64, 12)
        guide.paid(64, 1e9)
        guide.learn_from([list(zip(own, orders, map(score, own))) for own in np.split(graphs, 8)])
        if guide.helps(12):
            guide.estimate(np.zeros((8, SPARING.moves, 12, 12), np.uint8), np.full(8, 12))
    return guide


def test_it_learns_a_score_for_another_order_too_and_rests_on_noise():
    def energy(graph):
        return np.abs(np.linalg.eigvalsh(graph)).sum()

    guide = taught(energy, 9)
    graphs, orders = batch(random_graphs(8 * SPARING.moves, 10)[0], 12)
    heir = Guide(RNG, guide.save())
    estimates = heir.estimate(graphs.reshape(8, -1, 12, 12), orders[:8]).ravel()
    assert guide.helps(12) and np.corrcoef(estimates, list(map(energy, graphs)))[0, 1] > 0.6
    assert not taught(lambda graph: RNG.random(), 14).helps(12)


def test_it_is_not_asked_about_a_quick_function():
    guide = Guide(RNG, {})
    guide.paid(10**6, 1e4)
    guide.learn_from([[(graph, 12, 0.0) for graph in random_graphs(64, 12)[0]]])
    assert not guide.helps(12)


def test_weights_are_carried_to_the_next_order_and_through_a_checkpoint(eager):
    star = Function(lambda adjacency: adjacency.sum(0).max() - 3 * adjacency.sum(), "numpy")
    options = SweepOptions(maximize=star, target=-1e3, n="9-12", smallest=True, models=8, generations=3)
    plan = make_plans(options)[0][1]
    first, second = (Search(replace(plan, scale=replace(plan.scale, threshold=1)), options, 0) for _ in "ab")
    while not first.over:
        first.advance()
    second.load([], first.save())
    graph = nx.to_numpy_array(nx.star_graph(11), dtype=int)
    assert second.accept(Finding(graph, plan.check(graph), {}, 0, first.effort))
    assert second.archive.orders == range(9, 12) and first.lessons
    np.testing.assert_equal(second.lessons, first.lessons)


def test_a_costly_built_in_score_is_guided_and_repeats(eager, tune):
    tune(SPARING, costly=0, orders=range(99))
    stated = {"maximize": "domination_number * edges", "n": 12, "space": "graphs", "generations": 5}
    options, ends = SweepOptions(**stated, models=8), []
    for _ in range(2):
        search = Search(make_plans(options)[0][1], options, 0)
        while not search.over:
            search.advance()
        assert all(isinstance(family.walk, Sparing) for family in search._method.families)
        ends.append([search.outcome().matrix, *search.lessons.values()])
    assert len(ends[0]) > 1 and all(map(np.array_equal, *ends))


def test_workers_see_a_modules_variables_as_they_are_now(monkeypatch, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import os\nK = 0\ndef helper(): return K\ndef f(a): return helper() * os.getpid()"
    )
    monkeypatch.syspath_prepend(tmp_path)
    mine = __import__("mine")
    mine.K = 1
    assert not {0, os.getpid()} & processes_of(mine.f, monkeypatch, parallel=True)
