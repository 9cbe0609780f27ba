"""Plots of searches: by generation, and by order."""

import itertools
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cem_jax.drawing import figures, titles
from cem_jax.drawing.figures import COLOURS, INK
from cem_jax.drawing.portraits import best_of_each_order
from cem_jax.errors import InputError
from cem_jax.history import History

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from cem_jax.results import Result

_MOST_ROWS = 1000  # of a history, that are plotted
_LOGARITHMIC = 3000  # generations, from which the early ones would be a mere edge
_LABEL_GAP = 0.06  # between the labels of two orders, as a share of the width
_MOST_VALUES = 24  # that are written beside their points
_QUANTITIES = {"claim": "margin of violation", "colouring": "score (0 for a witness)"}


def plot_history(results: Sequence["Result"]) -> "Figure":
    """The best value so far against the generation, for one search or for all the seeds of one problem."""
    figure, axes = _plot(results, "generation")
    several, told_apart, changes = len(results) > 1, len(results) <= len(COLOURS), []
    for result, colour in zip(results, COLOURS if told_apart else itertools.repeat(COLOURS[0])):
        if not len((history := _thinned(result.history)).generations):
            continue
        label = f"seed {result.seed}" if told_apart else f"{len(results)} seeds"
        best = _plot_course(axes, history, _falls(result), colour, label if several else "")
        rows = np.flatnonzero(np.diff(history.orders)) + 1
        if len(rows):
            style: dict[str, Any] = {"color": INK, "markersize": 4, "zorder": 4, "label": "change of order"}
            axes.plot(history.generations[rows], best[rows], "D", **style)
            changes += [(history.generations[row], history.orders[row]) for row in (0, *rows)]
    if max(result.history.generations.max(initial=0) for result in results) >= _LOGARITHMIC:
        axes.set_xscale("symlog", linthresh=1, linscale=0.2)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    _mark_orders(axes, changes)
    _legend(axes)
    return figure


def plot_orders(results: Sequence["Result"]) -> "Figure":
    """The best value, or margin, against the order."""
    best = [result for result in best_of_each_order(results) if _finite(result)]
    figure, axes = _plot(results, "vertices")
    claim = (problem := titles.stated(results[0])) is not None and problem.role == "claim"
    full = {n for result in results for n in result.exhausted or ()}

    def mark(chosen: list["Result"], label: str, form: str, **style: Any) -> None:
        if chosen:
            axes.plot([r.n for r in chosen], [r.score or 0 for r in chosen], form, label=label, **style)

    mark(best, "", "-", color=COLOURS[0], linewidth=1, alpha=0.5)
    mark([r for r in results if _finite(r) and r not in best], "other seeds", ".", color="#AAAAAA")
    found, missed = ("counterexample", "closest graph") if claim else ("best found", "no witness")
    mark([r for r in best if r.found], found, "o", color=COLOURS[claim])
    mark([r for r in best if not r.found], missed, "o", color=COLOURS[0], markerfacecolor="white")
    examined = [r for r in best if r.n in full]
    mark(examined, "all graphs examined", "s", color=INK, fillstyle="none", markersize=11)
    if claim:
        axes.axhline(0, color=INK, linewidth=0.8)
    for result in best if len(best) <= _MOST_VALUES else ():
        value = (result.score or 0) + 0
        text = f"{value:.0f}" if value % 1 == 0 and abs(value) < 1e7 else f"{value:.4g}"
        axes.annotate(text, (result.n, value), (0, 8), textcoords="offset points", ha="center", size=7.5)
    axes.margins(y=0.1)
    _legend(axes)
    return figure


def _finite(result: "Result") -> bool:
    return result.score is not None and bool(np.isfinite(result.score))


