"""A user's claim or objective, with its constraints, as a Question."""

from collections.abc import Iterable
from fractions import Fraction

from cem_jax.errors import InputError
from cem_jax.notation import vocabulary
from cem_jax.notation.parser import parse_comparison, parse_expression
from cem_jax.notation.printing import show
from cem_jax.notation.records import Call, Comparison, Expression, Pattern, Question

__all__ = ["parse_comparison", "parse_expression", "parse_question", "show"]

_PERRON_ROOT = Call("adjacency_eigenvalue", (Fraction(1),))


def parse_question(
    *,
    claim: str | None = None,
    maximize: str | None = None,
    minimize: str | None = None,
    subject_to: str | Iterable[str] = (),
    target: str | float | Fraction | None = None,
    connected: bool | None = None,
    directed: bool = False,
) -> Question:
    """Exactly one of `claim`, `maximize` and `minimize`. By default only a claim is about connected graphs.

    >>> parse_question(maximize="edges", subject_to="copies(K3) == 0; n <= 9").text
    'maximize edges subject to copies(K3) == 0; n <= 9'
    """
    given = [text for text in (claim, maximize, minimize) if text is not None]
    if len(given) != 1:
        raise InputError("Give exactly one of claim, maximize and minimize.")
    if claim is not None and target is not None:
        raise InputError("A target goes with maximize or minimize, not with a claim.")
    text = given[0].strip()
    goal = parse_expression(text) if claim is None else parse_comparison(text)
    if claim is None:
        text = f"{'maximize' if minimize is None else 'minimize'} {text}"

    groups = [subject_to] if isinstance(subject_to, str) else subject_to
    parts = [part.strip() for group in groups for part in group.split(";")]
    constraints = tuple(parse_comparison(part) for part in parts if part)
    if constraints:
        text += " subject to " + "; ".join(constraint.text for constraint in constraints)
    if directed:
        for formula in (goal, *constraints):
            _check_directed(formula)
    return Question(
        text=text,
        goal=goal,
        sign=1 if minimize is None else -1,
        target=None if target is None else _parse_target(target),
        constraints=constraints,
        connected=claim is not None if connected is None else connected,
        directed=directed,
    )


def _parse_target(target: str | float | Fraction) -> Fraction:
    # Through its text, so that the float 0.1 means one tenth.
    try:
        value = parse_expression(str(target))
    except InputError:
        value = None
    if not isinstance(value, Fraction):
        raise InputError(f"The target must be a number such as 46, 2.5 or 7/3, not {str(target)[:40]!r}.")
    return value


def _check_directed(formula: Comparison | Expression) -> None:
    sides = (formula.left, formula.right) if isinstance(formula, Comparison) else (formula,)
    refused = vocabulary.UNDIRECTED_INVARIANTS + vocabulary.EIGENVALUES
    for side in sides:
        for part in vocabulary.walk(side):
            if isinstance(part, Pattern) or (
                isinstance(part, Call) and part.name in refused and part != _PERRON_ROOT
            ):
                raise InputError(
                    f"{show(part)} is not defined for digraphs. They have n, edges, the degree and "
                    "distance invariants, vertex_ and edge_ aggregates, and adjacency_eigenvalue(1)."
                )
