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
