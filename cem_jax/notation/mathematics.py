"""Writes an expression in conventional notation, in the TeX that LaTeX and matplotlib's mathtext share.

Of the user's text only names reach it, and those have only letters, digits and underscores.
"""

import re
from collections.abc import Iterable
from enum import IntEnum
from fractions import Fraction

from cem_jax.notation import symbols, vocabulary
from cem_jax.notation.invariants import INVARIANTS, Invariant
from cem_jax.notation.printing import show
from cem_jax.notation.records import Call, Expression, Own, Pattern
from cem_jax.notation.symbols import words

RELATIONS = {"<": "<", "<=": r"\leq", "==": "=", "!=": r"\neq", ">=": r"\geq", ">": ">"}
_LONGEST = 700  # characters of TeX; no line holds more
_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_SPECTRA = {invariant.first: invariant for invariant in INVARIANTS.values() if invariant.first}
_DERIVED = {
    "complement": (r"\overline{G}", "The complement"),
    "square": ("G^{2}", "The graph that joins the vertices at distance 1 or 2"),
    "induced": ("G[S]", "The subgraph that S induces"),
}
_OVER_EDGES = {
    "sum": "Takes each edge once, with the mean of its two orientations",
    "max": "Ranges over both orientations of each edge",
    "min": "Ranges over both orientations of each edge",
}


class TooLong(Exception):
    """The formula is better given as it was typed."""


class _Binds(IntEnum):
    """From the loosest to the tightest. An OPEN form, such as a sum, would swallow a following factor."""

    FOR_ALL, OR, AND, RELATION, MOD, SUM, NEGATIVE, OPEN, PRODUCT, POWER, ATOM = range(11)


_Written = tuple[str, _Binds]


