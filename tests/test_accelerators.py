"""Lowers the programs for a TPU and for CUDA, which needs neither."""

import functools
import re

import jax
import numpy as np
import pytest
from jax import export

import cem_jax
from cem_jax import backend
from cem_jax.engine import local, models, networks
from cem_jax.engine.cem import CrossEntropy
from cem_jax.engine.settings import Learning
from cem_jax.engine.teams import Team
from cem_jax.problems.posing import Statement

EVERYTHING = (
    "diameter + radius + girth + wiener + proximity + remoteness + matching_number + independence_number"
    " + clique_number + randic + harmonic + energy + signless_eigenvalue(-1) + distance_eigenvalue(2)"
)
PROBLEMS = {
    "bounds": {"conj": "3,41", "n": 12},
    "quotients": {"conj": 41, "space": "quotients"},
    "trees": {"claim": "adjacency_eigenvalue(1) + matching_number >= 5", "n": 12, "space": "trees"},
    "bipartite": {"maximize": "edges", "subject_to": "copies(C4) == 0", "n": 12, "space": "bipartite"},
    "digraphs": {"maximize": "adjacency_eigenvalue(1) + wiener", "n": 8, "space": "digraphs"},
    "invariants": {"maximize": EVERYTHING, "n": 8},
    "slopes": {"minimize": "diameter", "subject_to": "max_degree <= 3", "n": 8},
    "function": {"maximize": lambda a: (a @ a @ a).trace(), "n": 8},
    "two colours": {"avoid": "W6,K2_5", "n": 12, "symmetry": "2x6"},
    "three colours": {"avoid": "K3,J4,C5", "n": 36},
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_steps_have_no_64_bit_type_no_callback_and_no_rough_product_in_a_score(name, monkeypatch):
    monkeypatch.setattr(backend, "layout", lambda: backend.ACCELERATOR)
    problem = Statement(**PROBLEMS[name]).problems()[0]
    arena, count = problem.plain(problem.orders)[0], jax.device_count()
    data, key = (arena.space.tables, arena.parameters), np.zeros(2, np.uint32)
    coding = arena.landscape.coding
    size, dials = (1, coding.length) if coding.neighbours else (8, 3)
    walkers = Team(arena.space.sample(np.random.default_rng(0), size), dials).walkers
    steps, goal = np.int32(5), np.float32(0)
    method = CrossEntropy(arena.landscape, Learning(batch_size=20))
    state = jax.eval_shape(jax.vmap(method.init), np.zeros((count, 2), np.uint32))

    def lowered(function, own, shared):
        program = models.over_models(function, count)
        return export.export(program, platforms=["tpu", "cuda"])(own, shared).mlir_module()

    walking = lowered(
        functools.partial(local.turn, arena.landscape),
        models.stack([(walkers, *data, key, steps)] * count),
        (steps, goal, goal),
    )
    learning = lowered(functools.partial(networks.chunk, method), state, (*data, steps, steps, goal))
    for text in (walking, learning):
        # Attributes of operations, such as their axes, are 64-bit; the values that flow are not.
        values = re.sub(r"dense<[^>]*> : tensor<[^>]*>", "", text)
        assert not re.findall(r".*tensor<(?:\d+x)*(?:f64|ui64|i64)>.*", values) and not re.search(
            r"custom_call @\w*callback|stablehlo\.(send|recv)", text
        )
    # The walkers' program holds the score and no network, whose products may be rough.
    products = [line for line in walking.splitlines() if "stablehlo.dot" in line]
    assert all("HIGHEST" in line for line in products) and bool(products) == (name == "function")


@pytest.mark.parametrize(
    "options",
    [
        {"avoid": "K3,K3,C4", "n": 11},
        {"avoid": "K3,C5", "n": 8, "method": "cem"},
        {"maximize": "edges", "subject_to": "copies(C4) == 0", "n": 9, "target": 13, "space": "graphs"},
    ],
)
def test_the_accelerator_layout_finds_witnesses_too(options, monkeypatch):
    monkeypatch.setattr(backend, "layout", lambda: backend.ACCELERATOR)
    assert cem_jax.search(**options, models=5, generations=300, quiet=True).found
