"""Whether the user's own functions have changed since a run was saved."""

import contextlib
import math

import numpy as np

from cem_jax.engine.plan import ANY_SCORE, Plan
from cem_jax.functions import as_float, call
from cem_jax.notation import vocabulary
from cem_jax.notation.records import ColouringProblem, Problem


def own_values(problem: Problem, matrix: np.ndarray) -> dict[str, float | None]:
    """The user's invariants that the problem names, on this graph. By them a resumed run sees a change."""
    if isinstance(problem, ColouringProblem):
        return {}
    own = {part.name: part.function for part in vocabulary.own_in(problem.subject, *problem.constraints)}
    values: dict[str, float | None] = dict.fromkeys(own)
    for name, function in own.items():
        with contextlib.suppress(Exception):  # it need not be defined on this graph
            value = as_float(call(function, matrix, problem.graphs.directed)[0])
            values[name] = value if math.isfinite(value) else None
    return values


def changed_invariant(
    problem: Problem, matrix: np.ndarray, saved: dict[str, float | None]
) -> tuple[str, float | None, float | None] | None:
    """The first of the user's invariants that has another value than it had, with both values."""
    for name, new in own_values(problem, matrix).items() if saved else ():
        old = saved.get(name)
        if differ(old, new) or (old is None) != (new is None):
            return f"invariant {name}", old, new
    return None


def differ(old: float | None, new: float | None) -> bool:
    return old is not None and new is not None and not math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-9)


def is_stale(problem: Problem, plan: Plan, by_function: bool, facts: dict, arrays: dict) -> bool:
    """Whether the user's code now values a checkpoint's best graph otherwise, beyond what 32 bits explain."""
    if "best" not in arrays:
        return False
    best = arrays["best"].astype(int)
    if changed_invariant(problem, best, facts.get("invariants", {})):
        return True
    if not by_function or facts["best_rank"] < ANY_SCORE:
        return False
    score = plan.scale.score(plan.check(best).score)
    return not math.isclose(score, facts["best_rank"], rel_tol=1e-2, abs_tol=1e-2)
