"""Lowers the programs for a TPU and for CUDA, which needs neither, and runs them on whatever there is."""

import functools
import math
import re
import threading
from dataclasses import replace
from pathlib import Path

import jax
import networkx as nx
import numpy as np
import pytest
from jax import export

import cem_jax
from cem_jax import InputError, backend, noise, programs, threads
from cem_jax.api import make_plans
from cem_jax.engine import footprints, sampling, search
from cem_jax.engine.beside import Beside
from cem_jax.engine.networks import Networks
from cem_jax.engine.protocols import Turn
from cem_jax.engine.tuning import ACCELERATOR
from cem_jax.invariants import elementary
from cem_jax.options import SweepOptions

EVERYTHING = (
    "diameter + radius + girth + wiener + proximity + remoteness + matching_number + independence_number"
    " + clique_number + randic + harmonic + energy + signless_eigenvalue(-1) + distance_eigenvalue(2)"
    " + is_eulerian + laplacian_sum(2) + mean_over(neighbours(where(d > 2)), even_distance)"
)
# The networks' loop is the same around any score, so it is lowered once for each kind of word.
SEARCHES = {
    "a sweep": {"conj": "41,44", "n": 12},
    "quotients": {"conj": 41, "space": "quotients"},
    "trees": {"minimize": "adjacency_eigenvalue(1) + matching_number", "n": 12, "space": "trees"},
    "bipartite": {"maximize": "edges", "subject_to": "copies(C4) <= 1", "n": 12, "space": "bipartite"},
    "digraphs": {"maximize": "adjacency_eigenvalue(1) + wiener", "n": 8, "space": "digraphs"},
    "invariants": {"maximize": EVERYTHING, "n": 8},
    "slopes": {"minimize": "diameter", "subject_to": "max_degree <= 3; girth > 5", "n": 8},
    "logarithms": {"maximize": "log(edges) + exp(max_degree) + edges**0.7", "n": 8},
    "function": {"maximize": lambda a: (a @ a @ a).trace(), "n": 8},
    "networks on graphs": {"conj": "41,44", "n": 12, "method": "cem"},
    "networks on quotients": {"conj": 41, "space": "quotients", "method": "cem"},
    "networks on trees": {"maximize": "max_degree", "n": 12, "space": "trees", "method": "cem"},
    "two colours": {"avoid": "B3,K2_5", "n": 12, "method": "cem"},
    "three colours": {"avoid": "K3,J4,C5", "n": 36, "method": "cem"},
}
# The loops whose length depends on data, at each round of which a GPU waits for the host.
WAITING = {
    "fused_steps": "over the steps themselves, so that one program serves a call of any length",
    "chunk": "likewise over the generations",
    "independence_number": "branch and bound has no useful bound, and asks only every few steps",
    "_half_rank": "a round costs more than the wait, and a forest needs none",
}


class Caught(Exception):
    pass


@pytest.fixture
def main_program(monkeypatch, accelerator, tune):
    """The first long program that a search gives to the accelerator, and its arguments."""

    def program(devices, function, static, own, shared, in_place=False):
        assert devices.wide
        jitted = devices.over_models(functools.partial(function, *static), in_place)
        if function.__name__ != "init":
            raise Caught(jitted, (own, shared))
        shapes = jax.eval_shape(jitted, own, shared)
        return lambda *_: jax.tree.map(lambda array: np.zeros(array.shape, array.dtype), shapes)

    def catch(**options):
        with pytest.raises(Caught) as caught:
            cem_jax.sweep(**{"method": "local", **options}, symmetry="none", stop_on_find=False, quiet=True)
        return caught.value.args

    tune(ACCELERATOR, position=0, walkers=8)
    monkeypatch.setattr(programs.Devices, "program", program)
    monkeypatch.setattr(sampling, "fuses", lambda *_: True)
    monkeypatch.setattr(search, "accompanied", lambda make, *arguments: make(*arguments))
    return catch


def equations(jaxpr):
    for equation in jaxpr.eqns:
        yield equation
        for value in jax.tree.leaves(equation.params):
            if hasattr(value, "eqns"):
                yield from equations(value)


def author(equation):
    """The function of ours that wrote it."""
    frames = equation.source_info.traceback.frames
    ours = (frame for frame in frames if "cem_jax" in Path(frame.file_name).parts[-3:-1])
    return next(frame.function_name for frame in ours if not frame.file_name.endswith("folds.py"))


