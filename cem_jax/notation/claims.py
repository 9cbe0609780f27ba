"""A user's claim or objective, with its constraints, as a GraphProblem."""

from collections.abc import Iterable
from fractions import Fraction

from cem_jax.errors import InputError
from cem_jax.functions import Function
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import specialise
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.parser import parse_comparison, parse_expression
from cem_jax.notation.printing import show
from cem_jax.notation.records import Call, Comparison, GraphClass, GraphProblem


def parse_problem(
    role: str,
    subject: str | Function,
    subject_to: Iterable[str] = (),
    target: str | None = None,
    connected: bool | None = None,
    kind: str = "graphs",
) -> GraphProblem:
    """`role` is claim, maximize or minimize. By default only a claim is about connected graphs.

    >>> parse_problem("maximize", "edges", ["copies(K3) == 0", "n <= 9"]).name
    'maximize edges subject to copies(K3) == 0; n <= 9'
    """
    if role == "claim" and target is not None:
        raise InputError("A target goes with maximize or minimize, not with a claim.")
    graphs = GraphClass(kind, role == "claim" if connected is None else connected)
    number = None if target is None else parse_target(target)
    constraints = tuple(map(parse_comparison, subject_to))
    if isinstance(subject, Function):
        if constraints:
            raise InputError("A function takes no subject_to: let it return a penalty, or -inf, instead.")
        return GraphProblem(f"{role} {subject.name}", subject, role, number, (), graphs)

    formula = parse_comparison(subject) if role == "claim" else parse_expression(subject)
    name = subject if role == "claim" else f"{role} {subject}"
    if constraints:
        name += " subject to " + "; ".join(constraint.text for constraint in constraints)
    for stated in (formula, *constraints) if graphs.directed else ():
        for side in (stated.left, stated.right) if isinstance(stated, Comparison) else (stated,):
            for part in vocabulary.parts(side):
                invariant = vocabulary.invariant_of(specialise(part) if isinstance(part, Call) else part)
                if invariant and not invariant.digraphs:
                    names = ", ".join(name for name, known in INVARIANTS.items() if known.digraphs)
                    raise InputError(f"{show(part)} is not defined for digraphs. They have {names}.")
    return GraphProblem(name, formula, role, number, constraints, graphs)


def parse_target(text: str) -> Fraction:
    try:
        value = parse_expression(text)
    except InputError:
        value = None
    if not isinstance(value, Fraction):
        raise InputError(f"The target must be a number such as 46, 2.5 or 7/3, not {text[:40]!r}.")
    return value
