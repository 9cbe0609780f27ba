"""The course of a search."""

import io
from dataclasses import dataclass, field

import numpy as np

_THINNED, _WHOLE = 8000, 2**20  # scores that are kept: of local search, and of the paper's method
_BY_MODEL = {"scores": "model", "elites": "elites", "means": "mean"}  # and the names of their columns


def _thinned(generations: np.ndarray, most: int) -> np.ndarray | slice:
    """The first row, and the last of each stretch of generations. So it is no matter where turns ended."""
    stretch = 1 << (max(0, int(generations[-1]) - 1) // most).bit_length()
    if stretch == 1:
        return slice(None)
    last = np.diff((generations - 1) // stretch, append=generations[-1]) > 0
    return last | (generations == generations[0])


@dataclass
class History:
    """Each model's best score so far, [T, M], after some generations, [T]. A long one is thinned evenly.

    `orders`, [T], has the least order that was being searched, or 0 where that is not known. Only the paper's
    method has `elites` and `means`, [T, M]: the mean scores of a generation's elites, and of its batch.
    """

    generations: np.ndarray
    scores: np.ndarray
    orders: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    elites: np.ndarray | None = None
    means: np.ndarray | None = None

    def __post_init__(self) -> None:
        if not len(self.orders):
            self.orders = np.zeros_like(self.generations)

    @staticmethod
    def empty(models: int = 1) -> "History":
        return History(np.zeros(0, int), np.zeros((0, models)))

    def arrays(self) -> dict[str, np.ndarray]:
        """`History(**arrays)` is the reverse."""
        return {name: array for name, array in vars(self).items() if array is not None}

    def extend(self, later: "History") -> None:
        if not len(later.generations):
            return
        # A turn that was cut short gives its generation again.
        old = np.searchsorted(self.generations, later.generations[0])
        own, generations = self.arrays(), np.concatenate([self.generations[:old], later.generations])
        most = max(50, (_THINNED if later.means is None else _WHOLE) // later.scores.shape[1])
        kept = _thinned(generations, most)
        for name, new in later.arrays().items():
            before = own[name][:old] if name in own else np.full((old, *new.shape[1:]), np.nan)
            setattr(self, name, np.concatenate([before, new])[kept])

    def to_csv(self) -> str:
        """It has a column `n` only if the order changed."""
        columns, arrays = {"generation": self.generations}, self.arrays()
        for name in filter(arrays.__contains__, _BY_MODEL):
            columns |= {f"{_BY_MODEL[name]}_{i}": column for i, column in enumerate(arrays[name].T)}
        columns |= {"n": self.orders} if np.ptp(self.orders) else {}
        table, text = np.column_stack(list(columns.values())), io.StringIO()
        np.savetxt(text, table, "%.15g", ",", header=",".join(columns), comments="")
        return text.getvalue()

    @staticmethod
    def from_csv(text: str) -> "History":
        header, *lines = text.splitlines()
        kinds = np.array([name.partition("_")[0] for name in header.split(",")])
        table = np.loadtxt(lines, delimiter=",", ndmin=2)
        by_model = {name: table[:, kinds == kind] for name, kind in _BY_MODEL.items() if kind in kinds}
        return History(table[:, 0].astype(int), orders=table[:, kinds == "n"].ravel().astype(int), **by_model)
