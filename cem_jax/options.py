"""What to search for, and where: the options of the library and the commands, and the problems they state."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import networkx as nx
import numpy as np

from cem_jax import limits
from cem_jax.errors import InputError
from cem_jax.functions import Function
from cem_jax.notation.bounds import bounds, parse_bounds
from cem_jax.notation.claims import parse_problem, parse_target
from cem_jax.notation.graph6 import to_graph6
from cem_jax.notation.patterns import parse_patterns
from cem_jax.notation.ranges import as_text, parse_numbers
from cem_jax.notation.records import ColouringProblem, GraphProblem, Problem
from cem_jax.settings import Learning, Options, Settings, boolean, normalise, number, one_of, option

Subject = str | Function | Callable[[Any], Any] | None
Invariants = Mapping[str, Function | Callable[[Any], Any]] | None
Symmetry = str | Sequence[Sequence[int]]
SPACES = ("auto", "graphs", "trees", "bipartite", "quotients", "templates", "digraphs")
_LARGEST_SEED = 2**63 - 1
_ROLES = ("avoid", "conj", "claim", "maximize", "minimize")
_ONE_ROLE = "Give exactly one of --graphs (avoid), --conj, --claim, --claims, --maximize and --minimize."
_NO_NETWORK = "The paper's method does not search templates; choose another method or space."
_NOTES = {
    "proved": "\nThis bound is proved ({}), so there is nothing to find.",
    "open": "\nThis bound is open ({}): no counterexample is known.",
}


def _patterns(value: Any) -> str:
    def name(graph: Any) -> str:
        if isinstance(graph, nx.Graph):
            if graph.is_directed() or nx.number_of_selfloops(graph) or len(graph) > limits.PATTERN_ORDER:
                raise InputError(
                    f"A graph to avoid must be simple, with at most {limits.PATTERN_ORDER} vertices."
                )
            return "g6:" + to_graph6(nx.to_numpy_array(graph, weight=None))
        return f"K{graph}" if isinstance(graph, int | np.integer) else str(graph)

    several = isinstance(value, Iterable) and not isinstance(value, str | nx.Graph)
    patterns = parse_patterns(",".join(map(name, value if several else [value])))
    if len(patterns) < 2:
        raise InputError(f"Name one graph for each of 2 to {limits.COLOURS} colours, as in --graphs=B4,B5.")
    return ",".join(pattern.name for pattern in patterns)


def _subject(value: Any) -> str | Function:
    if not (isinstance(value, str | Function) or callable(value)):
        raise ValueError("text or a function")
    if isinstance(value, str):
        return value.strip()
    return value if isinstance(value, Function) else Function(value)


def _invariants(value: Any) -> dict[str, Function] | None:
    if not isinstance(value, Mapping) or not all(
        isinstance(name, str) and (isinstance(function, Function) or callable(function))
        for name, function in value.items()
    ):
        raise ValueError('names with their functions, given in Python as {"name": f}')
    # Copies, since what is compiled for a record is kept as long as it lives.
    own = {name: replace(f) if isinstance(f, Function) else Function(f) for name, f in value.items()}
    return own or None


def _constraints(value: Any) -> tuple[str, ...]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    texts = list(value) if several else [] if value is None else [value]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError('text, such as "copies(C4) == 0" (invariants={"name": f} lets it name a function)')
    return tuple(filter(None, (part.strip() for text in texts for part in text.split(";"))))


def _orders(value: Any) -> str:
    numbers = parse_numbers(as_text(value), "--n", 0, 10**9)  # the plan knows the true limit
    if min(numbers) < 2:
        raise InputError("--n: the graphs of a search have at least 2 vertices.")
    if numbers != list(range(numbers[0], numbers[-1] + 1)):
        raise ValueError("one order or a range such as 12-20")
    return as_text(range(numbers[0], numbers[-1] + 1))


def _sides(value: Any) -> tuple[int, int]:
    sizes = value.split(",") if isinstance(value, str) else np.atleast_1d(value).tolist()
    if len(sizes) != 2:
        raise ValueError("two sizes, such as 16,23")
    one, other = map(number(1, limits.CHECKED_ORDER, whole=True), sizes)
    return one, other


def _symmetry(value: Any) -> Symmetry:
    if value is None or isinstance(value, str):
        return "none" if value is None else value.strip()
    rows = [np.asarray(row).tolist() for row in value] if isinstance(value, Iterable) else []
    if not rows or any(not isinstance(row, list) or sorted(row) != list(range(len(rows[0]))) for row in rows):
        raise InputError("A symmetry's generators must be permutations of the same vertices 0, 1, ..., n-1.")
    return tuple(tuple(map(int, row)) for row in rows)


def _seeds(value: Any) -> str:
    parse_numbers(text := as_text(value), "--seeds", 0, _LARGEST_SEED)
    return text


def _file(value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError("the path of a file")
    return os.fsdecode(value)


def _folder(value: Any) -> Path | Callable[[], Path]:
    if not (callable(value) or isinstance(value, str | os.PathLike)):
        raise ValueError("the path of a folder")
    return value if callable(value) else Path(os.path.expanduser(value))


@dataclass(frozen=True, kw_only=True)
class ProblemOptions(Options):
    """What counts as a witness. One of the first five is given."""

    avoid: str | Iterable[Any] | None = option(None, _patterns)
    conj: int | str | Iterable[int] | None = option(None, lambda value: as_text(parse_bounds(as_text(value))))
    claim: Subject = option(None, _subject, 'A claim to refute, such as "energy >= 2 * sqrt(n - 1)".')
    maximize: Subject = option(None, _subject, "An expression to make large, such as edges.")
    minimize: Subject = option(None, _subject, "An expression to make small.")
    subject_to: str | Iterable[str] = option(
        (), _constraints, 'A constraint, such as "copies(C4) == 0". May be repeated.'
    )
    # Through its text, so that the float 0.1 means one tenth.
    target: float | str | None = option(
        None, lambda value: str(parse_target(str(value))), "The value of the objective that counts as a find."
    )
    connected: bool | None = option(
        None, boolean, "Connected graphs only. Default: for claims, not for objectives."
    )
    space: str = option(
        "auto", one_of(*SPACES), "auto, graphs, trees, bipartite, quotients, templates or digraphs."
    )
    sides: Any = option(None, _sides, "The sizes of the two sides of a bipartite graph, such as 16,23.")
    invariants: Invariants = option(None, _invariants)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sides and self.space not in ("auto", "bipartite"):
            raise InputError("--sides goes with --space=bipartite.")
        if self.sides:
            object.__setattr__(self, "space", "bipartite")

    @property
    def kind(self) -> str:
        """The class of graphs that the space holds."""
        return "graphs" if self.space in ("auto", "quotients", "templates") else self.space

    @property
    def functions(self) -> Mapping[str, Function]:
        """The user's own invariants, as they are once read."""
        return cast(Mapping[str, Function], self.invariants or {})

    def problems(self) -> list[Problem]:
        roles = [name for name in _ROLES if getattr(self, name) is not None]
        if len(roles) != 1:
            raise InputError(_ONE_ROLE)
        role, subject = roles[0], getattr(self, roles[0])
        qualified = self.subject_to or self.target is not None
        if role == "avoid":
            if qualified or self.connected or self.space not in ("auto", "graphs"):
                raise InputError("A colouring takes no constraint, target, class of graphs or other space.")
            return [ColouringProblem(parse_patterns(subject))]
        if role == "conj":
            if qualified or self.connected is False or self.kind == "digraphs":
                raise InputError(
                    "The Laplacian bounds are about connected graphs; state a variant with --claim."
                )
            return [_bound(number, self.kind, self.sides) for number in parse_bounds(subject)]
        return [self._parse(role, subject)]

    def _parse(self, role: str, subject: str | Function, hypotheses: Iterable[str] = ()) -> GraphProblem:
        target = None if self.target is None else str(self.target)
        constraints = (*hypotheses, *self.subject_to)
        stated = (role, subject, constraints, target, self.connected, self.kind)
        return parse_problem(*stated, self.functions, self.sides)


