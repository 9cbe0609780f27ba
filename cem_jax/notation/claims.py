"""A user's claim or objective, with its constraints, as a GraphProblem."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from cem_jax.errors import InputError
from cem_jax.functions import Function
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import specialise
from cem_jax.notation.invariants import INVARIANTS
from cem_jax.notation.names import check_own_names
from cem_jax.notation.parser import as_comparison, parse_comparison, parse_expression
from cem_jax.notation.printing import show
from cem_jax.notation.records import Call, Comparison, Expression, GraphClass, GraphProblem

_UNDIRECTED = ("neighbours", "outer_neighbours", *vocabulary.DERIVED)


def parse_problem(
    role: str,
    subject: str | Function,
    subject_to: Iterable[str] = (),
    target: str | None = None,
    connected: bool | None = None,
    kind: str = "graphs",
    invariants: Mapping[str, Function] = {},
    sides: tuple[int, int] | None = None,
) -> GraphProblem:
    """`role` is claim, maximize or minimize. By default only a claim is about connected graphs.

    `invariants` are the user's own, by the names that the formulas may use.

    >>> parse_problem("maximize", "edges", ["copies(K3) == 0", "n <= 9"]).name
    'maximize edges subject to copies(K3) == 0; n <= 9'
    """
    if role == "claim" and target is not None:
        raise InputError("A target goes with maximize or minimize, not with a claim.")
    graphs = GraphClass(kind, role == "claim" if connected is None else connected, sides)
    number = None if target is None else parse_target(target)
    check_own_names(invariants)
    stated = [parse_comparison(text, invariants) for text in subject_to]
    constraints = tuple(part for constraint in stated for part in _split(constraint))
    formula: Comparison | Expression | Function
    if isinstance(subject, Function):
        formula, name = subject, f"{role} {subject.name}"
    elif role == "claim":
        formula, name = parse_comparison(subject, invariants), subject
    else:
        formula, name = parse_expression(subject, invariants), f"{role} {subject}"
    if stated:
        name += " subject to " + "; ".join(constraint.text for constraint in stated)
    for part in (formula, *constraints) if graphs.directed else ():
        if not isinstance(part, Function):
            _check_for_digraphs(Call("-", (part.left, part.right)) if isinstance(part, Comparison) else part)
    return GraphProblem(name, formula, role, number, constraints, graphs)


def _split(constraint: Comparison) -> list[Comparison]:
    """A chain or an `and` as one constraint for each part, so that each can guide the search."""
    parts = vocabulary.joined_by("and", constraint.left)
    if len(parts) == 1 or (constraint.operator, constraint.right) != ("==", 1):
        return [constraint]
    return [as_comparison(part, show(part)) for part in parts]


def _check_for_digraphs(expression: Expression) -> None:
    for part in vocabulary.parts(expression):
        invariant = vocabulary.invariant_of(specialise(part) if isinstance(part, Call) else part)
        if (invariant and not invariant.digraphs) or (isinstance(part, Call) and part.name in _UNDIRECTED):
            names = ", ".join(name for name, known in INVARIANTS.items() if known.digraphs)
            raise InputError(f"{show(part)} is not defined for digraphs. They have {names}.")


def parse_target(text: str) -> Fraction:
    try:
        value = parse_expression(text)
    except InputError:
        value = None
    if not isinstance(value, Fraction):
        raise InputError(f"The target must be a number such as 46, 2.5 or 7/3, not {text[:40]!r}.")
    return value