@pytest.mark.parametrize("name", SEARCHES)
def test_a_step_suits_an_accelerator(name, main_program):
    jitted, arguments = main_program(**SEARCHES[name], models=2, batch_size=20)
    traced = list(equations(jitted.trace(*arguments).jaxpr))
    # JAX writes a loop of fixed length as a `scan`.
    assert {author(own) for own in traced if own.primitive.name == "while"} <= WAITING.keys()
    # A sweep computes one bound: under `vmap`, a choice that differed among the models would compute all.
    choices = [own for own in traced if own.primitive.name == "cond" and author(own).endswith("among")]
    assert [len(own.params["branches"]) for own in choices] == [2] * (SEARCHES[name].get("conj") == "41,44")

    text = export.export(jitted, platforms=["tpu", "cuda"])(*arguments).mlir_module()
    # Attributes of operations, such as their axes, are 64-bit; the values that flow are not.
    values = re.sub(r"dense<[^>]*> : tensor<[^>]*>", "", text)
    assert not re.findall(r".*tensor<(?:\d+x)*(?:f64|ui64|i64)>.*", values)
    assert not re.search(r"custom_call @\w*callback|stablehlo\.(send|recv)", text)
    if "method" not in SEARCHES[name]:  # it holds the score and no network, whose arithmetic may be rough
        products = [line for line in text.splitlines() if "stablehlo.dot" in line]
        assert all("HIGHEST" in line for line in products) and bool(products) == (name == "function")
        rough = {author(own) for own in traced if own.primitive.name in ("log", "exp", "exp2", "pow")}
        assert rough <= {"tell", "QuotientMeasures.oversize"}  # a temperature, and a penalty


def test_the_estimate_of_memory_is_above_that_of_xla(main_program, accelerator):
    problem = {"avoid": "K4,K5", "n": 25}  # whose placements would take gigabytes at once
    options = SweepOptions(**problem, models=64)
    ((_, plan),) = make_plans(replace(options, symmetry="none"))
    spaces = [space for space, _ in plan.plain(plan.orders)]
    jitted, arguments = main_program(**problem, models=64, method="cem")
    sizes = jitted.lower(*arguments).compile({"xla_backend_optimization_level": 0}).memory_analysis()
    peak = sizes.argument_size_in_bytes + sizes.temp_size_in_bytes
    assert peak < footprints.peak_bytes(spaces, options.learning, 64, accelerator) < 20 * peak


def test_the_same_problems_are_accepted_under_both_layouts(request):
    problems = [
        *({"conj": 41, "n": 256, "models": models} for models in (8, 128, 129)),
        *({"conj": 41, "n": n, "method": "cem", "models": 64} for n in (20, 128, 256, "120-128")),
        *(
            {"conj": 41, "n": 100, "method": "cem", "batch_size": size, "models": 8}
            for size in (10**4, 10**5)
        ),
        *({"maximize": f"copies({pattern})", "n": 40, "models": 8} for pattern in ("C6", "K5", "C12")),
        {"maximize": "independence_number", "n": 200, "space": "trees", "method": "cem", "models": 256},
    ]

    def accepted(problem):
        try:
            options = SweepOptions(**problem)
            search.validate(make_plans(options)[0][1], options)
        except InputError:
            return False
        return True

    with backend.without_accelerator():
        on_the_host = list(map(accepted, problems))
    request.getfixturevalue("accelerator")
    assert list(map(accepted, problems)) == on_the_host and 0 < sum(on_the_host) < len(problems)


def test_logarithms_and_powers_are_right_to_a_few_roundings(accelerator):
    rng = np.random.default_rng(0)
    x = np.r_[1:2001, np.exp(rng.uniform(-9, 9, 2000)), 1 + rng.normal(0, 1e-3, 2000)].astype("f4")
    y = rng.uniform(-3, 3, len(x)).astype("f4")
    log, exp, power = jax.jit(
        lambda x, y: (elementary.log(x), elementary.exp(25 * y), elementary.power(x, y))
    )(x, y)
    np.testing.assert_allclose(log, np.log(x.astype(float)), 3e-7)
    np.testing.assert_allclose(exp, np.exp((25 * y).astype(float)), 3e-7)
    np.testing.assert_allclose(power, x.astype(float) ** y, 4e-7)

    x, y = np.meshgrid(
        np.float32([-2, -1, 0, 0.5, 1, 4, np.inf]), np.float32([-np.inf, -300, -3, 0, 0.5, 2, 300])
    )
    x, y = x[(x >= 0) | np.isfinite(y)], y[(x >= 0) | np.isfinite(y)]
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(jax.jit(elementary.power)(x, y), x**y, 2e-7)
        np.testing.assert_allclose(jax.jit(elementary.exp)(y), np.exp(y), 2e-7)