class Writer:
    """Collects the `meanings` of the symbols that it writes. `unnamed` numbers the graphs given in graph6."""

    def __init__(self, unnamed: Iterable[str] = (), directed: bool = False):
        self.meanings: dict[str, str] = {}
        self.unnamed, self._directed = list(unnamed), directed

    def write(self, expression: Expression) -> str:
        """The expression in TeX. May raise TooLong.

        >>> from cem_jax.notation.parser import parse_formula
        >>> print(Writer().write(parse_formula("2*max_degree <= vertex_sum(d^2)/n")))
        2\\,\\Delta(G) \\leq \\frac{\\sum_{v \\in V} d_{v}^{2}}{n}
        """
        return self._at(expression, "G", _Binds.FOR_ALL)

    def number(self, expression: Expression, graph: str = "G", least: _Binds = _Binds.MOD) -> str:
        """The expression as a number in TeX, which puts a condition in Iverson's brackets."""
        if not vocabulary.is_condition(expression):
            return self._at(expression, graph, least)
        self.meanings["[P]"] = "1 if P holds, and 0 if not"
        return _fenced("[", self._at(expression, graph, _Binds.FOR_ALL), "]")

    def pattern(self, pattern: Pattern) -> str:
        if pattern.name.startswith("g6:"):
            self.unnamed += [] if pattern.name in self.unnamed else [pattern.name]
            written = f"F_{{{self.unnamed.index(pattern.name) + 1}}}"
            self.meanings[written] = f"The graph whose graph6 is `{pattern.name[3:]}`"
            return written
        letter, index = pattern.name[0], pattern.name[1:].replace("_", ",")
        written = f"K_{{{index}}} - e" if letter == "J" else f"{letter}_{{{index}}}"
        # Authors count these in different ways.
        if letter in (kinds := {"B": "book", "W": "wheel", "P": "path"}):
            self.meanings[written] = f"The {kinds[letter]} on {pattern.order} vertices"
        return written

    def _at(self, expression: Expression, graph: str, least: _Binds) -> str:
        """The TeX, in brackets if it binds less tightly than `least`."""
        text, binds = self._written(expression, graph)
        if len(text) > _LONGEST:
            raise TooLong
        return _fenced("(", text, ")") if binds < least else text

    def _written(self, expression: Expression, graph: str) -> _Written:
        if isinstance(expression, Fraction):
            return _constant(expression)
        if isinstance(expression, Pattern):
            return self._invariant(INVARIANTS["copies"], graph, self.pattern(expression))
        name, args = expression.name, expression.args
        if isinstance(expression, Own):
            self.meanings[written := _typed(name) + "(G)"] = "A function given in Python"
            return written.replace("(G)", f"({graph})"), _Binds.ATOM
        if vocabulary.is_index(expression):
            return name[1:] if name[1:] in tuple("jklprs") else _typed(name[1:]), _Binds.ATOM
        if name in vocabulary.VARIABLES:
            invariant, end = vocabulary.VARIABLES[name]
            vertex = "u" if end == 0 else "v"
            return self._invariant(invariant, vertex if graph == "G" else f"{vertex}, {graph}")
        if name in INVARIANTS:
            return self._named(INVARIANTS[name], args, graph)
        if name in vocabulary.DERIVED:
            return self._written(args[-1], self._derived(expression, graph))
        if name in vocabulary.LOGIC:
            return self._condition(expression, graph)
        if name in (*vocabulary.BINDERS, *vocabulary.SETS, "count"):
            return self._over_vertices(expression, graph)
        return self._arithmetic(expression, graph)

    def _named(self, invariant: Invariant, args: tuple[Expression, ...], graph: str) -> _Written:
        if invariant.name == "n":
            self.meanings["n"] = invariant.definition
            return "n" if graph == "G" else f"n({graph})", _Binds.ATOM
        if invariant.name in _SPECTRA:
            return self._invariant(_SPECTRA[invariant.name], graph, "1")
        match args:
            case (Pattern() as pattern,) if invariant.argument == "GRAPH":
                argument = self.pattern(pattern)
            case (Fraction() as k,) if invariant.first and k < 0:
                argument = self._written(Call("n"), graph)[0] + (f"{int(k) + 1}" if k < -1 else "")
            case _:
                argument = ", ".join(self.number(argument, graph) for argument in args)
        if invariant.first and not all(isinstance(index, Fraction) for index in args):
            self.meanings["k < 0"] = "As the index of an eigenvalue, it counts from the smallest"
        return self._invariant(invariant, graph, argument)

    def _invariant(self, invariant: Invariant, of: str, argument: str = "") -> _Written:
        symbol, meaning = symbols.symbol(invariant), invariant.definition.replace("GRAPH", "F")
        if symbols.is_adjective(invariant):
            return _filled(symbol, of), _Binds.RELATION
        if invariant.scope == "vertex":
            meaning = re.sub(r"\bit\b", "v", meaning) if re.search(r"\bit\b", meaning) else f"{meaning} of v"
            meaning += ", along outgoing arcs" * self._directed
        elif invariant.first:
            meaning += ", by real part" * self._directed + ", from the largest"
        generic = "v" if invariant.scope == "vertex" else "G", invariant.argument.replace("GRAPH", "F")
        self.meanings[_filled(symbol, *generic)] = (
            meaning.replace("edges", "arcs") if self._directed else meaning
        )
        return _filled(symbol, of, argument), _Binds.ATOM

    def _derived(self, call: Call, graph: str) -> str:
        self.meanings |= [_DERIVED[call.name]]
        if call.name == "complement":
            return rf"\overline{{{graph}}}"
        if call.name == "square":
            return f"({graph})^{{2}}" if graph.endswith("^{2}") else f"{graph}^{{2}}"
        return f"{graph}[{self.number(call.args[0], graph)}]"

    def _condition(self, call: Call, graph: str) -> _Written:
        match call:
            case Call("and" | "or" as name, parts):
                clauses = (self._at(part, graph, _Binds.RELATION) for part in parts)
                return words(f"  {name}  ").join(clauses), _Binds[name.upper()]
            case Call("not", (denied,)):
                if (predicate := vocabulary.invariant_of(denied)) and symbols.is_adjective(predicate):
                    return _filled(symbols.sentence(predicate, "is not"), graph), _Binds.RELATION
                return words("not ") + self._at(denied, graph, _Binds.ATOM), _Binds.RELATION
            case Call("for_all", (index, first, last, condition)):
                span = r" \leq ".join(self.number(part, graph) for part in (first, index, last))
                stated = self._at(condition, graph, _Binds.RELATION)
                return stated + words("  for all  ") + span, _Binds.FOR_ALL
            case Call("==", (left, Fraction() as truth)) if truth in (0, 1) and vocabulary.is_condition(left):
                return self._written(left if truth else Call("not", (left,)), graph)
        sides = (self.number(side, graph) for side in call.args)
        return f" {RELATIONS[call.name]} ".join(sides), _Binds.RELATION

    def _over_vertices(self, call: Call, graph: str) -> _Written:
        name, first, of = call.name, call.args[0], "" if graph == "G" else f"({graph})"
        if name == "where":
            return _fenced(r"\{", rf"v : {self._at(first, graph, _Binds.FOR_ALL)}", r"\}"), _Binds.ATOM
        if name == "count":
            return _fenced("|", self.number(first, graph), "|"), _Binds.ATOM
        if name in vocabulary.SETS:
            outer = name == "outer_neighbours"
            head = r"\Gamma^{*}" if outer else r"\Gamma"
            self.meanings[f"{head}(S)"] = f"The vertices {'outside S ' * outer}with a neighbour in S"
            head += f"_{{{graph}}}" if of else ""
            return head + _fenced("(", self.number(first, graph), ")"), _Binds.ATOM
        if name == "mean_over":
            head = rf"\mathrm{{mean}}_{{v \in {self.number(first, graph)}}}\,"
        else:
            over, how = vocabulary.AGGREGATES[name]
            head = rf"\{how}_{{v \in V{of}}}" if over == "vertex" else rf"\{how}_{{uv \in E{of}}}"
            if over == "edge" and not self._directed:
                self.meanings[rf"\{how}_{{uv \in E}}"] = _OVER_EDGES[how]
        return f"{head} {self.number(call.args[-1], graph, _Binds.OPEN)}", _Binds.OPEN

    def _arithmetic(self, call: Call, graph: str) -> _Written:
        def side(place: int, least: _Binds = _Binds.MOD) -> str:
            return self.number(call.args[place], graph, least)

        match call.name:
            case "pi":
                return r"\pi", _Binds.ATOM
            case "+" | "-":
                return f"{side(0, _Binds.SUM)} {call.name} {side(1, _Binds.OPEN)}", _Binds.SUM
            case "neg":
                return "-" + side(0, _Binds.OPEN), _Binds.NEGATIVE
            case "*":
                left, right = side(0, _Binds.PRODUCT), side(1, _Binds.OPEN)
                between = r" \cdot " if re.match(r"[0-9]|\\frac", right) else r"\,"
                return left + between + right, _Binds.OPEN if _ends_open(call) else _Binds.PRODUCT
            case "/":
                return rf"\frac{{{side(0)}}}{{{side(1)}}}", _Binds.POWER
            case "%":
                return side(0, _Binds.POWER) + words(" mod ") + side(1, _Binds.POWER), _Binds.MOD
            case "**":
                return f"{side(0, _Binds.ATOM)}^{{{side(1)}}}", _Binds.POWER
            case "sqrt":
                return rf"\sqrt{{{side(0)}}}", _Binds.POWER
            case name if name in _FENCES:
                return _fenced(_FENCES[name][0], side(0), _FENCES[name][1]), _Binds.ATOM
        inside = ", ".join(self.number(argument, graph) for argument in call.args)
        if call.name in vocabulary.EXTREMES:
            return rf"\{call.name}" + _fenced(r"\{", inside, r"\}"), _Binds.POWER
        head = r"\ln" if call.name == "log" else words(call.name.replace("_", r"\_"))
        return head + _fenced("(", inside, ")"), _Binds.POWER


def _ends_open(factor: Expression) -> bool:
    if isinstance(factor, Call) and factor.name in ("*", *vocabulary.DERIVED):
        return _ends_open(factor.args[-1])
    return isinstance(factor, Call) and factor.name in (*vocabulary.AGGREGATES, "mean_over")


def _constant(number: Fraction) -> _Written:
    numerator, _, denominator = show(abs(number)).partition("/")
    text = rf"\frac{{{numerator}}}{{{denominator}}}" if denominator else numerator
    if number < 0:
        return f"-{text}", _Binds.NEGATIVE
    return text, _Binds.POWER if denominator else _Binds.ATOM


def _typed(name: str) -> str:
    return r"\mathtt{" + name.replace("_", r"\_") + "}"


def _filled(symbol: str, of: str, argument: str = "") -> str:
    return symbol.replace("@", of).replace("#", argument)


def _fenced(opening: str, text: str, closing: str) -> str:
    """The brackets grow only around what is tall."""
    if re.search(r"\\(frac|sum|max_|min_|sqrt|left)", text) or opening == "|":
        return rf"\left{opening} {text} \right{closing}"
    return f"{opening}{' ' * opening[-1].isalpha()}{text}{closing}"
