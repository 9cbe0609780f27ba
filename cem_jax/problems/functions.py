"""A user's own function of one graph, in JAX or in plain Python."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import jax
import jax.numpy as jnp
import networkx as nx
import numpy as np

from cem_jax.checks.verdict import Verdict
from cem_jax.engine.problem import WALL, Landscape, Problem, Score
from cem_jax.errors import InputError
from cem_jax.invariants.batches import Graphs
from cem_jax.notation.graph6 import to_graph6
from cem_jax.problems.arenas import GraphArenas, Scoring
from cem_jax.problems.choices import Orders, SymmetryChoice
from cem_jax.problems.claims import admissible
from cem_jax.results import as_networkx
from cem_jax.spaces.space import Coding

_SAFE_MARGIN = 1e-7  # far above float64's rounding
_PYTHON_COST = 1e5  # nanoseconds


@dataclass(frozen=True)
class Function:
    """`function` returns one number for one graph, which it `takes` as "jax", "numpy" or "networkx".

    `check`, if given, takes a NumPy matrix and must also return True before a graph counts as found.
    """

    function: Callable[[Any], Any]
    takes: str = "jax"
    check: Callable[[np.ndarray], bool] | None = None

    def __post_init__(self) -> None:
        if self.takes not in ("jax", "numpy", "networkx"):
            raise InputError(f'A function takes "jax", "numpy" or "networkx", not {self.takes!r}.')

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)


def _on_host(function: Function, matrix: np.ndarray, directed: bool) -> float:
    """The function's value in float64. Whatever goes wrong in it becomes a message about it."""
    try:
        if function.takes == "jax":
            with _float64(), jax.default_device(jax.local_devices(backend="cpu")[0]):
                value = np.asarray(function.function(jnp.asarray(matrix, jnp.float64)))
        else:
            graph = matrix.astype(float) if function.takes == "numpy" else as_networkx(matrix, directed)
            value = np.asarray(function.function(graph))
        if value.shape == () and value.dtype.kind in "biufO" and not math.isnan(value):
            return float(value)
        fault = f"returned {value if value.shape == () else f'shape {value.shape}'}, not one real number"
        cause = None
    except Exception as error:
        fault, cause = f"raised {error!r}", error
    shown = matrix.astype(int).tolist() if directed else to_graph6(matrix.astype(int))
    raise InputError(
        f"Your function {function.name} {fault}, on the graph {shown}\n"
        "For a graph that should not count, return -inf (inf when minimizing)."
    ) from cause


def _float64() -> Any:
    home: Any = jax if hasattr(jax, "enable_x64") else jax.experimental
    return home.enable_x64(True)


@functools.lru_cache(maxsize=64)
def _landscape(function: Function, sign: int, connected: bool, directed: bool, coding: Coding) -> Landscape:
    def in_python(adjacency: np.ndarray, skipped: np.ndarray) -> np.ndarray:
        values = np.zeros(len(skipped), np.float32)
        adjacency = np.asarray(adjacency)
        for i in np.flatnonzero(~np.asarray(skipped)):
            try:
                values[i] = _on_host(function, adjacency[..., i], directed)
            except InputError:
                values[i] = np.nan
        return values

    def score(_: Any, parameters: tuple, graphs: Graphs) -> Score:
        zeros = jnp.zeros(graphs.adjacency.shape[-1])
        if function.takes == "jax":
            values = _traced(function, graphs.adjacency)
        else:
            skipped = admissible(Score(zeros, zeros), graphs, connected, directed).violation > 0
            shape = jax.ShapeDtypeStruct(zeros.shape, zeros.dtype)
            values = jax.pure_callback(in_python, shape, graphs.adjacency, skipped, vmap_method="sequential")
        # A graph on which the function fails becomes a candidate, whose check reports the failure.
        return admissible(
            Score(jnp.where(jnp.isnan(values), WALL, sign * values), zeros), graphs, connected, directed
        )

    return Landscape(coding, score)


def _traced(function: Function, adjacency: jax.Array) -> jax.Array:
    try:
        with jax.default_matmul_precision("highest"):
            values = jax.vmap(function.function, -1)(adjacency)
    except Exception as error:
        first_line = str(error).partition("\n")[0]
        raise InputError(
            f"Your function {function.name} raised {type(error).__name__}: {first_line}\n"
            'If it is not written in JAX, pass Function(f, takes="numpy") or takes="networkx".'
        ) from error
    if getattr(values, "shape", None) != adjacency.shape[-1:] or jnp.iscomplexobj(values):
        shapes = jax.tree.map(lambda array: f"{array.dtype}{list(array.shape[1:])}", values)
        raise InputError(f"Your function {function.name} returned {shapes}, not one real number.")
    return values.astype(jnp.float32)


def function_problem(
    function: Function,
    role: str,
    target: float | None,
    connected: bool | None,
    n: Orders,
    space: str,
    symmetry: SymmetryChoice,
    smallest: bool,
) -> Problem:
    """`role` is "maximize", "minimize", or "claim", for which a positive value is a counterexample."""
    sign = -1 if role == "minimize" else 1
    connected = role == "claim" if connected is None else connected
    directed = space == "digraphs"
    if role == "claim" and target is not None:
        raise InputError("A target goes with maximize or minimize, not with a claim.")
    least = _SAFE_MARGIN if role == "claim" else None if target is None else sign * float(target)
    if n is None or (smallest and least is None):
        raise InputError("A function needs n, an order or a range of orders, and smallest needs a target.")

    def check(matrix: np.ndarray) -> Verdict:
        graph = as_networkx(matrix, directed)
        if connected and not (nx.is_strongly_connected if directed else nx.is_connected)(graph):
            return Verdict(None, None, "the graph is not connected")
        value = _on_host(function, matrix, directed)
        statement = f"{function.name} = {value:.12g}"
        if sign * value == -math.inf or (least is not None and sign * value < least):
            return Verdict(None, value, statement)
        if function.check and not function.check(matrix.copy()):
            return Verdict(None, value, f"{statement}, but your check rejects the graph")
        return Verdict("float64", value, statement)

    scoring = Scoring(
        landscape=functools.partial(_landscape, function, sign, connected, directed),
        cost=lambda size: size**3.0 + (0 if function.takes == "jax" else _PYTHON_COST),
        pads=False,
        one_by_one=function.takes != "jax",
    )
    arenas = GraphArenas(scoring, n, space, symmetry)
    threshold = None if least is None else least - 1e-5 * abs(least)
    problem = arenas.problem(f"{role} {function.name}", check, threshold, sign, smallest)
    return replace(problem, objective=role != "claim")
