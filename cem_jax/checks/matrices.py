"""What makes an array the matrix of a graph or colouring."""

import numpy as np

from cem_jax import limits


def order_fault(n: int) -> str | None:
    """Why a graph of this order cannot be checked; None if it can."""
    if 0 < n <= limits.CHECKED_ORDER:
        return None
    return f"the graph has {n} vertices; the limits are 1 and {limits.CHECKED_ORDER}"


def matrix_fault(matrix: np.ndarray, colours: int = limits.COLOURS, directed: bool = False) -> str | None:
    """Why this is not a square matrix of colours 0..colours-1 with zero diagonal; None if it is one."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        return f"the matrix has shape {matrix.shape}, which is not square"
    if fault := order_fault(len(matrix)):
        return fault
    if matrix.dtype.kind not in "biuf":
        return "the entries of the matrix are not all real numbers"
    faults = {
        "but the diagonal must be 0": np.diag(matrix.diagonal() != 0),
        f"but entries must be whole numbers from 0 to {colours - 1}": ~np.isin(matrix, range(colours)),
        "but its mirror image differs: the matrix is not symmetric": (matrix != matrix.T) & (not directed),
    }
    for cause, places in faults.items():
        if places.any():
            row, column = np.argwhere(places)[0]
            return f"entry [{row}, {column}] is {matrix[row, column]}, {cause}"
    return None
