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
from cem_jax.invariants.host import HostGraphs, pack, unpack
from cem_jax.invariants.measures import BATCHED, GraphMeasures
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import expand
from cem_jax.notation.invariants import INVARIANTS, markdown_table
from cem_jax.notation.parser import parse_comparison, parse_formula
from cem_jax.notation.printing import show
from cem_jax.notation.records import Call, GraphClass, GraphProblem
from cem_jax.programs import Devices
from cem_jax.scores.formulas import FAILS_AT_EQUALITY, FormulaScore
from cem_jax.scores.stepwise import HostMeasures

ORDER, SIZE = 7, 8
ARGUMENTS = {"": "", "k": "(2)", "GRAPH": "(C4)", "S": "(where(d % 2 == 1))"}


def sample(directed):
    graphs = [
        nx.gnp_random_graph(ORDER, p, seed, directed) for seed, p in enumerate(np.linspace(0.15, 1, 14))
    ]
    graphs += [] if directed else [nx.path_graph(ORDER), nx.cycle_graph(ORDER), nx.star_graph(ORDER - 1)]
    return [nx.to_numpy_array(graph, dtype=int) for graph in graphs]


def mixed(directed=False):
    """The sample, and a few graphs of other orders among it."""
    others = [nx.gnp_random_graph(n, 0.55, n, directed) for n in (5, 1, 9, 2, 3, 4)]
    return [nx.to_numpy_array(graph, dtype=int) for graph in others] + sample(directed)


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


def values_of(expressions, measures):
    value = HostEvaluator(measures)
    with np.errstate(all="ignore"):
        return [value(expand(expression)) + 0 * measures.vertices[0] for expression in expressions]


def stepwise(expressions, matrices, directed=False):
    models = jax.tree.map(lambda array: np.array([array]), batch(matrices))
    devices = Devices(backend.host().devices[:1], False, hasty=True)
    return values_of(expressions, HostMeasures(models, directed, devices))


def compare(expressions, directed=False):
    """Both of the host's ways against the check. Gives the check's values."""
    matrices, alike = mixed(directed), sample(directed)
    graphs, all_expected = HostGraphs(*pack(matrices), directed=directed), []
    ours = zip(values_of(expressions, graphs), stepwise(expressions, alike, directed))
    for expression, (precise, rough) in zip(expressions, ours):
        exact = [exactly(expression, matrix, directed) for matrix in matrices]
        told, expected = np.array([value is not None for value in exact]), np.array(exact, float)
        np.testing.assert_allclose(precise[told], expected[told], 1e-7, 1e-7, err_msg=show(expression))
        told, last = told[-len(alike) :], expected[-len(alike) :]
        np.testing.assert_allclose(rough[told], last[told], 1e-4, 1e-4, err_msg=show(expression))
        all_expected.append(expected)
    return all_expected


def on_device(expressions, matrices):
    def run(graphs):
        value = Evaluator(GraphMeasures(graphs, directed=False))
        return [value(expand(expression)) + np.zeros(len(matrices), "f4") for expression in expressions]

    return jax.jit(run)(batch(matrices))


@pytest.mark.parametrize(
    ("name", "directed"),
    [(name, directed) for name, known in INVARIANTS.items() for directed in {False, known.digraphs}],
)
def test_all_forms_of_an_invariant_agree(name, directed):
    invariant = INVARIANTS[name]
    assert bool(invariant.formula) != (name in EXACT) and not (invariant.formula and name in BATCHED)
    texts = [name + ARGUMENTS[invariant.argument]]
    if invariant.scope == "vertex":
        texts = [f"vertex_sum({texts[0]}*(d + 1))", "edge_max({} - 2*{})".format(*invariant.ends)]
    for expected in compare(list(map(parse_formula, texts)), directed):
        assert np.isfinite(expected).any()
        assert invariant.formula or not invariant.whole or not np.nansum(expected[np.isfinite(expected)] % 1)
        assert invariant.scope != "predicate" or set(expected) == {0, 1}


