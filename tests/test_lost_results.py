"""Nothing that was there to find is missed, and nothing that was found is lost."""

import errno
import math
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import flax.linen as nn
import networkx as nx
import numpy as np
import pytest

import cem_jax
from cem_jax import Function, InputError, backend, clock, noise, programs
from cem_jax.api import make_plans
from cem_jax.engine.networks import Networks
from cem_jax.engine.tuning import ACCELERATOR, NETWORKS
from cem_jax.files import storage
from cem_jax.options import LoopOptions


def search(**options):
    usual = {"models": 2, "generations": 200, "quiet": True, "pictures": False, "space": "graphs"}
    return cem_jax.search(**usual | options)


@pytest.mark.parametrize(
    ("options", "best"),
    [
        ({"maximize": "edges + 10000000"}, 10_000_066),
        ({"maximize": "edges + 10**12", "target": 10**12 + 66}, 10**12 + 66),
        ({"maximize": "10**9*min(max_degree, 2) + edges"}, 2 * 10**9 + 66),
        ({"maximize": "8**edges"}, 8.0**66),
        ({"minimize": "1/8**edges"}, 8.0**-66),
        ({"minimize": "1 - edges/10**9"}, 1 - 66e-9),
        ({"claim": "edges + 1000000 <= 1000065"}, 1),
        ({"claim": "adjacency_eigenvalue(1) <= n - 1 - 1e-8"}, 1e-8),
    ],
)
def test_what_32_bits_cannot_separate_is_found(options, best):
    result = search(**options, n=12, symmetry="none", generations=60)
    assert result.found and result.score == pytest.approx(best, rel=1e-14, abs=1e-11 * ("claim" in options))
    sign = -1 if "minimize" in options else 1
    assert np.nanmax(sign * result.history.scores) <= sign * result.score + 1e-11 * abs(best)


def test_the_papers_method_separates_it_too():
    options = {"maximize": "edges + 10**12", "n": 5, "method": "cem", "hidden": 4, "generations": 60}
    assert search(**options).score == 10**12 + 10


def test_smallest_tries_trees_at_every_order():
    result = search(
        claim="diameter + max_degree <= 13",
        subject_to="edges < n",
        n="5-17",
        smallest=True,
        space="auto",
        generations=30,
        models=8,
    )
    assert result.n == 13


def test_with_a_full_disk_the_witness_is_printed_first(tmp_path, monkeypatch, capsys):
    def full(*_):
        raise InputError(os.strerror(errno.ENOSPC))

    monkeypatch.setattr(storage, "append_line", full)
    with pytest.raises(InputError, match=r"(?s)No space.*E~~w"):
        search(claim="edges < 15", n=6, out=tmp_path, quiet=False)
    assert "graph6: E~~w" in capsys.readouterr().out


def test_a_picture_that_cannot_be_written_ends_no_sweep(tmp_path, capsys):
    (tmp_path / "ramsey-K3-K3-seed0/witness.png.tmp").mkdir(parents=True)
    results = cem_jax.sweep(avoid="K3,K3", n=5, seeds="0-1", models=2, out=tmp_path)
    assert len(results) == 2 and (tmp_path / "ramsey-K3-K3-seed1/witness.png").exists()
    assert "No picture in" in capsys.readouterr().out


def test_new_claims_compile_nothing_and_programs_are_bounded():
    search(claim="wiener + adjacency_eigenvalue(1) <= 0", n=6)
    before = programs._compiled.cache_info()
    assert all(
        search(claim=f"wiener/{i} + adjacency_eigenvalue(1)**{i} <= 2", n=6).found for i in range(1, 9)
    )
    assert programs._compiled.cache_info().misses == before.misses and 400 * before.maxsize < 60_000


@pytest.mark.parametrize(
    "claim", ["copies(C8) < 0", "clique_number < 0", "independence_number < 0", "diameter < 0"]
)
def test_the_checks_obey_the_clock(claim):
    with clock.running(limit=-1), pytest.raises(clock.Expired):
        cem_jax.verify(nx.gnp_random_graph(200, 0.5, seed=0), claim=claim)


@pytest.mark.parametrize("method", ["local", "cem"])
def test_a_signal_is_acknowledged_and_ends_a_turn(method, capsys):
    calls = []

    def slow(matrix):
        calls.append(1)
        if len(calls) == 5:
            signal.raise_signal(signal.SIGINT)
        threading.Event().wait(0.05)
        return -1

    with pytest.raises(cem_jax.Interrupted) as interruption:
        search(claim=Function(slow, "numpy"), connected=False, n=6, models=16, method=method, quiet=False)
    assert len(calls) < 40 and "Stopping" in capsys.readouterr().err
    assert interruption.value.results[-1].reason == "it was interrupted"


