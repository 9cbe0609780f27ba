"""From what a user states to the problems that the engine searches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cem_jax import limits
from cem_jax.engine.problem import Problem
from cem_jax.errors import InputError
from cem_jax.notation.bounds import bounds, parse_bounds
from cem_jax.notation.claims import parse_question
from cem_jax.problems.choices import Orders, SymmetryChoice, as_text
from cem_jax.problems.claims import claim_problems
from cem_jax.problems.functions import Function, function_problem
from cem_jax.problems.ramsey import ramsey

Goal = str | Function | Callable[[Any], Any] | None
_GOALS = ("avoid", "conj", "claim", "maximize", "minimize")
_NOTES = {
    "proved": "is proved ({}), so there is nothing to find",
    "open": "is open ({}): no counterexample is known",
}


@dataclass(frozen=True)
class Statement:
    """docs/library.md describes the fields, which are keyword arguments of `search`."""

    avoid: str | Sequence[str] | None = None
    conj: int | str | Sequence[int] | None = None
    claim: Goal = None
    maximize: Goal = None
    minimize: Goal = None
    subject_to: str | Sequence[str] = ()
    target: float | str | None = None
    connected: bool | None = None
    n: Orders = None
    space: str = "auto"
    symmetry: SymmetryChoice = "auto"
    smallest: bool = False

    def problems(self) -> list[Problem]:
        roles = [name for name in _GOALS if getattr(self, name) is not None]
        if len(roles) != 1:
            raise InputError(
                "Give exactly one of --graphs (avoid), --conj, --claim, --maximize and --minimize."
            )
        role, goal = roles[0], getattr(self, roles[0])
        where = (self.n, self.space, self.symmetry, self.smallest)
        if role == "avoid":
            if self.space not in ("auto", "graphs") or self.smallest or self._qualified():
                raise InputError(
                    "A colouring takes only --n and --symmetry: no other space, constraint or --smallest."
                )
            return [ramsey(goal, self.n, self.symmetry)]
        if role == "conj":
            return self._bounds(parse_bounds(as_text(goal)))
        if isinstance(goal, str):
            stated = {
                role: goal,
                "subject_to": self.subject_to,
                "target": self.target,
                "connected": self.connected,
            }
            return claim_problems([parse_question(**stated, directed=self.space == "digraphs")], *where)  # type: ignore[arg-type]
        if self.subject_to:
            raise InputError("A function takes no subject_to: let it return a penalty, or -inf, instead.")
        function = goal if isinstance(goal, Function) else Function(goal)
        target = None if self.target is None else float(self.target)
        return [function_problem(function, role, target, self.connected, *where)]

    def near(self, order: int) -> "Statement":
        """With the orders that suit a start from a graph of this order."""
        limit = limits.ORDER if self.avoid is None else limits.RAMSEY_ORDER
        if order > limit:
            raise InputError(f"The graph to start from has {order} vertices; give an --n of at most {limit}.")
        if self.avoid is not None:
            return replace(self, n=range(order, limit + 1))
        least, most = (2, order) if self.smallest else (order - 2, order + 4)
        return replace(self, n=range(max(2, least), min(limit, max(2, most)) + 1))

    def _qualified(self) -> bool:
        return bool(self.subject_to) or self.target is not None or self.connected is not None

    def _bounds(self, numbers: list[int]) -> list[Problem]:
        if self._qualified() or self.space == "digraphs":
            raise InputError(
                "The Laplacian bounds are about all connected graphs; state a variant with --claim."
            )
        chosen = [bounds()[number] for number in numbers]
        questions = [parse_question(claim=bound.claim) for bound in chosen]
        problems = claim_problems(questions, self.n, self.space, self.symmetry, self.smallest)
        notes = [
            f"Bound {bound.number}: {bound.claim}"
            + (f"\nThis bound {_NOTES[bound.status].format(bound.source)}." if bound.status in _NOTES else "")
            for bound in chosen
        ]
        return [
            replace(p, name=f"laplacian:{b.number}", note=note) for p, b, note in zip(problems, chosen, notes)
        ]
