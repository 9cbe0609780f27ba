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


def mostar(a):
    """Mostar index"""
    d, (i, j) = distances(a), np.nonzero(np.triu(a))
    return np.abs(np.sign(d[i] - d[j]).sum(1)).sum()


def kirchhoff(a):
    """Log of Kirchhoff index × edges²"""
    return np.log(len(a) * (1 / eigvalsh(laplacian(a))[1:]).sum() * (a.sum() / 2) ** 2)


def distance_energy(a):
    """Distance energy × triangles"""
    return np.abs(eigvalsh(distances(a))).sum() * np.trace(a @ a @ a) / 6


def spanning_trees(a):
    """Log of spanning trees, less edges / 3"""
    return np.log(eigvalsh(laplacian(a))[1:]).sum() - np.log(len(a)) - a.sum() / 6


def independent_sets(a):
    """Log of independent sets × edges (#P-hard)"""
    closed, known = (
        [1 << v | sum(1 << int(u) for u in np.flatnonzero(row)) for v, row in enumerate(a)],
        {0: 1},
    )

    def count(left):
        if left not in known:
            v = left.bit_length() - 1
            known[left] = count(left ^ 1 << v) + count(left & ~closed[v])
        return known[left]

    return np.log(count(2 ** len(a) - 1)) * a.sum() / 2


def zagreb(a):
    """M1/n - M2/edges + deviation of degrees"""
    di, dj, _, _ = ends(a)
    return ((a.sum(1) ** 2).mean() - (di * dj).mean()) + a.sum(1).std()


CASES = {
    case.score.__name__: case
    for case in [
        Case(bound_36, 20, 1e-4),
        Case(bound_66, 20, 1e-4),
        Case(sigma, 20, 52.55),
        Case(index_by_distance, 20, 37.09),
        Case(energy, 19, 49.47),
        Case(second_spread, 20, 13.45),
        Case(mostar, 22, 1470, unseen=True),
        Case(kirchhoff, 18, 14.23, unseen=True),
        Case(distance_energy, 21, 54150, unseen=True),
        Case(spanning_trees, 23, 13.05, unseen=True),
        Case(independent_sets, 19, 884.9, unseen=True),
        Case(zagreb, 24, 5.962, unseen=True),
    ]
}
