"""Plots of searches."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cem_jax.drawing import pictures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from cem_jax.results import Result


def plot_history(results: Sequence["Result"]) -> "Figure":
    history = results[0].history
    return pictures.plot_history(history.generations, history.scores, results[0].problem)


def plot_orders(results: Sequence["Result"]) -> "Figure":
    """The value or margin against the order."""
    figure, height = pictures._figure(7, 4, results[0].problem)
    axes = figure.add_axes((0.13, 0.14 * height, 0.84, 0.82 * height))
    scored = [result for result in results if result.score is not None]
    axes.plot([result.n for result in scored], [result.score or 0 for result in scored], "o")
    return figure
