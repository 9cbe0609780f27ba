import math
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cem_jax.errors import InputError
from cem_jax.notation import vocabulary
from cem_jax.notation.bounds import bounds, parse_bounds
from cem_jax.notation.parser import parse_comparison, parse_expression
from cem_jax.notation.patterns import parse_pattern
from cem_jax.notation.printing import show
from cem_jax.notation.ranges import parse_numbers
from cem_jax.notation.records import Call
from cem_jax.options import ProblemOptions


@pytest.mark.parametrize("text", ["1+2*3", "2-3-4", "2/3/4", "-2**2", "2**-2", "2**3**2", "1.5e2*-.5", "--3"])
def test_precedence_is_pythons(text):
    assert math.isclose(parse_expression(text), eval(text))


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("radius ≤ √(n−1) × π", "radius <= sqrt(n-1) * pi"),
        ("2·n² ≥ n^3 + n⁻¹", "2*n**2 >= n**3 + n**-1"),
        ("edges = n(n − 1)/2", "edges == n*(n-1)/2"),
        ("2√n + 3n ≠ ⌊n/2⌋ + ⌈n/3⌉", "2*sqrt(n) + 3*n != floor(n/2) + ceil(n/3)"),
        ("n^{2} > vertex_max(2m²/d)", "n**2 > vertex_max(2*m**2/d)"),
    ],
)
def test_pasted_formulas(pasted, plain):
    assert parse_comparison(pasted) == parse_comparison(plain)


@pytest.mark.parametrize("name", ["K5-e", "K_{2,5}", "g6:Dl{", "g6:C^", "c4"])
def test_copies(name):
    assert parse_expression(f"copies( {name} ) - n") == Call("-", (parse_pattern(name), Call("n")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n <= diamter", "position 6.*Did you mean diameter"),
        ("n", "comparison"),
        ("(n < 3", "expected '\\)'"),
        ("d < 3", "vertex_sum"),
        ("edge_max(d) < 3", "vertex_sum"),
        ("vertex_max(edge_max(di + d)) < 3", "vertex_sum"),
        ("min(n) < 3", "two or more"),
        ("sqrt(n, 2) < 3", "one argument"),
        ("energy(1) < 3", "no argument"),
        ("adjacency_eigenvalue(0) < 3", "count from 1"),
        ("adjacency_eigenvalue(1/2) < 3", "count from 1"),
        ("copies(X9) < 3", "position 1"),
        ("1/2n < 3", "ambiguous"),
        ("√2n < 3", "ambiguous"),
        ("2^2n < 3", "ambiguous"),
        ("n >= [n/2]", "floor in older papers"),
        ("n >= 2[n/2]", "floor in older papers"),
        ("n < 1/0", "division by zero"),
        ("n < 9**9**9**9", "too large"),
        ("n < pi**pi**pi**pi**pi", "too large"),
        ("n < 1e999999999", "too large"),
        ("__import__('os') < 1", "unknown name"),
        pytest.param("(" * 1000 + "n" + ")" * 1000 + "<1", "deep", id="brackets"),
        pytest.param("√" * 1000 + "n<1", "deep", id="roots"),
        pytest.param("n+" * 1000 + "n<1", "deep", id="sum"),
        pytest.param("n" * 5000, "limit", id="length"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(InputError, match=message):
        parse_comparison(text)


def problem(**options):
    (only,) = ProblemOptions(**options).problems()
    return only


def test_problems():
    least = problem(minimize="edges", subject_to=["n > 2; n < 9;", "girth ≥ 5"], target=0.1)
    assert least.name == "minimize edges subject to n > 2; n < 9; girth ≥ 5"
    assert (least.sign, least.target, len(least.constraints)) == (-1, Fraction(1, 10), 3)
    assert not least.graphs.connected
    assert problem(claim="n > 2").graphs.connected
    assert problem(claim="adjacency_eigenvalue(1) <= edge_max(di) + wiener", space="digraphs").graphs.directed


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"claim": "n > 1", "maximize": "n"},
        {"claim": "n > 1", "target": 3},
        {"maximize": "n > 1"},
        {"maximize": "n", "target": math.nan},
        {"maximize": "adjacency_eigenvalue(2)", "space": "digraphs"},
        {"maximize": "n", "subject_to": "copies(K3) == 0", "space": "digraphs"},
        {"claim": "vertex_max(d*girth) > 1", "space": "digraphs"},
    ],
)
def test_bad_problems(arguments):
    with pytest.raises(InputError):
        problem(**arguments)


def test_the_table_of_bounds():
    assert Counter(bound.status for bound in bounds().values()) == {"refuted": 44, "proved": 22, "open": 2}
    assert all(bool(bound.smallest_published) == (bound.status == "refuted") for bound in bounds().values())
    assert parse_bounds("all") == list(range(1, 69))
    assert parse_bounds("open") == [44, 46]
    assert parse_bounds("15, 3,33-35,3") == [15, 3, 33, 34, 35]


@pytest.mark.parametrize("text", ["", "1,", "5-3", "-1", "1.5", "0-999999999999", "9" * 5000, "1" * 20])
def test_bad_lists(text):
    with pytest.raises(InputError, match="--seeds"):
        parse_numbers(text, "--seeds", 0, 2**63)


PIECES = [*vocabulary.NAMES, *"()(),+-*/^²⁻√π⌊⌋≤=<. 0129e", "**", "copies(K3)", "1e38"]
FORMULAS = st.recursive(
    st.sampled_from(["n", "pi", "energy", "copies(K5-e)", "0", "1", "9", "0.35", "edge_sum(di/mj)"]),
    lambda part: (
        st.builds("({}{}{})".format, part, st.sampled_from(["+", "-", "*", "/", "**"]), part)
        | st.builds("{}({})".format, st.sampled_from(["-", *vocabulary.FUNCTIONS]), part)
        | st.builds("max({},{})".format, part, part)
    ),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_parses_or_is_refused(text):
    for parse in (parse_expression, parse_comparison, parse_bounds):
        with suppress(InputError):
            parse(text)


@settings(derandomize=True, deadline=None)
@given(FORMULAS)
def test_shown_formulas_parse_back(text):
    try:
        expression = parse_expression(text)
    except InputError:
        return
    assert parse_expression(show(expression)) == expression
