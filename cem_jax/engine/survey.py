"""The best graphs that a search has scored at each order, kept as words so that it costs next to nothing."""

import contextlib
import math
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cem_jax.engine.plan import ANY_SCORE
from cem_jax.engine.protocols import Turn
from cem_jax.spaces.space import Decoder, HostSpace, Space

_REMEMBERED = 10_000
_TIGHT = 6  # words of one order that are kept, of those that meet the claim with equality


@dataclass
class Sighting:
    """What has been seen at one order."""

    spaces: dict[str, None] = field(default_factory=dict)  # their kinds, in the order of their first turns
    score: float = -math.inf  # the best
    tight: list[tuple[Decoder, np.ndarray]] = field(default_factory=list)
    earlier: list[np.ndarray] = field(default_factory=list)  # the tight graphs of a checkpoint

    def tight_graphs(self) -> Iterator[np.ndarray]:
        yield from self.earlier
        yield from (space.graph(word) for space, word in self.tight)


_current: ContextVar["Survey | None"] = ContextVar("survey", default=None)


def current() -> "Survey | None":
    """The survey that is watching. A walk among many orders reports to it, as its walkers show just one."""
    return _current.get()


class Survey:
    """`order_of` gives the order of a word's graph."""

    def __init__(self, order_of: Callable[[Space, np.ndarray], int]):
        self._order_of = order_of
        self.sightings: dict[int, Sighting] = {}  # by order
        self._kinds: dict[str, str] = {}
        self._noted: set[tuple[str, float]] = set()  # spaces, with scores

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def note_turn(self, turn: Turn) -> None:
        reported: Any = [(space, word[:, None], np.array([score])) for score, space, word in turn.candidates]
        for space, words, scores in turn.walked or reported:
            best = scores.argmax()
            # A model's best seldom changes, and a quotient's order takes some work.
            if not isinstance(space, HostSpace) and (space.name, scores[best]) not in self._noted:
                self._noted.add((space.name, scores[best]))
                word = words[: space.length, best]
                self.note(space, self._order_of(space, word), float(scores[best]), word)
        if len(self._noted) > _REMEMBERED:
            self._noted.clear()

    def note(self, space: Space, order: int, score: float, word: np.ndarray) -> None:
        if space.name not in self._kinds:
            self._kinds[space.name] = "the catalogue" if space.listed else space.structure(word)["space"]
        seen = self.sightings.get(order) or self.sightings.setdefault(order, Sighting())
        seen.spaces[self._kinds[space.name]] = None
        if score > ANY_SCORE:
            seen.score = max(seen.score, score)
        if score == 0 and len(seen.tight) < _TIGHT:
            seen.tight.append((space, word.copy()))

    def save(self) -> tuple[list[Any], dict[str, np.ndarray]]:
        """As JSON and arrays. Of the tight graphs, one of each order is kept."""
        sightings = self.sightings.items()
        for _, seen in sightings:
            if seen.tight and not seen.earlier:
                space, word = seen.tight.pop(0)
                seen.earlier = [space.graph(word).astype(np.uint8)]
        arrays = {str(n): np.packbits(seen.earlier[0]) for n, seen in sightings if seen.earlier}
        return [(n, list(seen.spaces), max(seen.score, ANY_SCORE)) for n, seen in sightings], arrays

    def load(self, facts: list[Any], arrays: dict[str, np.ndarray]) -> None:
        for n, spaces, score in facts:
            earlier = [np.unpackbits(arrays[str(n)], count=n * n).reshape(n, n)] if str(n) in arrays else []
            self.sightings[n] = Sighting(dict.fromkeys(spaces), score, earlier=earlier)
