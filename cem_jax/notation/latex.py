"""A witness as a paper prints it."""

import numpy as np


def latex_matrix(matrix: np.ndarray) -> str:
    """An amsmath `bmatrix`, to be put in math mode. `read_graphs` reads it back, from 2 vertices up."""
    rows = " \\\\\n".join(" & ".join(map(str, row)) for row in np.asarray(matrix).astype(int).tolist())
    # amsmath stops at ten columns unless told otherwise.
    width = f"\\setcounter{{MaxMatrixCols}}{{{len(matrix)}}}\n" if len(matrix) > 10 else ""
    return f"{width}\\begin{{bmatrix}}\n{rows}\n\\end{{bmatrix}}\n"
