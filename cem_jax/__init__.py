"""Counterexamples and Ramsey colourings, by the deep cross-entropy method and local search."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cem_jax.api import Loop, cross_entropy, search, sweep
    from cem_jax.checks.verdict import Verdict
    from cem_jax.engine.hosts import connect
    from cem_jax.errors import InputError
    from cem_jax.files.reading import read_graphs
    from cem_jax.problems.functions import Function
    from cem_jax.results import Result
    from cem_jax.running import Interrupted
    from cem_jax.verifying import verify

__version__ = "0.1.0"
__all__ = [
    "Function",
    "InputError",
    "Interrupted",
    "Loop",
    "Result",
    "Verdict",
    "connect",
    "cross_entropy",
    "read_graphs",
    "search",
    "sweep",
    "verify",
]

# Names are imported when first used, so that checking a file never waits for JAX.
_HOMES = ("verifying", "files.reading", "results", "api", "running", "engine.hosts")


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        module = importlib.import_module(f"cem_jax.{home}")
        if hasattr(module, name):
            return getattr(module, name)
    raise AttributeError(f"module 'cem_jax' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
