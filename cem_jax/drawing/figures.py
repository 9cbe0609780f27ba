"""Empty figures and their titles. Without pyplot, they need no display and leave no global state."""

import itertools
import re
import textwrap
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cem_jax.notation.latex import characters

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.text import Text

# The first six are Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"),
    *("#56B4E9", "#555555", "#C9BC1F", "#7B3294", "#8C510A"),
)
INK = "#333333"
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
_AS_MATH: dict[str, Any] = {"parse_math": True, "usetex": False, "math_fontfamily": "cm"}
_DPI = 150
_POINTS, _LEAST_POINTS = 16, 7  # of a formula
_POINTS_A_LETTER = 118  # the size of type at which a letter is an inch wide
_LINE = 0.21  # inches, of words
_TALL = ((r"\frac",), (r"\sum",), (r"\sum", r"\max_", r"\min_"))  # each kind makes a line taller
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

    words = _wrapped(title.remark if title.formulas else title.plain, 11 * width)
    rooms = [*map(_room, title.formulas), *[_LINE] * len(words)]
    total = height + 0.15 + sum(rooms)
    # A renderer parses a formula once, which is half the cost of a picture. So the size comes first.
    figure = Figure(figsize=(width, total), dpi=_DPI)
    FigureCanvasAgg(figure)
    middles = (total - 0.08 - np.cumsum(rooms) + np.array(rooms) / 2) / total
    for formula, middle in zip(title.formulas, middles):
        if not _set(figure.text(0.5, middle, "", ha="center", va="center"), formula, width - 0.3, _POINTS):
            return titled(width, height, Title(plain=title.plain))
    for line, middle in zip(words, middles[len(title.formulas) :]):
        figure.text(0.5, middle, line, ha="center", va="center", size=10.5, color=INK, **AS_TEXT)
    return figure, height / total


def entitle(axes: "Axes", title: Title) -> None:
    """Titles one of the user's axes, with the first formula alone."""
    width = axes.get_position(original=True).width * axes.figure.bbox.width / axes.figure.dpi
    if not (title.formulas and _set(axes.title, title.formulas[0], width, 13)):
        axes.set_title("\n".join(_wrapped(title.plain, 13 * width)), size=9, **AS_TEXT)


def subscripted(name: str) -> str:
    """A graph's name, with its indices as Unicode subscripts.

    >>> subscripted("K_{2,5} + 2C13")
    'K₂,₅ + 2C₁₃'
    """
    return re.sub(r"(?<=[A-Z])(_\{[0-9,]+\}|[0-9]+)", lambda index: index[0].translate(_SUBSCRIPTS), name)


def _wrapped(text: str, letters: float) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(printable, max(20, int(letters)), max_lines=4)


def _room(formula: str) -> float:
    """The height of its line, in inches."""
    return 0.34 + 0.1 * sum(any(mark in formula for mark in marks) for marks in _TALL)


def _set(text: "Text", formula: str, width: float, largest: float) -> bool:
    """Whether the formula fits, in legible type, into so many inches."""
    marks = re.findall(r"[{}]|\\left|\\right", formula)
    if max(itertools.accumulate(1 if mark in "{\\left" else -1 for mark in marks), default=0) > _DEEPEST:
        return False
    # Each size is parsed anew, so it is worth a good guess.
    size = min(largest, max(_LEAST_POINTS + 2, _POINTS_A_LETTER * width / characters(formula)))
    unbraced = re.sub(r"([_^])\{(\w)\}", r"\1\2", formula)  # which is quicker to parse
    text.set(text=f"${unbraced}$", size=size, **_AS_MATH)
    try:
        box, dpi = text.get_window_extent(), text.axes.figure.dpi if text.axes else _DPI
    except (ValueError, RecursionError):
        return False
    size *= min(1, width * dpi / box.width, _room(formula) * dpi / box.height)
    text.set_fontsize(size)
    return size >= _LEAST_POINTS
