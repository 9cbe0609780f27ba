"""What the host's walks ask of a score, for graphs of different orders."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from cem_jax.scores.score import Scores


class Appraisal(NamedTuple):
    """[B] each, but for the traits."""

    score: np.ndarray  # NaN where it is undefined, was not wanted, or took too long
    violation: np.ndarray
    relative: np.ndarray  # the score, over the size of the two sides
    slope: np.ndarray  # tells apart graphs of one score: higher is nearer to the next
    edges: np.ndarray
    traits: np.ndarray  # [3, B] hashes: of the formula's invariants, of the size, and of the extreme degrees
    kind: np.ndarray  # a hash of the formula's whole invariants
    work: np.ndarray

    def walled(self) -> np.ndarray:
        return Scores(self.score, self.violation).finite().walled()


class Appraiser(Protocol):
    connected: bool  # whether the class has only connected graphs
    own: bool  # whether it calls the user's code, which may be slow, and unsafe on two threads

    def __call__(self, rows: np.ndarray, orders: np.ndarray, budget: float, thorough: bool) -> Appraisal:
        """Allows each invariant this much work on a graph.

        Unless it is `thorough`, it trusts the graphs to be connected where they must be, and scores only
        those that meet the constraints.
        """

    def of_shelf(self, shelf: Any) -> Appraisal:
        """Thoroughly, with the invariants that other claims have left on the shelf."""
