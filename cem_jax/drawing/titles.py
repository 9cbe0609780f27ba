"""What stands above the pictures of a result."""

from typing import TYPE_CHECKING

from cem_jax.drawing.figures import Title, subscripted
from cem_jax.notation import typesetting
from cem_jax.notation.symbols import words
from cem_jax.notation.typesetting import Reader, Typeset

if TYPE_CHECKING:
    from cem_jax.results import Result

_LONGEST_NAME = 60  # characters


def stated(result: "Result") -> Typeset | None:
    return result.typeset or (typesetting.of_colouring(result.problem) if result.colours else None)


def ramsey_number(problem: Typeset) -> str:
    return f"R({', '.join(formula.tex for formula in problem.formulas)})"


def short_name(result: "Result") -> str:
    name = result.structure.get("name") or result.description
    return subscripted(name) if len(name) <= _LONGEST_NAME else ""


def of_problem(result: "Result", remark: str = "") -> Title:
    plain = "; ".join(filter(None, [result.problem, remark]))
    if not (problem := stated(result)):
        return Title(plain=plain)
    if problem.role == "colouring":
        line = ramsey_number(problem)
    elif (line := problem.formulas[0].tex) and problem.role != "claim":
        line = words(f"{problem.role}  ") + line
    return _title(problem, line, [problem.name, remark], plain)


def of_graph(result: "Result") -> Title:
    """What the check proved of a witness; else the problem."""
    name, problem = short_name(result), stated(result)
    if not result.found:
        return of_problem(result, "nothing found; the best graph" + f" is {name}" * bool(name))
    plain = result.headline + f" ({name})" * bool(name)
    if problem and problem.role == "colouring":
        return _title(problem, rf"{ramsey_number(problem)} \geq {result.n + 1}", [], plain)
    reader = Reader(problem, result.invariants, result.directed)
    line = "" if problem and problem.function else reader.statement(result.verdict.statement).tex
    if not problem:
        return Title((line,) if line else (), ": ".join(filter(None, [result.problem, name])), plain)
    refuted = "a counterexample" + f" to {problem.name}" * bool(problem.name)
    return _title(problem, line, [refuted if problem.role == "claim" else "", name], plain)


def _title(problem: Typeset, line: str, remarks: list[str], plain: str) -> Title:
    hypotheses = [hypothesis.tex for hypothesis in problem.hypotheses]
    if not line or not all(hypotheses):
        return Title(plain=plain)
    lines = (line, words("where  ") + r",\ \ ".join(hypotheses)) if hypotheses else (line,)
    keys = [f"{subscripted(f'F{number}')} is {name}" for number, name in enumerate(problem.unnamed, 1)]
    keys += [f"f is {problem.function}"] if problem.function else []
    return Title(lines, "; ".join(filter(None, [*remarks, *keys])), plain)
