"""How large a margin of a user's function rounding could explain. It is judged by probes, not proved."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from cem_jax import clock
from cem_jax.functions import Function, Number, as_float, call

LEAST_MARGIN = 1e-7  # the square root of a rounding error can be nearly this
RELATIVE_ERROR = 2.0**-42  # a thousand roundings in 64 bits
_NARROWING = 2.0**-16  # 64 bits err 2**29 times less than 32, but 32 bits may have lost everything
_NUDGE = 2.0**-48  # a few roundings, in a step so coarse that sums of equal entries stay equal
_SAFETY = 32  # times the spread of the probes: a search picks the very largest of the errors
_NUDGES = 4
_RELABELLINGS = 8  # of each of two graphs. An error may be only a unit or two, and then repeats by chance
_FLIPS = 3
LARGEST_COUNT = 2**32  # a larger float may well be whole by chance
_BY_DESIGN = 1e-3  # a change on relabelling a path, which is too simple a graph for rounding to cause it


def margin_of(sides: list[Number]) -> Number:
    """A function returns its margin, or the two sides of `left <= right`."""
    return sides[0] - sum(sides[1:])


def rounding_error(function: Function, matrix: np.ndarray, directed: bool, sides: list[Number]) -> float:
    """How far off the margin may be. `sides` is what the function returned for the matrix."""
    probe, margin = _Probe(function, directed), margin_of(sides)
    # Entries that are a hair above 1 round afresh, and show how steeply the value follows them.
    nudged = _spread([probe(matrix * (1 + step * _NUDGE)) for step in range(1, _NUDGES + 1)])
    narrowed = 0.0 if function.takes == "networkx" else _spread([margin, probe(matrix, np.float32)])
    exact = all(type(side) is Fraction for side in sides)
    # networkx can ignore the nudge, so there an int may still be a rounded float.
    if exact and not nudged and not narrowed and (function.takes != "networkx" or function.check):
        return 0.0

    # Relabelling leaves a complete graph as it was, so a less regular one near it is relabelled too.
    near = _flipped(matrix, directed, np.ones_like(matrix, bool), _FLIPS)[-1]
    relabelled = max(
        _spread([margin, *map(probe, _relabellings(matrix))]), _spread(list(map(probe, _relabellings(near))))
    )
    path = np.eye(len(matrix), k=1) + np.eye(len(matrix), k=-1)
    if _SAFETY * relabelled >= margin and _spread(list(map(probe, _relabellings(path)))) > _BY_DESIGN:
        relabelled = 0.0
    floats = [abs(as_float(side)) for side in sides if as_float(side) == side]
    size = sum(filter(math.isfinite, floats)) + max(_step(probe, matrix, margin, entry) for entry in (0, 1))
    floor = 0.0 if exact else LEAST_MARGIN
    return max(floor, RELATIVE_ERROR * size, _NARROWING * narrowed, _SAFETY * max(nudged, relabelled))


def is_count(value: Number) -> bool:
    """Whether it is of an exact type, or a whole float."""
    return isinstance(value, Fraction) or (value.is_integer() and abs(value) < LARGEST_COUNT)


def invariant_error(function: Function, matrix: np.ndarray, directed: bool, value: Number) -> float:
    """How far off the value of the user's own invariant may be. 0 for a count that no relabelling changes."""
    relabelled = _spread([value, *map(_Probe(function, directed), _relabellings(matrix))])
    if is_count(value) and not relabelled:
        return 0.0
    return max(_SAFETY * relabelled, rounding_error(function, matrix, directed, [value]))


@dataclass(frozen=True)
class _Probe:
    function: Function
    directed: bool

    def __call__(self, matrix: np.ndarray, dtype: type = np.float64) -> Number:
        """The margin, or NaN: the function need not accept a probe."""
        if clock.interrupted():  # a time limit alone is not worth losing a witness for
            clock.poll()
        try:
            with np.errstate(all="ignore"):
                sides = call(self.function, matrix, self.directed, dtype)
        except Exception:
            return math.nan
        return margin_of(sides)


def _spread(margins: list[Number]) -> float:
    finite = [margin for margin in margins if math.isfinite(as_float(margin))]
    return as_float(max(finite) - min(finite)) if finite else 0.0


def _relabellings(matrix: np.ndarray) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    return [
        matrix[np.ix_(order, order)] for order in (rng.permutation(len(matrix)) for _ in range(_RELABELLINGS))
    ]


def _step(probe: _Probe, matrix: np.ndarray, margin: Number, entry: int) -> float:
    """The change that adding or deleting one edge makes, which shows the size of what was subtracted.

    It is the lesser of two in a row, since a jump to a constant is only a penalty.
    """
    margins = [margin, *map(probe, _flipped(matrix, probe.directed, matrix == entry, 2)[1:])]
    return min(_spread(margins[:2]), _spread(margins[1:]))


def _flipped(matrix: np.ndarray, directed: bool, allowed: np.ndarray, count: int) -> list[np.ndarray]:
    """The graph, and what it becomes as so many of the allowed pairs are flipped one after another."""
    pairs = ~np.eye(len(matrix), dtype=bool) if directed else np.tri(len(matrix), k=-1, dtype=bool)
    graphs = [matrix]
    for i, j in np.random.default_rng(0).permutation(np.argwhere(pairs & allowed))[:count]:
        graphs.append(graph := graphs[-1].copy())
        graph[i, j] = 1 - graph[i, j]
        if not directed:
            graph[j, i] = graph[i, j]
    return graphs
