"""Counterexamples and Ramsey colourings, by the deep cross-entropy method and local search."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cem_jax.api import Loop as Loop
    from cem_jax.api import cross_entropy as cross_entropy
    from cem_jax.api import search as search
    from cem_jax.api import sweep as sweep
    from cem_jax.checks.verdict import Verdict as Verdict
    from cem_jax.drawing.plots import plot_history as plot_history
    from cem_jax.drawing.plots import plot_orders as plot_orders
    from cem_jax.drawing.portraits import gallery as gallery
    from cem_jax.engine.hosts import connect as connect
    from cem_jax.errors import InputError as InputError
    from cem_jax.files.reading import read_graphs as read_graphs
    from cem_jax.functions import Function as Function
    from cem_jax.results import Result as Result
    from cem_jax.running import Interrupted as Interrupted
    from cem_jax.verifying import verify as verify

__version__ = "0.6.0"

# Names are imported when first used, so that checking a file never waits for JAX.
_HOMES = {
    "Function": "functions",
    "InputError": "errors",
    "Interrupted": "running",
    "Loop": "api",
    "Result": "results",
    "Verdict": "checks.verdict",
    "connect": "engine.hosts",
    "cross_entropy": "api",
    "gallery": "drawing.portraits",
    "plot_history": "drawing.plots",
    "plot_orders": "drawing.plots",
    "read_graphs": "files.reading",
    "search": "api",
    "sweep": "api",
    "verify": "verifying",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cem_jax' has no attribute {name!r}")
    return getattr(importlib.import_module(f"cem_jax.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
