"""Lowers the programs for a TPU and for CUDA, which needs neither, and runs them on a CPU."""

import functools
import re

import jax
import numpy as np
import pytest
from jax import export

import cem_jax
from cem_jax import backend, programs
from cem_jax.engine import sampling
from cem_jax.engine.tuning import TABU

EVERYTHING = (
    "diameter + radius + girth + wiener + proximity + remoteness + matching_number + independence_number"
    " + clique_number + randic + harmonic + energy + signless_eigenvalue(-1) + distance_eigenvalue(2)"
    " + is_eulerian + laplacian_sum(2) + mean_over(neighbours(where(d > 2)), even_distance)"
)
PROBLEMS = {
    "bounds": {"conj": 41, "n": 12},
    "quotients": {"conj": 41, "space": "quotients"},
    "trees": {"minimize": "adjacency_eigenvalue(1) + matching_number", "n": 12, "space": "trees"},
    "bipartite": {"maximize": "edges", "subject_to": "copies(C4) == 0", "n": 12, "space": "bipartite"},
    "digraphs": {"maximize": "adjacency_eigenvalue(1) + wiener", "n": 8, "space": "digraphs"},
    "invariants": {"maximize": EVERYTHING, "n": 8},
    "slopes": {"minimize": "diameter", "subject_to": "max_degree <= 3; girth > 5", "n": 8},
    "function": {"maximize": lambda a: (a @ a @ a).trace(), "n": 8},
    "two colours": {"avoid": "B3,K2_5", "n": 12},
    "three colours": {"avoid": "K3,J4,C5", "n": 36},
}


class Lowered(Exception):
    pass


def main_program(monkeypatch, **options):
    """The text of the first long program that a search gives to the accelerator."""

    def program(devices, function, static, own, shared, in_place=False):
        jitted = devices.over_models(functools.partial(function, *static))
        assert devices.wide
        with backend.tracing_for(wide=True):
            if function.__name__ == "init":
                shapes = jax.eval_shape(jitted, own, shared)
                return lambda *_: jax.tree.map(lambda array: np.zeros(array.shape, array.dtype), shapes)
            raise Lowered(export.export(jitted, platforms=["tpu", "cuda"])(own, shared).mlir_module())

    monkeypatch.setattr(programs.Devices, "program", program)
    monkeypatch.setattr(sampling, "fuses", lambda *_: True)
    with pytest.raises(Lowered) as lowered:
        cem_jax.search(**options, symmetry="none", models=2, batch_size=20, stop_on_find=False, quiet=True)
    return str(lowered.value)


@pytest.mark.parametrize("name", PROBLEMS)
def test_steps_have_no_64_bit_type_no_callback_and_no_rough_product_in_a_score(
    name, monkeypatch, accelerator, tune
):
    tune(TABU, on_host=0)
    walking, learning = (main_program(monkeypatch, **PROBLEMS[name], method=m) for m in ("local", "cem"))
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
    ("options", "score"),
    [
        ({"avoid": "K3,K3,C4", "n": 11}, 0),
        ({"avoid": "K3,C5", "n": 8, "method": "cem"}, 0),
        (
            {
                "maximize": "edges",
                "subject_to": "copies(C4) == 0",
                "n": 9,
                "space": "graphs",
                "generations": 9,
            },
            13,
        ),
    ],
)
def test_the_programs_of_an_accelerator_find_witnesses_too(options, score, accelerator, tune):
    tune(TABU, on_host=0)
    result = cem_jax.search(**{"generations": 300, **options}, symmetry="none", models=5, quiet=True)
    assert result.found and result.score == score
