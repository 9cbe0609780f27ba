"""Pictures of the graphs in results."""

import itertools
import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cem_jax.drawing import figures, pictures, titles
from cem_jax.drawing.subjects import Subject
from cem_jax.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from cem_jax.results import Result

_MOST_PANELS, _MOST_OF_AN_ORDER, _COLUMNS = 30, 4, 6


def draw(result: "Result", ax: "Axes | None" = None, layout: Any = "auto") -> "Figure":
    """On `ax` if that is given, else in a new figure. `layout` is a name, or a dict of positions."""
    from matplotlib.axes import Axes

    if ax is None:
        return pictures.draw_graph(Subject.of(result), titles.of_graph(result), layout)
    if not isinstance(ax, Axes):
        raise InputError(
            f"ax must be one matplotlib Axes, not {type(ax).__name__}. A layout goes in layout=."
        )
    pictures.draw_on(ax, Subject.of(result), layout)
    figures.entitle(ax, titles.of_graph(result))
    return ax.figure.figure  # the whole figure, also from a subfigure


def best_of_each_order(results: Sequence["Result"]) -> list["Result"]:
    """The best result for each number of vertices, smallest first."""
    if not results:
        raise InputError("There are no results to draw.")
    ranked = sorted(results, key=lambda result: (result.n, result.found, result.rank))
    return list({result.n: result for result in ranked}.values())


def gallery(results: Sequence["Result"]) -> "Figure":
    """The best graphs of each order. If they are too many, the title says how many are shown."""
    orders = [_ties(result) for result in best_of_each_order(results)]
    places = np.linspace(0, len(orders) - 1, min(len(orders), _MOST_PANELS)).round().astype(int)
    # Each order's first graph comes before any order's second.
    rounds = itertools.zip_longest(*(orders[place][:_MOST_OF_AN_ORDER] for place in places))
    shown = sorted(list(filter(None, itertools.chain(*rounds)))[:_MOST_PANELS], key=lambda graph: graph.n)
    total = sum(map(len, orders))
    remark = "the best graphs found" + f" ({len(shown)} of {total})" * (len(shown) < total)
    columns = math.ceil(len(shown) / math.ceil(len(shown) / _COLUMNS))
    figure, panels = pictures.panels(
        len(shown), titles.of_problem(results[0], remark), columns, 2, below=0.55
    )
    for axes, graph in zip(panels, shown):
        pictures.draw_on(axes, Subject.of(graph), labels=False)
        name = textwrap.wrap(titles.short_name(graph), 30, max_lines=2)
        pictures.caption(axes, "\n".join([f"n = {graph.n}{_value(graph)}", *name]), 8.5)
    return figure


def _ties(result: "Result") -> list["Result"]:
    """The result, and those of its witnesses that are as good."""
    others = (witness for witness in result.witnesses if witness.packed != result.packed)
    value = result.score or 0
    return [result, *(w for w in others if w.n == result.n and math.isclose(w.score or 0, value))]


def _value(result: "Result") -> str:
    if result.colours or result.score is None:
        return "" if result.found else ": no witness"
    value = f"{result.score + 0:.7g}"  # adding 0 turns -0.0 into 0.0
    if result.typeset and result.typeset.role == "claim":
        return f": margin {value}"
    return f": {value}" if result.found else f": {value}, no witness"
