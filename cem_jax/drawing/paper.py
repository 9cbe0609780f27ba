"""A result as a LaTeX document."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cem_jax.results import Result


def document(result: "Result") -> str:
    preamble = "\\documentclass{article}\n\\usepackage{amsmath}\n\\begin{document}\n"
    return f"{preamble}\\[\n{result.latex}\\]\n\\end{{document}}\n"