FUSED = 13  # the first operators, which have a batched form
OPERATORS = [
    "edges % 3 + (-edges) % n + n % -4 + (edges/3) % (1/3) + spectral_radius % 1",
    "n % (max_degree - 2)",
    "exp(-edges/n) + tan(n) + |edges - 2*n|",
    "(edges/3*3 == edges) + 2*(spectral_radius <= average_degree) + 4*(randic != n/2)",
    "1 < min_degree <= 3 or not is_tree and girth > 3",
    "n > 0 or diameter > 0",
    "edge_sum((di < dj) + (mi == mj))",
    "edge_sum(laplacian_eigenvalue(abs(di - dj) + 1))",
    "count(where(m > d)) + 10*count(neighbours(where(d == 1)))",
    "count(outer_neighbours(neighbours(where(eccentricity == radius))))",
    "mean_over(where(d > 2), m - mean_over(where(d > 0), d))",
    "mean_over(where(d > 0), 1/d)",
    "vertex_max(sqrt(d - 2) + count(where(sqrt(d) > 1)))",
    "set_eccentricity(where(m > 3)) + set_min_distance(where(d < 3))",
    "induced(where(d > 3), n + 10*edges + 100*components + independence_number + energy + distinct_degrees)",
    "induced(where(d < 3), diameter)",
    "induced(where(d > 4), spectral_radius)",
    "induced(where(m > 2), induced(where(d > 0), complement(matching_number)))",
    "complement(diameter + copies(K3)) + square(count(where(d == max_degree)))",
    "vertex_sum(d*complement(vertex_max(d)))",
    "square(complement(square(edges)))",
    "induced_copies(P3) + 100*induced_copies(K1_3) + 10000*copies(K2_3)",
    "laplacian_sum(max_degree - 2) + signless_sum(n) + adjacency_square_sum(5)",
    "for_all(k, 1, n, laplacian_sum(k) < edges + k*(k + 1)/2)",
    "for_all(k, min_degree, max_degree - 1/2, count(where(d == k)) > 0)",
    "for_all(k, 1, 2, for_all(j, k, 3, complement(adjacency_eigenvalue(j)) > -k/2))",
    "for_all(k, 2, diameter, induced(where(eccentricity >= k), edges) >= k)",
]


@pytest.mark.parametrize("text", OPERATORS)
def test_all_forms_of_an_operator_agree(text):
    (expected,) = compare([parse_formula(text)])
    assert len(set(expected.astype(str))) > 1


def test_a_part_of_a_batch_keeps_its_values_and_work_and_repeats_nothing():
    matrices = [*mixed(), nx.to_numpy_array(nx.lollipop_graph(30, 100), dtype=int)]
    expressions = list(map(parse_formula, ["energy", "wiener", "complement(vertex_sum(triangles))"]))
    graphs, chosen = HostGraphs(*pack(matrices)), [5, 0, 0, 12]
    values = values_of(expressions, graphs)
    assert values[1][-1] == nx.wiener_index(nx.lollipop_graph(30, 100))
    assert np.array_equal(unpack(graphs.rows[-1], 130), matrices[-1])
    part = graphs.take(chosen)
    assert len(part.vertices) == ORDER
    np.testing.assert_allclose(values_of(expressions, part), np.array(values)[:, chosen])
    assert list(part.work) == list(graphs.work[chosen])
    values_of([parse_formula("complement(girth)")], part)
    assert (part.work > graphs.work[chosen]).all()


def test_a_budget_that_runs_out_leaves_nothing_or_a_bound():
    graph = nx.gnp_random_graph(60, 0.2, 0)
    packed, invariant = pack([nx.to_numpy_array(graph), np.zeros((2, 2))]), INVARIANTS["independence_number"]
    strict, lenient = (HostGraphs(*packed, 5e3, lenient).measure(invariant) for lenient in (False, True))
    assert np.isnan(strict[0]) and strict[1] == 2
    assert 1 <= lenient[0] <= nx.max_weight_clique(nx.complement(graph), None)[1]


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
    expressions += map(parse_formula, OPERATORS[:FUSED])
    while len(expressions) < 80:
        try:
            expressions.append(parse_formula(random_formula(rng, 3, names)))
        except InputError:  # such as a division by a constant 0
            continue
    outcomes = set()
    for expression, *ours in zip(
        expressions, stepwise(expressions, matrices), on_device(expressions, matrices)
    ):
        for b, matrix in enumerate(matrices):
            if (expected := exactly(expression, matrix)) is not None:
                outcomes.add(math.isnan(expected))
                assert [float(values[b]) for values in ours] == [
                    pytest.approx(expected, 1e-3, 1e-3, True)
                ] * 2, expression
    assert outcomes == {False, True}


