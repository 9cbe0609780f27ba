"""The check of large colourings: its use of symmetry, and its kernel, against networkx and known theorems."""

import subprocess
import sys
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from cem_jax import clock
from cem_jax.checks import clique_kernel, cliques, mending, subgraphs, symmetries, waiting
from cem_jax.checks.colourings import check_colouring
from cem_jax.checks.subgraphs import count_copies, find_hard_copy
from cem_jax.notation.patterns import parse_pattern, parse_patterns
from cem_jax.verifying import verify


@pytest.fixture(autouse=True)
def forget():
    subgraphs._find_once.cache_clear()


def circulant(n, distances):
    return np.isin((np.arange(n)[:, None] - np.arange(n)) % n, [*distances, *(n - d for d in distances)])


def residues(prime, power):
    return circulant(prime, {pow(x, power, prime) for x in range(1, prime)})


def shuffled(matrix, random):
    order = random.permutation(len(matrix))
    return matrix[order][:, order]


def symmetric(random, blocks, length, fixed, density):
    """A random graph that turning all blocks at once preserves."""
    turned = blocks * length
    turn = np.r_[
        np.roll(np.arange(turned).reshape(blocks, length), 1, axis=1).ravel(), turned : turned + fixed
    ]
    graph = np.zeros((len(turn),) * 2, bool)
    for u, v in combinations(range(len(turn)), 2):
        edge = random.random() < density
        for _ in range(length if u % length == 0 or u >= turned else 0):
            graph[u, v] = graph[v, u] = edge
            u, v = turn[u], turn[v]
    return graph


