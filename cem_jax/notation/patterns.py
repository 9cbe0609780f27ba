"""Names of small graphs, such as `K5`, `K_{2,5}` and `R(B4,B5)`."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import combinations, pairwise, product

import numpy as np

from cem_jax import limits
from cem_jax.errors import InputError
from cem_jax.notation.graph6 import from_graph6, to_graph6
from cem_jax.notation.records import Pattern

_Edges = Iterable[tuple[int, int]]


def _cycle(first: int, last: int) -> _Edges:
    return [*pairwise(range(first, last + 1)), (first, last)]


# letter: (least index, vertices beyond the index, the edges on k vertices)
_FAMILIES: dict[str, tuple[int, int, Callable[[int], _Edges]]] = {
    "K": (2, 0, lambda k: combinations(range(k), 2)),
    "J": (3, 0, lambda k: list(combinations(range(k), 2))[:-1]),
    "B": (1, 2, lambda k: [(0, 1), *product((0, 1), range(2, k))]),
    "W": (4, 0, lambda k: [*product((0,), range(1, k)), *_cycle(1, k - 1)]),
    "C": (3, 0, lambda k: _cycle(0, k - 1)),
    "P": (2, 0, lambda k: pairwise(range(k))),
}
_EXAMPLES = "Names look like K5, K2_5, B4, W5, C6, P4, J5, K5-e or g6:<graph6>."
_INDEX = r"[0-9]{1,6}"
_NAME = re.compile(
    rf"(?P<letter>[A-Z])_?"
    rf"(?:(?P<bare>{_INDEX}(?:_{_INDEX})?)|\{{(?P<braced>{_INDEX}(?:,{_INDEX})?)\}}"
    rf"|\((?P<bracketed>{_INDEX}(?:,{_INDEX})?)\))"
    r"(?P<less>(?:-|\\SETMINUS|\\)E)?"
)
# One name in a list. graph6 has no comma, space or round bracket, but may have unmatched braces.
_ITEM = re.compile(
    r"g6:[^\s,;]*|(?:\{[^{}]*\}|\([^()]*\)|[^\s,;])+(?:\s*(?:-|\\setminus)\s*e\b|(?<=[-s])\s+e\b)?",
    re.IGNORECASE,
)


def parse_pattern(text: str) -> Pattern:
    """The graph with this name. `Pattern.name` is its short spelling, which parses to the same record."""
    text = _plain(text)
    if text[:3].lower() == "g6:":
        return _from_graph6(text[3:])
    match = _NAME.fullmatch("".join(text.upper().split()))
    if not match or match["letter"] not in _FAMILIES or re.search(r"[0-9]\s+[0-9]", text):
        raise InputError(f"Unknown graph {text[:40]!r}. {_EXAMPLES}")
    letter = match["letter"]
    indices = sorted(map(int, re.split("[_,]", match["bare"] or match["braced"] or match["bracketed"])))
    if len(indices) + bool(match["less"]) > (2 if letter == "K" else 1):
        raise InputError(f"Unknown graph {text[:40]!r}. {_EXAMPLES}")
    if len(indices) == 2:
        return _complete_bipartite(*indices)
    return _of_family("J" if match["less"] else letter, indices[0])


def parse_patterns(text: str) -> tuple[Pattern, ...]:
    """One graph for each colour: `B4,B5`, `B4 B5`, `R(K_{2,5},K_{3,5})`, or `R(4,5)` for two cliques."""
    text = _plain(text)
    if wrapped := re.fullmatch(r"R\s*\((.*)\)", text, re.IGNORECASE | re.DOTALL):
        text = wrapped[1]
    if len(text) > limits.CLAIM_LENGTH:
        raise InputError(f"The list of graphs is longer than {limits.CLAIM_LENGTH} characters.")
    names = _ITEM.findall(text)
    if not names:
        raise InputError(f"No graph is named. {_EXAMPLES}")
    if len(names) > limits.COLOURS:
        raise InputError(f"{len(names)} graphs are named; the limit is {limits.COLOURS} colours.")
    numbers = [name for name in names if name.isdecimal()]
    if len(numbers) == len(names):
        names = [f"K{number}" for number in numbers]
    elif numbers:
        raise InputError(
            f"{numbers[0][:40]!r} in {text[:40]!r} is not a graph. "
            "Write a complete bipartite graph as K2_5 or K_{2,5}, and a clique as K5."
        )
    return tuple(map(parse_pattern, names))


def _plain(text: str) -> str:
    """Undoes what pasting from a paper brings: dollar signs, subscript digits, typographic minus signs."""
    return re.sub("[−–]", "-", unicodedata.normalize("NFKC", text)).replace("$", "").strip()


def _of_family(letter: str, index: int) -> Pattern:
    least, extra, edges = _FAMILIES[letter]
    if index < least:
        raise InputError(f"{letter}{index} is too small: the family starts at {letter}{least}.")
    return _build(f"{letter}{index}", index + extra, edges)


def _complete_bipartite(small: int, large: int) -> Pattern:
    return _build(f"K{small}_{large}", small + large, lambda k: product(range(small), range(small, k)))


def _from_graph6(text: str) -> Pattern:
    try:
        matrix = from_graph6(text)
    except InputError as error:
        raise InputError(f"g6:{text[:40]}: {error}.") from None
    edges = ((int(u), int(v)) for u, v in zip(*np.nonzero(np.triu(matrix))))
    return _build(f"g6:{to_graph6(matrix)}", len(matrix), lambda _: edges)


def _build(name: str, order: int, edges: Callable[[int], _Edges]) -> Pattern:
    """The edges come from a function so that the order is refused before they are listed."""
    if order > limits.PATTERN_ORDER:
        raise InputError(f"{name[:40]} has {order} vertices; the limit is {limits.PATTERN_ORDER}.")
    pattern = Pattern(name, order, tuple(sorted(edges(order))))
    if not pattern.edges:
        raise InputError(f"{name[:40]} has no edge, so no colouring can avoid it.")
    return pattern