def _plot(results: Sequence["Result"], across: str) -> tuple["Figure", "Axes"]:
    from matplotlib.ticker import MaxNLocator

    if not results:
        raise InputError("There are no results to plot.")
    figure, height = figures.titled(7, 4.5, titles.of_problem(results[0]))
    axes = figure.add_axes((0.13, 0.22 * height, 0.84, 0.72 * height))
    problem = titles.stated(results[0])
    axes.set(xlabel=across, ylabel=_QUANTITIES.get(problem.role, "value") if problem else "score")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return figure, axes


def _legend(axes: "Axes") -> None:
    """Puts the legend below the plot, where it hides nothing."""
    keys = {label: handle for handle, label in zip(*axes.get_legend_handles_labels())}
    if keys:
        style: dict[str, Any] = {"frameon": False, "fontsize": 8, "columnspacing": 1.2, "borderpad": 0}
        names = sorted(keys, key=lambda label: not label.startswith("seed"))
        style |= {"loc": "upper center", "bbox_to_anchor": (0.45, -0.16), "ncols": 6 if len(keys) > 10 else 4}
        axes.legend([keys[name] for name in names], names, **style)


def _thinned(history: History) -> History:
    """Few enough rows to plot, with the first ones and those on both sides of each change of order."""
    count, changes = len(history.generations), np.flatnonzero(np.diff(history.orders))
    rows = np.arange(count)
    if count > _MOST_ROWS:
        spread = [space(1, count, _MOST_ROWS // 2).round() - 1 for space in (np.linspace, np.geomspace)]
        rows = np.unique(np.concatenate([*spread, changes, changes + 1])).astype(int)
    return History(**{name: array[rows] for name, array in history.arrays().items()})


def _falls(result: "Result") -> bool:
    """Whether lower is better. A stored result does not say, but the best so far moves only one way."""
    if problem := titles.stated(result):
        return problem.role == "minimize"
    scores = result.history.scores
    return bool((scores[1:] < scores[:-1]).sum() > (scores[1:] > scores[:-1]).sum())


def _plot_course(axes: "Axes", history: History, falls: bool, colour: str, label: str) -> np.ndarray:
    """Plots one search, and gives its best values [T]. With a `label` it is one of several, in one colour."""
    at, models = history.generations, history.scores.shape[1]
    scores = np.where(np.isfinite(history.scores), history.scores, np.nan)
    low, high = np.fmin.reduce(scores, axis=1), np.fmax.reduce(scores, axis=1)
    best, marker = low if falls else high, "." if len(at) < 20 else ""
    axes.plot(
        at, best, color=colour, marker=marker, drawstyle="steps-post", zorder=3, label=label or "best so far"
    )
    if models > 1 and not label:
        name = f"range of {models:,} models"
        axes.fill_between(at, low, high, color=colour, alpha=0.15, linewidth=0, step="post", label=name)
    means = ((history.elites, "mean of the elites", "--"), (history.means, "mean of the batch", ":"))
    for (values, name, dashes), own in zip(means, COLOURS[1:]):
        if values is None:
            continue
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of rows with no value
            middle = np.nanmean(np.where(np.isfinite(values), values, np.nan), axis=1)
        if label:
            axes.plot(at, middle, dashes, color=colour, linewidth=0.8, alpha=0.7)
            axes.plot([], [], dashes, color=INK, linewidth=0.8, label=name)
        else:
            axes.plot(at, middle, color=own, linewidth=0.9, marker=marker, label=name)
    return best


def _mark_orders(axes: "Axes", changes: list[tuple[int, int]]) -> None:
    """A line and a label where each order was first searched, as far as there is room."""
    axes.autoscale_view()
    firsts, last = {order: generation for generation, order in sorted(changes, reverse=True) if order}, -1.0
    for order, generation in sorted(firsts.items(), key=lambda pair: pair[1]):
        share = (axes.transData - axes.transAxes).transform((generation, 0))[0]
        if share - last >= _LABEL_GAP:
            axes.axvline(generation, color=INK, linewidth=0.6, linestyle=":")
            axes.text(share, 1.01, f"n={order}", transform=axes.transAxes, ha="center", size=7, color=INK)
            last = share