def examples(count, largest):
    """Symmetric graphs; and such graphs less a vertex, with a further vertex, or with two pairs changed."""
    random = np.random.default_rng(0)
    for index in range(count):
        blocks = random.integers(1, 4)
        length = random.integers(largest // 2, largest) // blocks
        graph = symmetric(random, blocks, length, random.integers(2), random.uniform(0.3, 0.7))
        if index % 4 == 1:
            graph = graph[1:, 1:]
        if index % 4 == 2:
            graph = np.pad(graph, (0, 1))
            graph[-1, :-1] = graph[:-1, -1] = random.random(len(graph) - 1) < 0.5
        for u, v in random.permutation(len(graph))[:4].reshape(2, 2) if index % 4 == 3 else ():
            graph[u, v] = graph[v, u] = not graph[u, v]
        yield shuffled(graph, random)


def is_copy(matrix, pattern, copy):
    return len(set(copy)) == pattern.order and all(matrix[copy[u], copy[v]] for u, v in pattern.edges)


def listed(batches):
    return sorted(tuple(clique) for batch in batches for clique in np.sort(batch).tolist())


def assert_largest(graph, letter, order):
    pattern = parse_pattern(f"{letter}{order}")
    assert is_copy(graph, pattern, find_hard_copy(graph, pattern))
    assert find_hard_copy(graph, parse_pattern(f"{letter}{order + 1}")) is None


@pytest.mark.parametrize(("n", "density"), [(26, 0.9), (36, 0.75), (70, 0.5), (200, 0.15)])
def test_the_kernel_lists_each_clique_once(n, density):
    for seed in range(3):
        graph = nx.gnp_random_graph(n, density, seed=seed)
        maximal = list(nx.find_cliques(graph))
        largest = max(map(len, maximal))
        for size in (largest - 1, largest, largest + 1):
            expected = {subset for clique in maximal for subset in combinations(sorted(clique), size)}
            assert listed(clique_kernel.batches(nx.to_numpy_array(graph, dtype=bool), size)) == sorted(
                expected
            )


@pytest.mark.parametrize("edge_cases", [0, 100])
def test_cliques_and_cliques_less_an_edge_against_networkx(edge_cases, monkeypatch):
    monkeypatch.setattr(cliques, "_EDGE_CASES", edge_cases)
    for graph in examples(24, 28):
        maximal = list(nx.find_cliques(nx.from_numpy_array(graph)))
        largest = max(map(len, maximal))
        if largest >= 3:
            assert_largest(graph, "K", largest)
            nearly = any(largest - 1 in np.delete(graph[c].sum(0), c) for c in maximal if len(c) == largest)
            assert_largest(graph, "J", largest + nearly)


def test_other_patterns_against_a_count_that_uses_no_symmetry():
    outcomes = set()
    for graph in examples(16, 12):
        for pattern in parse_patterns("K3 B3 K2_4 K3_3 W5 W6 C5 C7 W8 P4"):
            copy = find_hard_copy(graph, pattern)
            assert is_copy(graph, pattern, copy) if count_copies(graph, pattern) else copy is None
            outcomes.add(copy is None)
    assert outcomes == {True, False}


def test_published_colourings_from_residues():
    random = np.random.default_rng(0)
    cubes = residues(127, 3)
    three = cubes + 2 * circulant(127, {3 * d % 127 for d in np.flatnonzero(cubes[0])})
    for matrix, names in [(residues(101, 2), "K6,K6"), (cubes, "K12,K4"), (three, "K4,K4,K4")]:
        verdict = check_colouring(shuffled(matrix, random).astype(int), parse_patterns(names))
        assert verdict.statement == f"R({names}) >= {len(matrix) + 1}"
    assert_largest(residues(281, 2), "K", 7)


def planted(seed):
    """The Paley graph on 101 vertices has no K6. A further vertex makes a single one."""
    random, paley = np.random.default_rng(seed), residues(101, 2)
    graph = np.pad(paley, (0, 1))
    five = list(find_hard_copy(paley, parse_pattern("K5")))
    graph[101, five] = graph[five, 101] = True
    order = random.permutation(102)
    return graph[order][:, order], {*np.argsort(order)[[*five, 101]].tolist()}


@pytest.mark.parametrize("seed", range(3))
def test_a_single_planted_clique_is_found(seed):
    graph, clique = planted(seed)
    assert set(find_hard_copy(graph, parse_pattern("K6"))) == clique


@pytest.mark.parametrize("name", ["K6", "W6"])
def test_a_false_automorphism_is_not_used(name, monkeypatch):
    graph, pattern = np.pad(~np.eye(6, dtype=bool), (20, 0)), parse_pattern(name)
    graph[:20, :20] = circulant(20, [1])
    false = [np.roll(np.arange(26), 1), np.zeros(26, int)]
    monkeypatch.setattr(symmetries, "_sampled", lambda _: false)
    assert is_copy(graph, pattern, find_hard_copy(graph, pattern))


@pytest.mark.parametrize(("deleted", "added", "changed"), [(1, 0, 0), (0, 1, 0), (0, 0, 5), (2, 1, 3)])
def test_a_nearly_symmetric_graph_is_mended_and_keeps_all_its_cliques(deleted, added, changed):
    random = np.random.default_rng(0)
    whole = circulant(90, random.choice(np.arange(1, 45), 14, replace=False))
    graph = np.pad(shuffled(whole, random)[deleted:, deleted:], (0, added))
    if added:
        graph[-1, :-1] = graph[:-1, -1] = random.random(len(graph) - 1) < 0.4
    for u, v in random.permutation(80)[: 2 * changed].reshape(-1, 2):
        graph[u, v] = graph[v, u] = not graph[u, v]
    model = mending.mended(graph)
    spectrum = np.linalg.eigvalsh(np.pad(whole, (0, added)) * 1.0)
    assert np.allclose(np.linalg.eigvalsh(model * 1.0), spectrum)
    expected = {
        four for c in nx.find_cliques(nx.from_numpy_array(graph)) for four in combinations(sorted(c), 4)
    }
    assert expected and set(listed(cliques._by_likeness(graph, 4, "K4"))) == expected


def test_a_wrong_model_loses_no_clique(monkeypatch):
    for graph in examples(8, 14):
        model = circulant(len(graph) + 1, range(2, len(graph)))
        monkeypatch.setattr(mending, "mended", lambda _, model=model: model)
        expected = {
            tuple(sorted(c)) for c in nx.enumerate_all_cliques(nx.from_numpy_array(graph)) if len(c) == 3
        }
        assert set(listed(cliques._by_likeness(graph, 3, "K3"))) == expected


def test_orbits_against_networkx():
    for graph in [*examples(8, 12), nx.to_numpy_array(nx.petersen_graph()) > 0, circulant(8, [2])]:
        n, host = len(graph), nx.from_numpy_array(graph)
        group = np.array([[image[v] for v in range(n)] for image in nx.vf2pp_all_isomorphisms(host, host)])
        pairs = group[:, :, None] * n + group[:, None, :]
        generators = symmetries.automorphisms(graph)
        assert (symmetries.vertex_orbits(n, generators) == group.min(axis=0)).all()
        assert (symmetries.pair_orbits(n, generators) == np.minimum(pairs, pairs.mT).min(axis=0)).all()


def test_an_even_cycle_in_an_unbalanced_graph_and_an_odd_one_in_a_nearly_bipartite_graph():
    graph = nx.to_numpy_array(nx.bipartite.random_graph(12, 30, 0.7, seed=0), dtype=bool)
    assert find_hard_copy(graph, parse_pattern("C26")) is None
    assert find_hard_copy(graph, parse_pattern("C15")) is None
    graph[40, 41] = graph[41, 40] = True
    assert is_copy(graph, parse_pattern("C15"), find_hard_copy(graph, parse_pattern("C15")))


def test_a_check_that_runs_out_of_time_is_undecided(monkeypatch):
    monkeypatch.setattr(clock, "_GRACE", 0)
    graph = nx.to_numpy_array(nx.gnp_random_graph(250, 0.9, seed=0), dtype=bool)
    (verdict,) = verify(graph, avoid="K10,K50", time_limit=0.1)
    assert not verdict.found and verdict.statement.startswith("undecided")


@pytest.mark.parametrize("shown", [True, False])
def test_a_long_check_shows_progress_if_asked(shown, monkeypatch, capsys):
    monkeypatch.setattr(waiting, "_DELAY", 0)
    with waiting.showing(shown):
        find_hard_copy(residues(101, 2), parse_pattern("K6"))
    assert ("Checking for K6: 0 of 1 cases" in capsys.readouterr().err) == shown


def test_an_easy_check_imports_no_compiler():
    code = (
        "import sys, networkx as nx, cem_jax; "
        "assert cem_jax.verify(nx.circulant_graph(35, [1, 7, 11, 16]), avoid='K9,K3')[0].found; "
        "assert not {'numba', 'jax'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, env={"PYTHONPATH": ":".join(sys.path)})


def test_isomorphism_of_colourings_and_digraphs_against_networkx():
    random = np.random.default_rng(0)
    rook = nx.cartesian_product(nx.complete_graph(4), nx.complete_graph(4))
    steps = [(0, 1), (1, 0), (1, 1)]
    shrikhande = nx.Graph(((x, y), ((x + a) % 4, (y + b) % 4)) for x, y in rook for a, b in steps)
    pairs = [
        [nx.to_numpy_array(graph, dtype=int) for graph in (rook, shrikhande)]
    ]  # refining leaves them alike
    for _ in range(40):
        steps = np.r_[0, random.integers(3, size=7)]
        others = (
            np.r_[0, random.permutation(steps[1:])] if random.integers(2) else steps[np.arange(8) * 3 % 8]
        )
        pairs.append([row[(np.arange(8)[:, None] - np.arange(8)) % 8] for row in (steps, others)])
    for one, other in pairs:
        graphs = (nx.from_numpy_array(matrix, create_using=nx.DiGraph) for matrix in (one, other))
        assert symmetries.isomorphic(one, shuffled(other, random)) == nx.is_isomorphic(
            *graphs, None, dict.__eq__
        )
