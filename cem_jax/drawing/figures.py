"""Empty figures and their titles. Without pyplot, they need no display and leave no global state."""

import itertools
import re
import textwrap
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The first six are Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"),
    *("#56B4E9", "#555555", "#C9BC1F", "#7B3294", "#8C510A"),
)
INK = "#333333"
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
_AS_MATH: dict[str, Any] = {"parse_math": True, "usetex": False, "math_fontfamily": "cm"}
_DPI = 150
_POINTS, _LEAST_POINTS = 16, 8  # of a formula
_DEEPEST = 7  # braces and brackets; mathtext is slow on more, and runs out of stack
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉", "_{}")


class Title(NamedTuple):
    """`formulas` are ours, in TeX, a line each. The rest may be the user's, and is never interpreted."""

    formulas: tuple[str, ...] = ()
    remark: str = ""  # below the formulas
    plain: str = ""  # in place of both, if there are no formulas or they do not fit


def titled(width: float, height: float, title: Title) -> tuple["Figure", float]:
    """A figure with this many inches below its title, and the share of its height that they are."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), dpi=_DPI)
    FigureCanvasAgg(figure)
    measured = _measured(figure, title.formulas, width - 0.3)
    lines: list[tuple[str, float, dict[str, Any]]]
    lines = [(f"${formula}$", tall, _AS_MATH | {"size": size}) for formula, size, tall in measured]
    words = _wrapped(title.remark if lines else title.plain, 11 * width)
    lines += [(line, 0.14, AS_TEXT | {"size": 10.5, "color": INK}) for line in words]
    total = height + 0.15 + sum(tall + 0.07 for _, tall, _ in lines)
    figure.set_size_inches(width, total)
    top = total - 0.12
    for text, tall, style in lines:
        figure.text(0.5, top / total, text, ha="center", va="top", **style)
        top -= tall + 0.07
    return figure, height / total


def entitle(axes: "Axes", title: Title) -> None:
    """One of the user's axes, which gets the first formula alone."""
    width = axes.bbox.width / axes.figure.dpi
    for formula, size, _ in _measured(axes.figure, title.formulas[:1], width):
        axes.set_title(f"${formula}$", size=min(size, 13), **_AS_MATH)
        return
    axes.set_title("\n".join(_wrapped(title.plain, 13 * width)), size=9, **AS_TEXT)


def subscripted(name: str) -> str:
    """
    >>> subscripted("K_{2,5} + 2C13")
    'K₂,₅ + 2C₁₃'
    """
    return re.sub(r"(?<=[A-Z])(_\{[0-9,]+\}|[0-9]+)", lambda index: index[0].translate(_SUBSCRIPTS), name)


def _wrapped(text: str, characters: float) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(printable, max(20, int(characters)), max_lines=4)


def _measured(figure: Any, formulas: tuple[str, ...], width: float) -> list[tuple[str, float, float]]:
    """Each with the size of type that fits, and its height in inches. Nothing unless all can be set."""
    lines = []
    for formula in formulas:
        marks = re.findall(r"[{}]|\\left|\\right", formula)
        if max(itertools.accumulate(1 if mark in "{\\left" else -1 for mark in marks), default=0) > _DEEPEST:
            return []
        text = figure.text(0, 0, f"${formula}$", size=_POINTS, **_AS_MATH)
        try:
            across, tall = text.get_window_extent().size / figure.dpi
        except (ValueError, RecursionError):
            return []
        finally:
            text.remove()
        scale = min(1.0, width / across)
        if _POINTS * scale < _LEAST_POINTS:
            return []
        lines.append((formula, _POINTS * scale, tall * scale))
    return lines
