"""A witness as a paper prints it."""

from collections.abc import Iterable

import numpy as np

_MOST_COLUMNS = 64  # TeX's memory does not hold a table with a cell for each entry of a large matrix


def latex_matrix(matrix: np.ndarray, remarks: Iterable[str] = ()) -> str:
    """An amsmath `bmatrix`, to be put in math mode. `read_graphs` reads it back, from 2 vertices up.

    The remarks come first, as comments. Each row of a large matrix is one string of digits.
    """
    comments = "".join(f"% {line}\n" for remark in remarks for line in remark.splitlines())
    in_cells = len(matrix) <= _MOST_COLUMNS
    between = " & " if in_cells else ""
    rows = " \\\\\n".join(between.join(map(str, row)) for row in np.asarray(matrix).astype(int).tolist())
    # amsmath stops at ten columns unless told otherwise.
    width = f"\\setcounter{{MaxMatrixCols}}{{{len(matrix)}}}\n" if in_cells and len(matrix) > 10 else ""
    return f"{comments}{width}\\begin{{bmatrix}}\n{rows}\n\\end{{bmatrix}}\n"
