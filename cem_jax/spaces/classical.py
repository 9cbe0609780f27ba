"""The families that are most often extremal, at any order. A search of a large order begins with them.

A family is a rule that says whether vertices i < j of n are joined, given a size k from 1 to n - 1.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

_FEW, _PARTS = 4, 12  # k is within the first of 0 or of n, or is a multiple of n over the second

FAMILIES: dict[str, Callable[[Any, Any, int, int], Any]] = {
    "complete bipartite": lambda i, j, n, k: (i < k) & (j >= k),
    "complete split": lambda i, j, n, k: i < k,
    "Turán": lambda i, j, n, k: (j - i) % (k + 1) != 0,
    "windmill": lambda i, j, n, k: (i == 0) | ((i - 1) // k == (j - 1) // k),
    "power of a cycle": lambda i, j, n, k: np.minimum(j - i, n + i - j) <= (k + 1) // 2,
    "pineapple": lambda i, j, n, k: (j < k) | (i == 0),
    "kite": lambda i, j, n, k: (j < k) | (j == i + 1),
    "barbell": lambda i, j, n, k: (j <= k // 2) | (i >= n - 1 - k // 2) | (j == i + 1),
    "tadpole": lambda i, j, n, k: (j == i + 1) | ((i == 0) & (j == k)),
    "comet": lambda i, j, n, k: i == np.where(j <= k, 0, j - 1),
    "double comet": lambda i, j, n, k: i == np.where(j <= (k + 3) // 2, 0, np.minimum(j, n - k // 2) - 1),
    "spider": lambda i, j, n, k: i == np.maximum(j - k, 0),
    "k-ary tree": lambda i, j, n, k: i == (j - 1) // k,
}


def member(family: str, n: int, k: int) -> np.ndarray:
    i, j = np.indices((n, n), np.int16)
    upper = FAMILIES[family](i, j, n, k) & (i < j)
    return upper | upper.T


def members(n: int) -> list[np.ndarray]:
    """Of every family, at a spread of sizes. A population can find the sizes between."""
    sizes = {*range(1, _FEW + 1), *range(n - _FEW, n), *(n * part // _PARTS for part in range(_PARTS))}
    matrices = (member(family, n, k) for family in FAMILIES for k in sorted(sizes) if 0 < k < n)
    return list({matrix.tobytes(): matrix for matrix in matrices}.values())
