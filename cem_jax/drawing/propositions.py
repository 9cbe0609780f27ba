"""What a result proves, in LaTeX. It says no more than the check did."""

import re
from typing import TYPE_CHECKING

from cem_jax.drawing import titles
from cem_jax.notation.latex import display, inline, prose, typed
from cem_jax.notation.typesetting import Formula, Reader, Typeset

if TYPE_CHECKING:
    from cem_jax.results import Result

_NOT_VALUES = ("n", "vertices", "among")
_MOST_VALUES = 40
_LONGEST_VALUE = 60  # characters that stay on one line


def proposition(result: "Result", reader: Reader) -> str:
    """A `proposition` if the check was exact, an `observation` if it was in floating point, else neither."""
    problem, statement = titles.stated(result), result.verdict.statement
    as_typed = typed(result.claim or result.problem)
    if not result.found:
        posed = _posed(problem) if problem else f"The problem was {as_typed}."
        if result.score is None and result.exhausted:
            return f"{posed}\n\nNo graph that was examined qualifies, and nor does the one given below."
        return (
            f"{posed}\n\nThe search found no witness. Its best attempt $G$, on {result.n} vertices, is given "
            f"below; of it the check says: {typed(statement)}."
        )
    if not problem:
        graph = f"the graph $G$ on {result.n} vertices given below"
        body = f"For the problem {as_typed}, {graph} has\n{_shown(reader.statement(statement))}"
    elif problem.role == "colouring":
        bound = rf"${titles.ramsey_number(problem)} \geq {result.n + 1}$"
        body = f"{bound}: the edges of $K_{{{result.n}}}$ can be coloured so that {_avoids(problem)}."
    else:
        body = _about_a_graph(problem, result, reader)
    kind = "proposition" if result.verdict.check == "exact" else "observation"
    name = f"[{{{typed(problem.name)}}}]" if problem and problem.name else ""
    return f"\\begin{{{kind}}}{name}\n{body}\n\\end{{{kind}}}"


def evidence(result: "Result", reader: Reader) -> list[str]:
    """Paragraphs: the values, how they were checked, and how far the result is known to be best."""
    values, remarks = [], []
    for name, figure in result.verdict.figures.items():
        if name in _NOT_VALUES:
            continue
        if re.fullmatch(r"[-0-9./\[\], ]+|-?inf", figure):
            values.append(_equation(reader, name, figure))
        elif name.startswith("colour ") or not figure[:1].isalpha():
            values.append(f"{prose(name.capitalize())}: {prose(figure)}")
        else:
            remarks.append(prose(figure[:1].upper() + figure[1:].rstrip(".")) + ".")
    if full := result.exhausted:
        remarks.append(f"Orders examined in full: {', '.join(map(str, full))}.")
    listed = "".join(f"\\item {value}\n" for value in values[:_MOST_VALUES])
    listed += f"\\item and {len(values) - _MOST_VALUES} more.\n" * (len(values) > _MOST_VALUES)
    return [
        _how(result) + f"\n\\begin{{itemize}}\n{listed}\\end{{itemize}}" * bool(values),
        " ".join(remarks),
    ]


def _how(result: "Result") -> str:
    if result.colours:
        return "Each colour was searched exhaustively for its forbidden graph." * result.found
    if result.verdict.check == "float64":
        words = "This is not a proof: it rests on a function given in Python, evaluated in floating point."
    elif result.found:
        words = "The check used exact arithmetic, and intervals that are proved to hold the true values."
    else:
        words = "" if result.exhausted else "This proves nothing about other graphs."
    if "negative number under a root" in result.verdict.statement:
        words += " Terms with a negative number under a root are left out of a maximum or minimum."
    return words


def _avoids(problem: Typeset) -> str:
    return _joined([f"colour~{colour} has no ${graph.tex}$" for colour, graph in enumerate(problem.formulas)])


def _posed(problem: Typeset) -> str:
    if problem.role == "colouring":
        return f"The problem was to colour the edges of a complete graph so that {_avoids(problem)}."
    if problem.role == "claim":
        return f"The claim was that every {_member(problem)} satisfies\n{_shown(problem.formulas[0])}"
    target = f", with the target ${problem.target}$" * bool(problem.target)
    objective = _inline(problem.formulas[0])
    return f"The problem was to {problem.role} {objective} for a {_member(problem)}{target}."


def _about_a_graph(problem: Typeset, result: "Result", reader: Reader) -> str:
    statement = result.verdict.statement
    shown = _shown(Formula("", statement) if problem.function else reader.statement(statement))
    if problem.role != "claim":
        return f"There is a {_member(problem, result.n)} such that\n{shown}"
    return (
        f"Not every {_member(problem)} satisfies\n{_shown(problem.formulas[0])}\n"
        f"The {problem.noun.split()[-1]} on {result.n} vertices given below is a counterexample:\n{shown}"
    )


def _member(problem: Typeset, n: int = 0) -> str:
    traits = ["sides of {} and {} vertices".format(*problem.sides)] if problem.sides else []
    traits += map(_inline, problem.hypotheses)
    sentences = any(r"\ is\ " in hypothesis.tex for hypothesis in problem.hypotheses)
    link = " for which " if sentences and not problem.sides else " with "
    return f"{problem.noun} $G$" + f" on {n} vertices" * bool(n) + (link + _joined(traits)) * bool(traits)


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _shown(formula: Formula) -> str:
    return (
        display(formula.tex + ".") if formula.tex else f"\\begin{{quote}}{typed(formula.text)}\\end{{quote}}"
    )


def _inline(formula: Formula) -> str:
    return inline(formula.tex) if formula.tex else typed(formula.text)


def _equation(reader: Reader, name: str, figure: str) -> str:
    """`figure` is a whole number, a fraction or an interval."""
    if figure in ("0", "1") and reader.is_condition(name):
        return _inline(reader.formula(name if figure == "1" else f"not {name}"))
    relation = r"\in" if figure.startswith("[") else "="
    value = figure.replace("inf", r"\infty").replace(" ", r"\ ")
    if (formula := reader.formula(name)).tex and len(figure) <= _LONGEST_VALUE:
        return inline(f"{formula.tex} {relation} {value}")
    return f"{_inline(formula)} ${relation}$ {typed(figure)}"
