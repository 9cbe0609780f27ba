"""What a search asks of a method, and what local search asks of a walk."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from cem_jax.engine.tuning import TURNS
from cem_jax.engine.walkers import Walkers
from cem_jax.spaces.space import Decoder, Space

LESSONS = "lessons/"  # begins the names of what a method saves that serves any order


class Candidate(NamedTuple):
    score: float
    space: Decoder
    word: np.ndarray


class Turn(NamedTuple):
    """What one turn of the models did."""

    generations: int
    evaluations: int
    scores: np.ndarray  # [M] the best of each model; -inf for one that had no turn
    candidates: list[Candidate]
    diversity: float = np.nan  # the share of symbols in which two of a network's samples differ
    course: np.ndarray | None = None  # [3, G, M] each generation's best score, elites' mean and batch's mean
    walked: Sequence[tuple[Space, np.ndarray, np.ndarray]] = ()  # each model's best words, [L, B], and scores


class Method(Protocol):
    """Made from a plan, the settings and a seed. It searches the plan's orders until they change."""

    def init(self, generation: int, saved: dict[str, np.ndarray]) -> None:
        """Begins at this generation of the search, from what `save` gave, if anything."""

    def step(self, generations: int, threshold: float, stop: bool) -> Turn | None:
        """One turn, of at most so many generations; None when there is nothing left to search.

        With `stop`, any word that reaches the threshold will do, and a better one is not needed.
        """

    def save(self) -> dict[str, np.ndarray]: ...


class Spent(NamedTuple):
    """What each model spent in one turn of a walk, [M]."""

    evaluations: np.ndarray
    work: np.ndarray
    sped_up: bool = False  # whether the walk has just become far quicker, so that earlier turns say little


@dataclass
class Patience:
    """The work that the walks of one search may still waste, between them, before they are compiled."""

    work: float


class Walk(Protocol):
    """A kind of local search with its score, for spaces of one encoding. It lasts as long as its method."""

    def models(self, available: int) -> int:
        """How many models its next turn should have."""

    def init(self, space: Space, rng: np.random.Generator) -> Walkers:
        """One model's walkers, at random words."""

    def step(self, models: list[Walkers], keys: np.ndarray, work: float, goal: float, hurry: bool) -> Spent:
        """Moves each model's walkers on for about `work`, given a key for each model, [M, 2].

        A walker keeps the first word that reaches `goal`. With `hurry`, the turn may end there.
        """


def candidates(
    spaces: list[Space], words: list[np.ndarray], scores: np.ndarray, threshold: float, turn: int
) -> list[Candidate]:
    """Of each model's words, [L, B], some that reach the threshold, and last the best one that does not.

    Among equals, that last one changes from turn to turn.
    """
    passing = np.argwhere(scores >= threshold)
    passing = passing[np.argsort(-scores[tuple(passing.T)], kind="stable")]
    spaced = np.linspace(0, len(passing) - 1, min(len(passing), TURNS.candidates), dtype=int)
    failing = np.where(scores < threshold, scores, -np.inf)
    nearest = np.argwhere((failing == failing.max()) & (scores < threshold))
    chosen = [*passing[spaced], *np.roll(nearest, -turn, 0)[:1]]
    return [
        Candidate(float(scores[m, b]), spaces[m], words[m][: spaces[m].length, b].copy()) for m, b in chosen
    ]


def saved_under(prefix: str, arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The part of a checkpoint whose names begin so, by the rest of their names."""
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
