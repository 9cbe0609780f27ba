"""Graph names, graph6 and the table of Ramsey bounds."""

from contextlib import suppress

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cem_jax.errors import InputError
from cem_jax.notation.graph6 import from_graph6, from_sparse6, to_graph6
from cem_jax.notation.patterns import parse_pattern, parse_patterns
from cem_jax.notation.ramsey_records import compare, known_bounds, records

seeded = settings(derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("spellings", "name", "graph"),
    [
        (["k5", "K_5", "K_{5}", "$K_5$", "K₅"], "K5", nx.complete_graph(5)),
        (["K_{2,5}", "k5_2", "K(2, 5)", "K_{2, 5}"], "K2_5", nx.complete_bipartite_graph(2, 5)),
        (["b4", "B_4"], "B4", nx.complete_multipartite_graph(1, 1, 4)),
        (["w5", "W_{5}"], "W5", nx.wheel_graph(5)),
        (["C_6"], "C6", nx.cycle_graph(6)),
        (["p4"], "P4", nx.path_graph(4)),
        (["K5-e", "K_5 − e", r"K_{5} \setminus e"], "J5", nx.complete_multipartite_graph(1, 1, 1, 2)),
        (["G6:D{c"], "g6:D{c", nx.from_graph6_bytes(b"D{c")),
        (["g6:C_"], "g6:C_", nx.disjoint_union(nx.path_graph(2), nx.empty_graph(2))),
    ],
)
def test_spellings(spellings, name, graph):
    pattern = parse_pattern(name)
    built = nx.empty_graph(pattern.order)
    built.add_edges_from(pattern.edges)
    assert pattern.name == name and nx.is_isomorphic(built, graph)
    for spelling in spellings:
        assert parse_pattern(spelling) == pattern
        assert parse_patterns(f"R({spelling}, {spelling})") == (pattern, pattern)
        assert parse_patterns(f"{spelling} {spelling}") == (pattern, pattern)


def test_bare_numbers_are_cliques():
    assert parse_patterns("R(4,5)") == parse_patterns("K4,K5")


@pytest.mark.parametrize(
    "text",
    ["", "K1", "W3", "C2", "K0_3", "B4-e", "K3,3", "K_{2 5}", "Q3", "K999999", "g6:B?", "g6:B!", "K3," * 11],
)
def test_bad_names(text):
    with pytest.raises(InputError):
        parse_patterns(text)


@seeded
@given(st.lists(st.sampled_from([*"KBWCPJRkej0123459_{}(),-$ ", "g6:", "K_{2,", "K3"]) | st.characters()))
def test_any_text_parses_to_canonical_names_or_is_refused(pieces):
    patterns = ()
    with suppress(InputError):
        patterns = parse_patterns("".join(pieces))
    for pattern in patterns:
        assert parse_pattern(pattern.name) == pattern
        assert pattern.edges and all(0 <= u < v < pattern.order for u, v in pattern.edges)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 8, 13, 16, 17, 32, 62, 63, 130])
def test_graph6_and_sparse6_agree_with_networkx(n):
    for seed in range(8):
        graph = nx.gnp_random_graph(n, 0.5**seed, seed=seed)
        matrix = nx.to_numpy_array(graph, dtype=int)
        assert to_graph6(matrix) == nx.to_graph6_bytes(graph, header=False).decode().strip()
        assert np.array_equal(from_graph6(nx.to_graph6_bytes(graph).decode()), matrix)
        assert np.array_equal(from_sparse6(nx.to_sparse6_bytes(graph).decode()), matrix)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("B!", "illegal"), ("Dh", "cut off"), ("Dhcc", "too long"), ("B~", "beyond"), ("~~~~~~~~", "limit")],
)
def test_graph6_is_strict(text, cause):
    with pytest.raises(InputError, match=cause):
        from_graph6(text)


def test_every_record_is_found_in_any_order():
    for record in records():
        assert known_bounds(parse_patterns(" ".join(record.graphs[::-1]))) == record
        assert record.lower <= (record.upper or record.lower)


@pytest.mark.parametrize(
    ("text", "lower"), [("K7,K2_2", 22), ("W4,W4", 18), ("J4,J4", 10), ("C3,g6:Bw", 6), ("g6:C],K8", 26)]
)
def test_records_know_synonyms(text, lower):
    assert known_bounds(parse_patterns(text)).lower == lower


def test_comparison():
    patterns = parse_patterns("K5,K5")
    assert "2 below the best bound known to us" in compare(patterns, 40)
    assert "matches" in compare(patterns, 42)
    assert "3 above the best bound known to us" in compare(patterns, 45)
    assert "contradicts" in compare(patterns, 46)
    assert compare(parse_patterns("P4,P4"), 4) is None
