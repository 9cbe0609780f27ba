"""Every invariant of the registry, and random formulas: the device and the host against the exact check."""

import math
import random
from pathlib import Path

import jax
import networkx as nx
import numpy as np
import pytest

from cem_jax import backend
from cem_jax.checks.evaluation import Evaluation
from cem_jax.checks.intervals import Undecided, Undefined
from cem_jax.checks.invariants import EXACT, Graph
from cem_jax.errors import InputError
from cem_jax.invariants.arcs import HostEvaluator
from cem_jax.invariants.batches import Graphs
from cem_jax.invariants.expressions import Evaluator
from cem_jax.invariants.measures import BATCHED, GraphMeasures
from cem_jax.notation.definitions import expand
from cem_jax.notation.invariants import INVARIANTS, markdown_table
from cem_jax.notation.parser import parse_expression
from cem_jax.programs import Devices
from cem_jax.scores.stepwise import HostMeasures

ORDER, SIZE = 7, 8
ARGUMENTS = {"": "", "k": "(2)", "GRAPH": "(C4)"}


def sample(directed):
    graphs = [
        nx.gnp_random_graph(ORDER, p, seed, directed) for seed, p in enumerate(np.linspace(0.15, 1, 14))
    ]
    graphs += [] if directed else [nx.path_graph(ORDER), nx.cycle_graph(ORDER), nx.star_graph(ORDER - 1)]
    return [nx.to_numpy_array(graph, dtype=int) for graph in graphs]


def batch(matrices):
    return Graphs(
        np.float32([np.pad(m, (0, SIZE - ORDER)) for m in matrices]).transpose(1, 2, 0), np.int32(ORDER)
    )


def exactly(expression, matrix, directed=False):
    """NaN where it is undefined, and None where the check cannot tell."""
    evaluate = Evaluation(Graph(matrix, directed))
    evaluate.sharpen()
    try:
        return float(evaluate(expression).middle)
    except Undefined:
        return math.nan
    except Undecided:
        return None


def on_host(expressions, matrices, directed=False):
    models = jax.tree.map(lambda array: np.array([array]), batch(matrices))
    value = HostEvaluator(
        HostMeasures(models, directed, Devices(backend.host().devices[:1], False, hasty=True))
    )
    with np.errstate(all="ignore"):
        return [value(expand(expression)) + np.zeros(len(matrices)) for expression in expressions]


def on_device(expressions, matrices):
    def run(graphs):
        value = Evaluator(GraphMeasures(graphs, directed=False))
        return [value(expand(expression)) + np.zeros(len(matrices), "f4") for expression in expressions]

    return jax.jit(run)(batch(matrices))


@pytest.mark.parametrize(
    ("name", "directed"),
    [(name, directed) for name, known in INVARIANTS.items() for directed in {False, known.digraphs}],
)
def test_both_forms_of_an_invariant_agree(name, directed):
    invariant, matrices = INVARIANTS[name], sample(directed)
    assert bool(invariant.formula) != (name in EXACT) and not (invariant.formula and name in BATCHED)
    texts = [name + ARGUMENTS[invariant.argument]]
    if invariant.scope == "vertex":
        texts = [f"vertex_sum({texts[0]}*(d + 1))", "edge_max({} - 2*{})".format(*invariant.ends)]
    expressions = list(map(parse_expression, texts))
    for expression, values in zip(expressions, on_host(expressions, matrices, directed)):
        expected = np.array([exactly(expression, matrix, directed) for matrix in matrices])
        np.testing.assert_allclose(values, expected, atol=1e-4)
        assert np.isfinite(expected).any()
        assert invariant.formula or not invariant.whole or not np.nansum(expected[np.isfinite(expected)] % 1)
        assert invariant.scope != "predicate" or set(expected) == {0, 1}


def random_formula(rng, depth, names):
    if not depth:
        return rng.choice([*names, "2", "3", "(1/3)"])
    parts = [random_formula(rng, rng.randrange(depth), names) for _ in range(2)]
    kind = rng.random()
    if kind < 0.25 and "d" not in names and "di" not in names:
        over, variables = rng.choice(
            [("vertex", ["d", "m", "transmission"]), ("edge", ["di", "mj", "dj", "mi"])]
        )
        return f"{over}_{rng.choice(['sum', 'max', 'min'])}({random_formula(rng, 3, [*variables, 'n'])})"
    if kind < 0.5:
        return f"{rng.choice(['sqrt', 'sqrt', 'abs', 'floor', 'ceil', 'log', '-', 'cos'])}({parts[0]})"
    return rng.choice(
        ["({}+{})", "({}-{})", "({}-{})", "({}*{})", "({}/{})", "max({},{})", "({}**2-{})"]
    ).format(*parts)


def test_random_formulas_agree_on_the_device_the_host_and_the_check():
    rng, matrices, expressions = random.Random(0), sample(False), []
    names = ["n", "edges", "max_degree", "average_degree", "diameter", "randic", "adjacency_eigenvalue(1)"]
    while len(expressions) < 80:
        try:
            expressions.append(parse_expression(random_formula(rng, 3, names)))
        except InputError:  # such as a division by a constant 0
            continue
    outcomes = set()
    for expression, *ours in zip(
        expressions, on_host(expressions, matrices), on_device(expressions, matrices)
    ):
        for b, matrix in enumerate(matrices):
            if (expected := exactly(expression, matrix)) is not None:
                outcomes.add(math.isnan(expected))
                assert [float(values[b]) for values in ours] == [
                    pytest.approx(expected, 1e-3, 1e-3, True)
                ] * 2, expression
    assert outcomes == {False, True}


def test_the_docs_and_the_help_list_the_registry(command):
    assert markdown_table() in (Path(__file__).parent.parent / "docs/claims.md").read_text(encoding="utf-8")
    assert all(
        name in command_help
        for command_help in [command("conjecture", "--help").stdout]
        for name in INVARIANTS
    )
