"""A problem, and what the check said of a graph, as mathematics: for titles and for a paper."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from cem_jax.errors import InputError
from cem_jax.functions import Function
from cem_jax.notation.mathematics import RELATIONS, TooLong, Writer
from cem_jax.notation.parser import parse_formula
from cem_jax.notation.patterns import parse_patterns
from cem_jax.notation.printing import show
from cem_jax.notation.records import Call, ColouringProblem, Comparison, Expression, GraphProblem, Problem
from cem_jax.notation.symbols import words
from cem_jax.notation.vocabulary import is_condition

_NOUNS = {"graphs": "graph", "trees": "tree", "bipartite": "bipartite graph", "digraphs": "digraph"}
_LINKS = {" = ": "=", " and ": words("  and  "), **{f" {typed} ": tex for typed, tex in RELATIONS.items()}}
_LINK_OR_BRACKET = re.compile("(" + "|".join(_LINKS) + r"|[()])")
# What the check adds to a statement, and a paper says in other places.
_REMARKS = re.compile(
    r", in a (tree|bipartite graph|digraph)| \((not connected|terms with a negative [a-z ]*)\)"
)


class Formula(NamedTuple):
    tex: str  # empty if it is too long to typeset
    text: str


class Typeset(NamedTuple):
    """Plain strings, so that it can be sent to the process that draws."""

    name: str  # the problem's, if that is more than its formula: an id, say
    role: str  # claim, maximize, minimize or colouring
    formulas: tuple[Formula, ...]  # the claim or the objective, or the forbidden graph of each colour
    hypotheses: tuple[Formula, ...] = ()
    noun: str = ""  # for a member of the class, such as "connected bipartite graph"
    sides: tuple[int, int] | None = None
    target: str = ""  # in TeX
    function: str = ""  # the name of the user's, which is f in the formula
    meanings: tuple[tuple[str, str], ...] = ()  # each symbol in TeX, and what it means in plain text
    unnamed: tuple[str, ...] = ()  # the graphs that were given in graph6


def typeset(problem: Problem) -> Typeset:
    """The problem's formulas in TeX, with the meanings of their symbols.

    >>> from cem_jax.notation.claims import parse_problem
    >>> print(typeset(parse_problem("claim", "spectral_radius^2 <= 2edges")).formulas[0].tex)
    \\lambda_{1}(G)^{2} \\leq 2\\,e(G)
    """
    if isinstance(problem, ColouringProblem):
        writer = Writer()
        stated = Typeset("", "colouring", tuple(Formula(writer.pattern(p), p.name) for p in problem.patterns))
    else:
        stated = _of_graphs(problem, writer := Writer(directed=problem.graphs.directed))
    return stated._replace(meanings=tuple(writer.meanings.items()), unnamed=tuple(writer.unnamed))


def of_colouring(name: str) -> Typeset | None:
    """A colouring's problem is all in its name, so a stored result has it too."""
    try:
        return typeset(ColouringProblem(parse_patterns(name.removeprefix("ramsey:"))))
    except InputError:
        return None


def _of_graphs(problem: GraphProblem, writer: Writer) -> Typeset:
    subject, graphs, function = problem.subject, problem.graphs, ""
    if isinstance(subject, Function):
        function, tex = subject.name, r"f(G) \leq 0" if problem.role == "claim" else "f(G)"
        formula = Formula(tex, function)
        two_sides = "; if it returns two values, the first less the second" * (problem.role == "claim")
        writer.meanings["f(G)"] = f"The function `{function}`, given in Python{two_sides}"
    else:
        formula = _formula(subject, writer)
    noun = _NOUNS[graphs.kind]
    if graphs.connected and graphs.kind != "trees":
        noun = f"{'strongly ' * graphs.directed}connected {noun}"
    return Typeset(
        name=problem.name if isinstance(subject, Comparison) and subject.text not in problem.name else "",
        role=problem.role,
        formulas=(formula,),
        hypotheses=tuple(_formula(constraint, writer) for constraint in problem.constraints),
        noun=noun,
        sides=graphs.sides,
        target="" if problem.target is None else _formula(problem.target, writer).tex,
        function=function,
    )


def _formula(formula: Comparison | Expression, writer: Writer) -> Formula:
    try:
        if isinstance(formula, Comparison):
            return Formula(writer.write(Call(formula.operator, (formula.left, formula.right))), formula.text)
        return Formula(writer.number(formula), show(formula))
    except TooLong:
        return Formula("", formula.text if isinstance(formula, Comparison) else show(formula))


class Reader:
    """Typesets what a check wrote, by parsing it again. `own` names the user's invariants."""

    def __init__(self, stated: Typeset | None, own: Iterable[str], directed: bool):
        self._writer = Writer(stated.unnamed if stated else (), directed)
        self._own = dict.fromkeys(own, Function(len))  # they are never called
        self.meanings = self._writer.meanings
        self.meanings |= stated.meanings if stated else ()

    def formula(self, text: str, as_number: bool = False) -> Formula:
        """The name of one of a verdict's figures."""
        write = self._writer.number if as_number else self._writer.write
        try:
            return Formula(write(parse_formula(text, self._own)), text)
        except (InputError, TooLong):
            return Formula("", text)

    def is_condition(self, text: str) -> bool:
        try:
            return is_condition(parse_formula(text, self._own))
        except InputError:
            return False

    def statement(self, statement: str) -> Formula:
        """A chain such as `energy = 7.1234 > 7 = n`, whose decimals are rounded.

        >>> print(Reader(None, (), False).statement("energy = 7.1234 > 7 = n, in a tree").tex)
        \\mathcal{E}(G) \\approx 7.1234 > 7 = n
        """
        pieces = _split(statement := _REMARKS.sub("", statement))
        written = [_LINKS[piece] if place % 2 else self._term(piece) for place, piece in enumerate(pieces)]
        for place in range(1, len(pieces), 2):
            sides = pieces[place - 1], pieces[place + 1]
            if pieces[place] == " = " and any(re.fullmatch(r"-?\d+\.\d{4,}", side) for side in sides):
                written[place] = r"\approx"
        return Formula(" ".join(written) if all(written) else "", statement)

    def _term(self, text: str) -> str:
        if re.fullmatch(r"-?[0-9.]{1,70}", text):
            return text
        if case := re.fullmatch(r"(.*) is (true|false)", text):
            return self.formula(f"{'not ' * (case[2] == 'false')}({case[1]})").tex
        return self.formula(text, as_number=True).tex


def _split(statement: str) -> list[str]:
    """Terms and the links between them, in turn. A link in brackets is part of its term."""
    pieces, depth = [""], 0
    for token in _LINK_OR_BRACKET.split(statement):
        depth += (token == "(") - (token == ")")
        if token in _LINKS and not depth:
            pieces += [token, ""]
        else:
            pieces[-1] += token
    return pieces