def test_what_a_slow_function_has_scored_counts_when_the_time_is_up():
    def slow(graph):
        threading.Event().wait(0.1)
        return graph.size() - 1

    assert search(claim=Function(slow, "networkx"), n=8, time_limit=0.5).found


@pytest.mark.parametrize("objective", ["edges", "edges + 10**12"], ids=["fused", "on the host"])
def test_networks_that_the_clock_leaves_behind_catch_up(objective, tune, monkeypatch):
    tune(NETWORKS, group=1)
    tune(ACCELERATOR, group_bytes=1)
    options = LoopOptions(maximize=objective, n=5, hidden=4, batch_size=20)
    ((_, plan),) = make_plans(options)
    keys = noise.model_keys(0, 2 * len(backend.host().devices) + 1)
    whole, parted = (Networks(*plan.plain(plan.orders)[0], options.learning, keys) for _ in range(2))
    with monkeypatch.context() as patch:
        answers = iter([False] * (objective != "edges"))
        patch.setattr(clock, "expired", lambda: next(answers, True))
        assert parted.step(1, math.inf).generations == 0 < parted.save()["generation"].max()
    for networks in (whole, parted, whole, parted):
        networks.step(1, math.inf)
    np.testing.assert_equal(whole.save(), parted.save())


def test_a_run_from_a_start_resumes_without_it(tmp_path):
    first = search(claim="edges < 5", start=nx.cycle_graph(5), out=tmp_path)
    assert search(claim="edges < 5", out=tmp_path, resume=True).graph6 == first.graph6


def test_each_thread_has_its_own_compile_clock():
    def compile_elsewhere():
        with clock.running() as own, clock.compiling():
            threading.Event().wait(0.01)
        return own.compile_seconds

    with clock.running() as ours, ThreadPoolExecutor() as pool:
        assert pool.submit(compile_elsewhere).result() > 0 == ours.compile_seconds


def test_a_tilde_is_the_home_folder_and_any_encoding_will_do(command, tmp_path):
    (tmp_path / "start.g6").write_text("Dhc")
    flags = ["--claim=edges ≤ 3", "--n=5", "--start=~/start.g6", "--out=~/run", "--nopictures"]
    done = command("conjecture", *flags, HOME=str(tmp_path), PYTHONIOENCODING="cp1252")
    assert (
        done.returncode == 0 and (tmp_path / "run/results.jsonl").exists() and not (tmp_path / "~").exists()
    )
    assert (
        command("verify", flags[0], "--subject_to=n ≥ 9", "start.g6", PYTHONIOENCODING="cp1252").stderr == ""
    )


def test_a_constraint_that_few_graphs_meet():
    assert search(maximize="edges", subject_to="diameter <= 1", n=5, space="auto", generations=20).score == 10


def test_options_resume_however_they_are_spelt(tmp_path):
    first = search(avoid="K3,K3", n="5", hidden="4", seed=1, out=tmp_path)
    assert search(avoid=(3, 3), n=5, hidden=4, seed=1.0, out=tmp_path, resume=True).seconds == first.seconds


@dataclass
class Edges:
    more: int

    def __call__(self, adjacency):
        return adjacency.sum() - self.more


@pytest.mark.parametrize(
    "options",
    [
        {"avoid": "K3,K3", "hidden": 64, "symmetry": None, "models": 2.0},
        {"avoid": (3, 3), "time_limit": np.float32(9), "witnesses": np.int64(1)},
        {"avoid": [nx.complete_graph(3), "K3"]},
        {"claim": Edges(3)},
    ],
)
def test_natural_options_work(options):
    assert search(**options, n=5).found


@pytest.mark.parametrize(
    "options",
    [
        {"claim": "n < 1", "subject_to": Function(len)},
        {"claim": "n < 1", "subject_to": [len]},
        {"claim": 3},
        {"claim": "n < 1", "models": 2.5},
        {"claim": "n < 1", "time_limit": "soon"},
        {"claim": "n < 1", "hidden": [[1]]},
        {"claim": "n < 1", "symmetry": 3},
        {"claim": "n < 1", "symmetry": [[0, "a"]]},
        {"claim": "n < 1", "stop_on_find": "no"},
        {"claim": "n < 1", "policy": len},
        {"claim": "n < 1", "method": "cem", "policy": nn.Dense(3)},
        {"claim": "n < 1", "policy": nn.Dense(2), "space": "trees", "method": "cem"},
        {"claim": "n < 1", "out": 3},
        {"avoid": nx.complete_graph(3)},
    ],
)
def test_other_options_are_refused_before_the_search(options):
    with pytest.raises(InputError):
        search(**options, n=5)