class Idle:
    """A method for the host that finds nothing, and gives the accelerator the time for a turn."""

    def __init__(self, plan, settings, seed):
        self.scores = np.full(settings.models, -np.inf)

    def init(self, generation, saved):
        pass

    def save(self):
        return {}

    def step(self, generations, threshold, stop):
        threading.Event().wait(0.01)
        return Turn(1, 0, self.scores, [])


def beside_an_idle_host(**options):
    options = SweepOptions(**options, space="graphs", symmetry="none", models=3, stop_on_find=False)
    ((_, plan),) = make_plans(options)
    method = Beside(Idle, plan, options, 0)
    method.init(0, {})
    return method


def test_the_accelerator_finds_a_witness_beside_the_host(accelerator, tune):
    tune(ACCELERATOR, walkers=4, steps=100)
    method = beside_an_idle_host(maximize="edges", subject_to="copies(C4) == 0", n=9)
    turns = (method.step(1, 13, True) for _ in range(20_000))
    turn = next(turn for turn in turns if turn.scores.max() > 12)
    _, space, word = max(turn.candidates, key=lambda candidate: candidate.score)
    graph = nx.from_numpy_array(space.graph(word))
    assert graph.number_of_edges() == 13 and all(len(cycle) == 3 for cycle in nx.simple_cycles(graph, 4))
    next(turn for turn in turns if turn.evaluations)  # a turn's best words are kept once they are checked
    threads.in_background(bool).result()  # its last turn must not outlast the tuning, or it takes minutes
    assert list(method.save()) == ["accelerator/graphs n=9"]


def test_a_function_in_python_is_called_from_no_other_thread(accelerator):
    calls = []
    method = beside_an_idle_host(maximize=cem_jax.Function(calls.append, "numpy"), n=5)
    method.step(1, math.inf, False)
    threads.in_background(bool).result()
    assert not method.step(1, math.inf, False).evaluations and not calls


def test_the_host_searches_as_it_would_alone_and_never_waits(request, tune):
    def found():
        result = cem_jax.search(conj=41, quiet=True).to_json()
        return result["graph6"], result["generations"], result["evaluations"]

    with backend.without_accelerator():
        alone = found()
    request.getfixturevalue("accelerator")
    tune(ACCELERATOR, head_start=0)
    free = threading.Event()
    threads.in_background(free.wait)
    try:
        assert found() == alone
    finally:
        free.set()


def test_networks_move_to_the_accelerator_with_what_they_have_learnt(accelerator, tune):
    tune(ACCELERATOR, position=0)
    options = SweepOptions(avoid="K3,K4", n=7, symmetry="none", hidden=16, batch_size=50)
    ((_, plan),) = make_plans(options)
    ((space, score),) = plan.plain(plan.orders)
    networks = Networks(space, score, options.learning, noise.model_keys(0, 5), head_start=1e-9)
    with cem_jax.clock.running():
        before = [networks.step(1, 0) for _ in range(2)][-1]
        threads.in_background(bool).result()
        assert not networks._devices.wide
        turn = networks.step(1, 0)
    assert networks._devices.wide and networks.generation == 3 and all(turn.scores >= before.scores)
    turns = (networks.step(50, 0) for _ in range(20))
    word = next(turn for turn in turns if turn.scores.max() == 0).candidates[0].word
    assert plan.check(space.graph(word)).found


def test_a_tpu_that_is_held_and_a_gpu_that_is_unused_get_plain_messages(monkeypatch):
    def held(**_):
        raise RuntimeError("Unable to initialize backend 'tpu': The TPU is already in use by process 7.")

    backend.host()  # which is kept, and must not see that
    with monkeypatch.context() as patch, pytest.raises(InputError, match="Another process holds"):
        patch.setattr(jax, "local_devices", held)
        cem_jax.search(conj=41)
    monkeypatch.setattr(backend, "available", backend.host)
    monkeypatch.setattr(backend.glob, "glob", lambda _: ["/dev/nvidia0"])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert jax.config.jax_platforms or ".[cuda]" in backend.advice()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert backend.advice() is None
