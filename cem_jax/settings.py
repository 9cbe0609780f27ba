"""How to search. An option is declared once, here or in options.py, for the library, flags and run.json."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cem_jax import limits
from cem_jax.errors import InputError

PATIENCE = {"hybrid": 60.0, "local": 60.0, "cem": 300.0}  # seconds without a find, where no budget is given

Reader = Callable[[Any], Any]  # gives a value in its normal form, or raises ValueError with what it must be


def option(default: Any, read: Reader, text: str = "", **field_options: Any) -> Any:
    """A field of an options record. `text` is its line of `--help`; without one, it is no flag."""
    return dataclasses.field(default=default, metadata={"read": read, "help": text}, **field_options)


def normalise(field: dataclasses.Field, value: Any) -> Any:
    """Reading a value twice changes nothing, so a saved option can be compared with a new one."""
    if value is None and field.default is None:
        return None
    try:
        return field.metadata["read"](value)
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        raise InputError(f"{field.name} must be {error}, not {value!r:.40}.") from None


@dataclass(frozen=True, kw_only=True)
class Options:
    """A record whose fields are read into their normal forms when it is made."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, normalise(field, getattr(self, field.name)))


def number(low: float, high: float, whole: bool = False) -> Reader:
    def read(value: Any) -> float:
        try:
            parsed = int(value) if whole and str(value).strip().isdecimal() else float(value)
        except (ValueError, TypeError):
            parsed = math.nan
        if not low <= parsed <= high or (whole and parsed % 1):
            raise ValueError(f"{'a whole number' if whole else 'a number'} between {low:,} and {high:,}")
        return int(parsed) if whole else parsed

    return read


def one_of(*choices: str) -> Reader:
    def read(value: Any) -> str:
        if not isinstance(value, str) or value not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return value

    return read


def boolean(value: Any) -> bool:
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise ValueError("True or False")
    return bool(value)


def _widths(value: Any) -> tuple[int, ...]:
    widths = value.split(",") if isinstance(value, str) else np.atleast_1d(value).tolist()
    if not 1 <= len(widths) <= 16:
        raise ValueError("1 to 16 sizes, such as 72,12")
    return tuple(map(number(1, 8192, whole=True), widths))


def _having(*methods: str, kind: str) -> Reader:
    def read(value: Any) -> Any:
        if isinstance(value, type) or not all(hasattr(value, name) for name in methods):
            raise ValueError(kind)
        return value

    return read


@dataclass(frozen=True, kw_only=True)
class Learning(Options):
    """The parameters of the method of arXiv:2403.20055. The defaults are those of its authors' code."""

    batch_size: int = option(
        200, number(1, limits.BATCH, whole=True), "Graphs for each model in each generation of a network."
    )
    learn_share: float = option(0.1, number(1e-9, 1), "The best share of a batch, which trains the network.")
    survive_share: float = option(0.025, number(0, 1), "The best share of a batch, which joins the next.")
    hidden: Sequence[int] = option((72, 12), _widths, "The network's hidden sizes.")
    learning_rate: float = option(0.003, number(0, 1e3), "Of Adam.")
    random_start: float = option(0.005, number(0, 1), "The share of random actions after progress.")
    random_factor: float = option(1.1, number(1, 1e3), "Their growth while the best score stalls,")
    random_wait: int = option(10, number(1, 2**30, whole=True), "after each so many generations,")
    random_max: float = option(0.025, number(0, 1), "up to this share.")
    # From an observation to the logits of the symbols. A module that holds a list has no hash.
    policy: Any = option(None, _having("init", "apply", kind="a flax module"), hash=False)
    optimizer: Any = option(None, _having("init", "update", kind="an optax transformation"))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.random_start > self.random_max:
            raise InputError(f"random_start must be at most random_max, {self.random_max}.")

    @property
    def elites(self) -> int:
        return max(1, round(self.learn_share * self.batch_size))

    @property
    def survivors(self) -> int:
        return max(1, round(self.survive_share * self.batch_size))

    @property
    def learning(self) -> "Learning":
        """These fields alone, which key the networks' compiled programs."""
        return Learning(**{field.name: getattr(self, field.name) for field in dataclasses.fields(Learning)})


@dataclass(frozen=True, kw_only=True)
class Settings(Learning):
    models: int | None = option(None, number(1, limits.MODELS, whole=True), "Independent models. Default: 8.")
    method: str = option("hybrid", one_of(*PATIENCE), "hybrid, cem (the paper's) or local (no network).")
    generations: int | None = option(
        None, number(1, 2**31 - 1, whole=True), "The most generations for one problem and seed."
    )
    time_limit: float | None = option(
        None, number(0.001, math.inf), "The most seconds for one problem and seed, compilation aside."
    )
    stop_on_find: bool = option(True, boolean, "Stop at a witness; otherwise use the whole budget.")
    witnesses: int = option(
        1, number(1, 10**6, whole=True), "How many to collect, distinct up to isomorphism."
    )

    @property
    def model_count(self) -> int:
        assert self.models, "a sweep fills in the default before it searches"
        return self.models
