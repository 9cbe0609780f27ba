"""What an exhaustive search has proved, in words."""

import contextlib
from dataclasses import dataclass, replace

import numpy as np

from cem_jax.checks.own import functions_in
from cem_jax.checks.rulings import decide, is_open_ended
from cem_jax.checks.verdict import Verdict
from cem_jax.coverage import OrderReport, spans
from cem_jax.exhaustive.tally import Entry, compared
from cem_jax.notation import vocabulary
from cem_jax.notation.definitions import expand
from cem_jax.notation.graph6 import from_graph6, to_graph6
from cem_jax.notation.records import GraphProblem

_OPTIMAL = "optimal among"


def proves_optimal(verdict: Verdict) -> bool:
    """Whether a `Proof` has said so. The figures are all that a saved result keeps of it."""
    return verdict.figures.get("optimality", "").startswith(_OPTIMAL)


@dataclass(frozen=True)
class Proof:
    """`orders` were asked for, and `done` reports on those in which every graph has been examined."""

    problem: GraphProblem
    orders: range
    done: list[OrderReport]

    @property
    def exhausted(self) -> tuple[int, ...]:
        """The orders in which every graph is decided."""
        return tuple(report.n for report in self.done if not report.undecided)

    @property
    def _cleared(self) -> tuple[int, ...]:
        """Those of them that have no witness."""
        return tuple(report.n for report in self.done if not report.undecided and not report.witnesses)

    def about_witness(self, matrix: np.ndarray, verdict: Verdict) -> Verdict:
        """Adds that the witness is optimal, or is the smallest, if that is proved."""
        if is_open_ended(self.problem):
            if self._is_optimal(matrix):
                return self._adding(verdict, "optimality", f"{_OPTIMAL} {self._scope(self.exhausted)}")
        elif words := self._smallest(len(matrix)):
            return self._adding(verdict, "smallest", words + self._proviso)
        return verdict

    def about_miss(self, verdict: Verdict, qualifies: bool) -> Verdict:
        """Adds the orders that have no witness. `qualifies` is whether any graph had a score."""
        if not self._cleared:
            return verdict
        words = f"there is no {self._noun} among {self._scope(self._cleared)}"
        return self._adding(
            verdict, "proved", words if qualifies else f"{words}; none of them was seen to qualify"
        )

    def _is_optimal(self, matrix: np.ndarray) -> bool:
        if self.exhausted != tuple(self.orders):
            return False
        graphs = (to_graph6(matrix), *(report.best for report in self.done if report.best))
        own, *rivals = (Entry(graph, decide(self.problem, from_graph6(graph)).margin) for graph in graphs)
        return all(
            own.graph6 == rival.graph6 or -1 not in compared(self.problem, own, rival) for rival in rivals
        )

    def _smallest(self, n: int) -> str:
        """Empty unless the orders below that of the witness are cleared."""
        first = self.orders[0]
        if self.problem.graphs.sides or self._cleared != tuple(range(first, n)):
            return ""
        if first == 2 and self._clears_one_vertex():
            return f"the smallest {self._noun} has {n} vertices"
        return "" if n == first else f"with at least {first} vertices, the smallest {self._noun} has {n}"

    def _clears_one_vertex(self) -> bool:
        with contextlib.suppress(ValueError):  # the user's function was not meant for it
            return decide(self.problem, np.zeros((1, 1), int)).kind not in ("witness", "undecided")
        return False

    def _adding(self, verdict: Verdict, name: str, words: str) -> Verdict:
        """What is proved goes with the convention that it rests on."""
        rule = "a graph on which a formula is undefined does not count"
        named = vocabulary.invariants_in(*map(expand, vocabulary.formulas_of(self.problem.subject)))
        if any(invariant.name == "girth" for invariant in named):
            rule += ", and nor does one for which a girth is infinite"
        return replace(verdict, figures=verdict.figures | {name: words, "convention": rule})

    def _scope(self, orders: tuple[int, ...]) -> str:
        sides = self.problem.graphs.sides
        size = f"with sides of {sides[0]} and {sides[1]}" if sides else f"of order {spans(orders)}"
        limited = " that meet the constraints" if self.problem.constraints else ""
        return f"{replace(self.problem.graphs, sides=None)} {size}{limited}{self._proviso}"

    @property
    def _noun(self) -> str:
        return "counterexample" if self.problem.role == "claim" else "witness"

    @property
    def _proviso(self) -> str:
        return (
            ", if your function ignores labels and is right up to rounding"
            if functions_in(self.problem)
            else ""
        )