def _bound(number: int, kind: str, sides: tuple[int, int] | None) -> GraphProblem:
    bound = bounds()[number]
    note = f"Bound {number}: {bound.claim}" + _NOTES.get(bound.status, "").format(bound.source)
    problem = parse_problem("claim", bound.claim, kind=kind, sides=sides)
    return replace(problem, name=f"laplacian:{number}", note=note)


@dataclass(frozen=True, kw_only=True)
class PlanOptions(ProblemOptions):
    """A problem, and where to look for its witness."""

    n: int | str | range | None = option(
        None, _orders, "An order, or a range a-b. Left out, the search chooses."
    )
    symmetry: Symmetry = option("auto", _symmetry, "auto, none, or a cycle type such as 3x9 or 2x6+1x3.")
    smallest: bool = option(False, boolean, "After a counterexample, look for one with fewer vertices.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sides and self.n not in (None, order := str(sum(self.sides))):
            raise InputError(f"Those --sides make {order} vertices; leave --n out.")
        if self.sides:
            object.__setattr__(self, "n", str(sum(self.sides)))

    def orders(self, limit: int) -> range | None:
        if self.n is None:
            return None
        numbers = parse_numbers(str(self.n), "--n", 2, limit)
        return range(numbers[0], numbers[-1] + 1)


@dataclass(frozen=True, kw_only=True)
class LoopOptions(Learning, PlanOptions):
    """The options of `cross_entropy`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.space == "templates":
            raise InputError(_NO_NETWORK)


@dataclass(frozen=True, kw_only=True)
class RunOptions(Settings, PlanOptions):
    start: Any = option(
        None, lambda value: value, "A file of graphs to continue from, of this order or a nearby one."
    )
    out: str | os.PathLike | Callable[[], Path] | None = option(
        None, _folder, "The run's folder. Default: a new one under runs/."
    )
    resume: bool = option(False, boolean, "Carry on the run in --out; flags left out are those of that run.")
    pictures: bool = option(True, boolean, "Draw the witnesses and the history.")
    tensorboard: bool = option(False, boolean, "Log to the run's folder; needs tensorboardX.")
    quiet: bool = option(False, boolean)
    each_n: bool = option(False, boolean, "One search and one result for each order of --n.")
    exhaustive: bool = option(False, boolean, "Examine every graph of each order of --n; needs nauty.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.space == "templates" and self.method == "cem":
            raise InputError(_NO_NETWORK)
        if self.each_n and self.smallest:
            raise InputError("--each_n searches every order, so it does not go with --smallest.")
        if self.exhaustive:
            unfit = {
                "colourings": self.avoid is not None,
                f"--space={self.space}": self.space in ("quotients", "templates", "digraphs"),
                "a --symmetry": self.symmetry not in ("auto", "none"),
                "--start": self.start is not None,
            }
            if what := next((name for name, given in unfit.items() if given), None):
                raise InputError(
                    f"--exhaustive examines all graphs, trees or bipartite graphs; it does not take {what}."
                )


@dataclass(frozen=True, kw_only=True)
class SearchOptions(RunOptions):
    seed: int = option(0, number(0, _LARGEST_SEED, whole=True))


@dataclass(frozen=True, kw_only=True)
class SweepOptions(RunOptions):
    seeds: int | str | Iterable[int] = option(
        0, _seeds, "One seed, a list or a range; one search for each. Also --seed."
    )
    claims: str | os.PathLike | None = option(
        None, _file, "A file of claims: one a line, or a CSV with the columns id, statement, hypotheses."
    )

    def claim_of_file(self, statement: str, hypotheses: str = "") -> GraphProblem:
        if any(getattr(self, role) is not None for role in _ROLES):
            raise InputError(_ONE_ROLE)
        return self._parse("claim", statement, _constraints(hypotheses))

    def to_json(self) -> dict[str, Any]:
        """As run.json holds them. Of an object, only the name is kept."""
        passing = ("start", "out", "resume", "quiet")
        return {name: _plain(value) for name, value in vars(self).items() if name not in passing}


def saved_option(name: str, value: Any) -> Any:
    """An option of run.json, in the form in which `to_json` would give it today."""
    field = next((field for field in dataclasses.fields(SweepOptions) if field.name == name), None)
    try:
        return _plain(normalise(field, value)) if field else value
    except InputError:  # such as the name of a policy
        return value


def _plain(value: Any) -> Any:
    if type(value) is tuple:
        return list(map(_plain, value))
    if isinstance(value, Function):
        return value.name
    if type(value) is dict:
        return sorted(value)
    return value if isinstance(value, str | int | float | None) else type(value).__name__
