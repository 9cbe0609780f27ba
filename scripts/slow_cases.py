"""The scores of slow_scores.py, each to be maximized on connected graphs.

A bound's target is any counterexample. Any other is what `slow_scores.py targets` gave, cut to four digits.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.linalg import eigvalsh


class Case(NamedTuple):
    score: Callable[[np.ndarray], float]
    n: int
    target: float
    unseen: bool = False  # whether it was chosen after the design was fixed


def laplacian(a):
    return np.diag(a.sum(1)) - a


def distances(a):
    reached, total = np.eye(len(a)), np.zeros_like(a)
    while not reached.all():
        total += reached == 0
        reached = np.minimum(reached + reached @ a, 1)
    return total


def ends(a):
    """The degrees and the mean degrees of the neighbours, at both ends of each edge."""
    d, (i, j) = a.sum(1), np.nonzero(a)
    return d[i], d[j], (a @ d / d)[i], (a @ d / d)[j]


def bound_36(a):
    """Laplacian bound 36"""
    di, dj, mi, mj = ends(a)
    return eigvalsh(laplacian(a))[-1] - (2 * (mi**2 + mj**2) / (di + dj)).max()


def bound_66(a):
    """Laplacian bound 66"""
    di, dj, mi, mj = ends(a)
    return eigvalsh(laplacian(a))[-1] - ((mi**2 + 4 * mi * mj + mj**2 - di * mi - dj * mj) / (di + dj)).max()


def sigma(a):
    """Sigma irregularity / edges^1.5"""
    di, dj, _, _ = ends(a)
    return ((di - dj) ** 2).sum() / a.sum() ** 1.5


def index_by_distance(a):
    """Index × mean distance"""
    return eigvalsh(a)[-1] * distances(a).mean()


def energy(a):
    """Energy"""
    return np.abs(eigvalsh(a)).sum()


def second_spread(a):
    """Second less least eigenvalue"""
    return np.ptp(eigvalsh(a)[:-1])


def szeged(a):
    """Szeged index less Wiener index less 20 × edges"""
    d, (i, j) = distances(a), np.nonzero(np.triu(a))
    return ((d[i] < d[j]).sum(1) * (d[i] > d[j]).sum(1)).sum() - d.sum() / 2 - 20 * len(i)


def connectivity_by_diameter(a):
    """Algebraic connectivity × diameter³"""
    return eigvalsh(laplacian(a))[1] * distances(a).max() ** 3


def estrada(a):
    """Log of Estrada index less index, × edges"""
    values = eigvalsh(a)
    return (np.log(np.exp(values).sum()) - values[-1]) * a.sum() / 2


def laplacian_energy(a):
    """Laplacian energy × mean distance"""
    values = eigvalsh(laplacian(a))
    return np.abs(values - values.mean()).sum() * distances(a).mean()


def frustration(a):
    """Edges outside a largest cut, less triangles (NP-hard)"""
    sides = (np.arange(2 ** (len(a) - 1))[:, None] >> np.arange(len(a)) & 1).astype(float)
    return a.sum() / 2 - ((sides @ a) * (1 - sides)).sum(1).max() - np.trace(a @ a @ a) / 6


def atom_bond(a):
    """Atom-bond connectivity × Albertson irregularity^0.2"""
    di, dj, _, _ = ends(a)
    return np.sqrt((di + dj - 2) / (di * dj)).sum() * np.abs(di - dj).sum() ** 0.2 / 2**1.2


CASES = {
    case.score.__name__: case
    for case in [
        Case(bound_36, 20, 1e-4),
        Case(bound_66, 20, 1e-4),
        Case(sigma, 20, 52.55),
        Case(index_by_distance, 20, 37.09),
        Case(energy, 19, 49.47),
        Case(second_spread, 20, 13.45),
        Case(szeged, 21, 9590, unseen=True),
        Case(connectivity_by_diameter, 22, 296.1, unseen=True),
        Case(estrada, 23, 76.62, unseen=True),
        Case(laplacian_energy, 18, 253, unseen=True),
        Case(frustration, 13, 6, unseen=True),
        Case(atom_bond, 26, 359.3, unseen=True),
    ]
}
