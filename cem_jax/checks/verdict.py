"""What a check concludes about one graph."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Verdict:
    """`check` says how the graph was proved a witness, and is None if it was not.

    `score` is a claim's margin of violation or an objective's value; None where the check gives none.
    `statement` is one line: the theorem if the graph is a witness, else the reason why it is not.
    `figures` holds what a referee needs to confirm it, by name.
    """

    check: Literal["exact", "float64"] | None
    score: float | None
    statement: str
    figures: dict[str, str] = field(default_factory=dict)

    @property
    def found(self) -> bool:
        return self.check is not None
