"""What a search returns, and its line in results.jsonl."""

import base64
import html
import io
import itertools
import math
import textwrap
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import networkx as nx
import numpy as np

from cem_jax.checks.verdict import Verdict
from cem_jax.coverage import OrderReport, describe, spans
from cem_jax.drawing import paper, plots, portraits
from cem_jax.functions import as_networkx
from cem_jax.history import History
from cem_jax.notation.graph6 import from_graph6, to_graph6
from cem_jax.notation.latex import latex_matrix
from cem_jax.notation.typesetting import Typeset

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PLAIN = ("problem", "seed", "method", "seconds", "compile_seconds", "generations", "evaluations", "reason")
_OPTIONAL = ("claim", "invariants", "order")  # in a line only where they hold something
_WIDTH = 100  # characters, at which the lines of a construction are wrapped
_PRINTED_GRAPH6, _PRINTED_MATRIX = 64, 40  # vertices of the largest colouring that is printed in each form


class Key(NamedTuple):
    """What tells one search of a run from another. An id alone does not, since its row may be edited."""

    problem: str
    claim: str
    seed: int
    order: int = 0  # with --each_n


def pack(matrix: np.ndarray) -> bytes:
    """A sweep holds thousands of results, and a matrix of 500 vertices would take two megabytes."""
    return zlib.compress(matrix.astype(np.uint8).tobytes(), 1)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One search's witness or, if it has none, its best graph. Each of `witnesses` is a `Result` too."""

    problem: str
    seed: int
    method: str
    colours: int  # 0 for a graph that is no colouring
    directed: bool
    packed: bytes  # the matrix
    verdict: Verdict
    structure: dict[str, Any]  # the space, and the symmetry or quotient, that the graph came from
    rank: float  # the search's own score for it, where higher is better
    seconds: float
    compile_seconds: float
    generations: int
    evaluations: int
    reason: str = ""  # why the search ended
    witnesses: tuple["Result", ...] = ()
    history: History = field(default_factory=History.empty)
    claim: str = ""  # its text, where `problem` is its id in a file of claims
    invariants: dict[str, float | None] = field(default_factory=dict)  # the user's own, on this graph
    typeset: Typeset | None = None  # the problem; a line of results.jsonl does not hold it
    order: int = 0  # with `each_n`, the order that was searched
    coverage: tuple[OrderReport, ...] = ()  # of a claim that survived, and of an exhaustive search
    exhausted: tuple[int, ...] | None = None  # the orders in which that decided every graph
    by_order: tuple["Result", ...] = ()  # from `search` with `each_n`: the results of all orders

    @property
    def key(self) -> Key:
        return Key(self.problem, self.claim, self.seed, self.order)

    @property
    def matrix(self) -> np.ndarray:
        entries = np.frombuffer(zlib.decompress(self.packed), np.uint8)
        return entries.reshape(math.isqrt(len(entries)), -1).astype(int)

    @property
    def found(self) -> bool:
        return self.verdict.found

    @property
    def score(self) -> float | None:
        return self.verdict.score

    @cached_property
    def n(self) -> int:
        return len(self.matrix)

    @cached_property
    def graph6(self) -> str | None:
        """None for a digraph, and for more than two colours."""
        return None if self.directed or self.colours > 2 else to_graph6(self.matrix)

    @property
    def graph(self) -> nx.Graph:
        """With two colours, the edges of colour 1. With more, all edges, each with its `colour`."""
        if self.colours > 2:
            matrix, pairs = self.matrix, itertools.combinations(range(self.n), 2)
            return nx.Graph((i, j, {"colour": int(matrix[i, j])}) for i, j in pairs)
        return as_networkx(self.matrix, self.directed)

    @property
    def latex(self) -> str:
        """The matrix. Above it, as comments, a colouring has its construction."""
        return latex_matrix(self.matrix, [self.headline, *self._wrapped()] if self.construction else ())

    @property
    def paper(self) -> str:
        """A whole LaTeX document about a witness: the proposition, the construction and a drawing."""
        return paper.document(self)

    @property
    def construction(self) -> list[str]:
        """A colouring as a paper would give it, in lines of plain text; none if the search gave none."""
        return list(self.structure.get("construction", ()))

    def _wrapped(self) -> list[str]:
        wrapper = textwrap.TextWrapper(_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        return [piece for line in self.construction for piece in wrapper.wrap(line)]

    @property
    def text(self) -> str:
        """The graph in a form that `verify` reads."""
        return self.graph6 or "\n".join(" ".join(map(str, row)) for row in self.matrix.tolist())

    @property
    def description(self) -> str:
        """The graph in words, if it is a well-known one or a template."""
        words = self.structure.get("description", "")
        return words if words and "=" not in words else self.structure.get("name") or words

    @property
    def headline(self) -> str:
        if not self.found:
            return f"{self.problem}: nothing found"
        return self.verdict.statement if self.colours else f"{self.problem}: {self.verdict.statement}"

    def draw(self, ax: "Axes | None" = None, layout: Any = "auto") -> "Figure":
        return portraits.draw(self, ax, layout)

    def plot_history(self) -> "Figure":
        return plots.plot_history([self])

    def to_json(self) -> dict[str, Any]:
        line = {name: getattr(self, name) for name in _PLAIN} | {"n": self.n, "found": self.found}
        line |= {
            "check": self.verdict.check,
            "score": _finite(self.score),
            "statement": self.verdict.statement,
        }
        line |= {"graph6": self.graph6} if self.graph6 else {"matrix": self.matrix.tolist()}
        line |= {"colours": self.colours, "directed": self.directed, "rank": _finite(self.rank)}
        line |= {name: getattr(self, name) for name in _OPTIONAL if getattr(self, name)}
        line |= {} if self.exhausted is None else {"exhausted": list(self.exhausted)}
        line |= {"coverage": [report.to_json() for report in self.coverage]} if self.coverage else {}
        return line | {"figures": self.verdict.figures, "structure": self.structure}

    @staticmethod
    def from_json(line: dict[str, Any]) -> "Result":
        return Result(
            **{name: line[name] for name in (*_PLAIN, "colours", "directed", "structure")},
            **{name: line[name] for name in _OPTIONAL if name in line},
            packed=pack(np.array(from_graph6(line["graph6"]) if "graph6" in line else line["matrix"], int)),
            verdict=Verdict(line["check"], line["score"], line["statement"], line["figures"]),
            rank=-math.inf if line["rank"] is None else line["rank"],
            coverage=tuple(OrderReport(**report) for report in line.get("coverage", ())),
            exhausted=tuple(line["exhausted"]) if "exhausted" in line else None,
        )

    def __repr__(self) -> str:
        return f"<{self.headline}; n={self.n}, seed {self.seed}, {self.seconds:.2f} s>"

    def __str__(self) -> str:
        return self.report("in this result's `matrix`")

    def report(self, whereabouts: str | None = None) -> str:
        """All the facts. A large colouring's matrix is left out if its `whereabouts` are given, and
        long lists are then cut short.
        """
        facts: dict[str, Any] = {"claim": self.claim} if self.claim else {}
        if not self.found:
            facts["best graph"] = self.verdict.statement
        facts |= {name: self.structure[name] for name in ("name", "description") if name in self.structure}
        facts["vertices"] = self.n
        if self.score is not None and not (self.colours and self.found):
            facts["score"] = f"{self.score + 0:.12g}"
        if self.found:
            facts["check"] = self.verdict.check
        facts |= {name: value for name, value in self.verdict.figures.items() if name != "n"}
        unlisted = ("parts", "generators", "construction")
        facts |= {k.replace("_", " "): v for k, v in self.structure.items() if k not in unlisted}
        if facts.get("description") == facts.get("name"):
            facts.pop("description", None)
        if self.construction:
            facts["construction"] = "".join(f"\n    {line}" for line in self._wrapped())
        if self.exhausted is not None:
            facts["exhausted"] = f"n = {spans(self.exhausted)}" if self.exhausted else "no order"
        facts |= describe(self.coverage, brief=bool(whereabouts))
        scored = f"{self.evaluations:,} graphs scored"
        facts["search"] = f"seed {self.seed}, generation {self.generations:,}, {scored}"
        facts["time"] = f"{self.seconds:.2f} s, and {self.compile_seconds:.1f} s of compilation"
        if self.reason:
            facts["ended"] = f"because {self.reason}"
        if whereabouts and self.colours and self.n > (_PRINTED_GRAPH6 if self.graph6 else _PRINTED_MATRIX):
            facts["matrix"] = f"{self.n} x {self.n}, {whereabouts}"
        else:
            facts |= {"graph6": self.graph6} if self.graph6 else {"matrix": "\n" + self.text}
        return "\n".join([self.headline, *(f"  {name}: {value}" for name, value in facts.items())])

    def _repr_html_(self) -> str:
        picture = io.BytesIO()
        self.draw().savefig(picture, format="png", dpi=100)
        source = "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
        return f'<pre style="white-space: pre-wrap">{html.escape(str(self))}</pre><img src="{source}">'


def _finite(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None