def random_set(rng, depth):
    if depth and rng.random() < 0.4:
        return f"{rng.choice(['neighbours', 'outer_neighbours'])}({random_set(rng, depth - 1)})"
    variable = rng.choice(["d", "d", "m", "triangles", "eccentricity", "odd_distance"])
    return f"where({variable} {rng.choice(vocabulary.COMPARISONS)} {random_number(rng, depth)})"


def random_number(rng, depth):
    if not depth:
        return rng.choice(
            [*"12345", "n/2", "max_degree", "average_degree", "girth", "clique_number", "components"]
        )
    members, number = random_set(rng, depth - 1), random_number(rng, depth - 1)
    forms = [f"count({members})", f"mean_over({members}, d + {number})", f"induced({members}, {number})"]
    forms += [
        f"set_max_distance({members})",
        f"complement({number})",
        f"square({number})",
        f"edges % 3 + {number}",
    ]
    return rng.choice(forms)


def random_condition(rng, depth):
    if not depth:
        predicate = rng.choice(["is_bipartite", "is_tree", "is_regular", "is_eulerian", "is_claw_free"])
        left = rng.choice([predicate, f"2*{predicate}", *(random_number(rng, own) for own in (0, 0, 1))])
        right = rng.choice(["0", "1", random_number(rng, 0)])
        return f"{left} {rng.choice(vocabulary.COMPARISONS)} {right}"
    forms = ["({}) and ({})", "({}) or ({})", "not ({})", "complement({})", "({}) > 0", "({}) == ({})"]
    forms += [f"for_all(k{depth}, 2, max_degree, k{depth} < 3 or ({{}}))"]
    return rng.choice(forms).format(*(random_condition(rng, rng.randrange(depth)) for _ in range(2)))


def test_random_formulas_with_sets_and_derived_graphs_agree():
    rng = random.Random(1)
    texts = [random_number(rng, 2).replace("girth", "radius") for _ in range(30)]
    assert np.isfinite(compare(list(map(parse_formula, texts)))).mean() > 0.3


def test_margins_and_violations_are_positive_just_where_a_condition_fails():
    rng, matrices = random.Random(2), mixed()
    value, anything, outcomes = HostEvaluator(HostGraphs(*pack(matrices))), GraphClass(connected=False), set()
    for text in [random_condition(rng, depth) for depth in [0, 1, 2] * 60]:
        stated = parse_comparison(text)
        score = FormulaScore(GraphProblem(text, stated, constraints=(stated,), graphs=anything))
        with np.errstate(all="ignore"):
            holds = value(expand(Call(stated.operator, (stated.left, stated.right)))) + np.zeros(
                len(matrices)
            )
            margin, violation = score.conclusion(value), score.violation(value)
        refuted = margin >= 0 if stated.operator in FAILS_AT_EQUALITY else margin > 0
        assert list(violation == 0) == list(holds == 1) and np.isfinite(violation).all(), text
        told = ~np.isnan(margin) if "girth" in text else slice(None)
        assert list(refuted[told]) == list(holds[told] == 0), text
        outcomes |= set(holds.astype(str))
    assert outcomes == {"0.0", "1.0", "nan"}


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("edges <= 2*n", (-5, 15, 20)),
        ("edges <= 2*n and max_degree <= 3", (0, 3, 3)),
        ("edges <= n or max_degree <= 1", (2, 3, 1)),
        ("not (edges < n or max_degree > 7)", (-4, 3, 7)),
        ("for_all(k, 1, 3, adjacency_eigenvalue(k) >= k)", (2, 1, 3)),
        ("complement(is_regular and edges >= 20)", (0, 6, 6)),
    ],
)
def test_the_margin_and_the_sides_are_those_of_the_deciding_part(claim, expected):
    score = FormulaScore(GraphProblem(claim, parse_comparison(claim)))
    value = HostEvaluator(HostGraphs(*pack([nx.to_numpy_array(nx.petersen_graph())])))
    assert tuple(np.ravel([score.conclusion(value), *score.sides(value)])) == expected


def test_the_docs_and_the_help_list_the_registry(command):
    assert markdown_table() in (Path(__file__).parent.parent / "docs/claims.md").read_text(encoding="utf-8")
    assert all(
        name in command_help
        for command_help in [command("conjecture", "--help").stdout]
        for name in INVARIANTS
    )
