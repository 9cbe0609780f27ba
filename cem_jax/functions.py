"""A user's own function of one graph, and how the host calls it."""

import contextlib
import math
import numbers
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import networkx as nx
import numpy as np

from cem_jax.errors import InputError

Number = float | Fraction  # a Fraction where the function returned an exact type
NOT_IN_JAX = '\nIf it is not written in JAX, pass Function(f, takes="numpy") or takes="networkx".'
_LARGEST = Fraction(2**1023)


@dataclass(frozen=True, eq=False)
class Function:
    """`function` gives one number for one graph, which it `takes` as "jax", "numpy" or "networkx".

    As a claim it may return `(left, right)` instead, for the conjecture `left <= right`.
    `check`, if given, takes a NumPy matrix and must also return True before a graph counts as found.
    With `parallel` a slow function is called in several processes at once; left out, where that seems safe.

    >>> import cem_jax, networkx as nx
    >>> few_edges = Function(lambda graph: (graph.size(), len(graph)), takes="networkx")
    >>> cem_jax.verify(nx.complete_graph(4), claim=few_edges)[0].statement
    '<lambda> = (6, 4)'
    """

    function: Callable[[Any], Any]
    takes: str = "jax"
    check: Callable[[np.ndarray], bool] | None = None
    parallel: bool | None = None

    def __post_init__(self) -> None:
        if not callable(self.function) or not (self.check is None or callable(self.check)):
            raise InputError("A Function and its check must be callable.")
        if self.takes not in ("jax", "numpy", "networkx"):
            raise InputError(f'A function takes "jax", "numpy" or "networkx", not {self.takes!r}.')

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)


def as_networkx(matrix: np.ndarray, directed: bool) -> nx.Graph:
    """Edges have a weight only if it is not 1, as in the check's probes."""
    weight = "weight" if matrix.max(initial=0) > 1 else None
    return nx.from_numpy_array(matrix, create_using=nx.DiGraph if directed else nx.Graph, edge_attr=weight)


@contextlib.contextmanager
def jax_on_host(dtype: type) -> Iterator[None]:
    """Inside, JAX computes on the CPU, with floats of this width."""
    import jax.experimental

    from cem_jax import backend

    home: Any = jax if hasattr(jax, "enable_x64") else jax.experimental
    with home.enable_x64(dtype is np.float64), jax.default_device(backend.host().devices[0]):
        yield


def call(function: Function, matrix: np.ndarray, directed: bool, dtype: type = np.float64) -> list[Number]:
    """The one or two numbers that the function returns. Raises whatever it raises, or ValueError."""
    if function.takes == "jax":
        import jax.numpy as jnp

        with jax_on_host(dtype):
            returned = function.function(jnp.asarray(matrix, dtype))
    else:
        graph = matrix.astype(dtype) if function.takes == "numpy" else as_networkx(matrix, directed)
        returned = function.function(graph)
    return list(map(_number, returned if isinstance(returned, tuple) and len(returned) == 2 else [returned]))


def _number(returned: Any) -> Number:
    array = np.asarray(returned)
    value = array.item() if array.shape == () and array.dtype.kind in "biufO" else None
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if value is None or math.isnan(value):
        raise ValueError(
            f"it returned {f'shape {array.shape}' if array.shape else array}, not one real number"
        )
    return float(value)


def as_float(number: Number) -> float:
    """A fraction beyond the floats becomes a very large one."""
    return number if isinstance(number, float) else float(max(-_LARGEST, min(number, _LARGEST)))
