"""Checks that every graph in FILE is a witness. FILE may be - for standard input.

  python -m experiments.verify --graphs=B4,B5 FILE
  python -m experiments.verify --conj=41 FILE

Reads graph6, matrices, edge and adjacency lists, JSON, GraphML, GML and results.jsonl.
Exit status: 0 if all are witnesses, 1 if one is not, 2 for bad input, 3 if time ran out.
"""

import sys

from absl import flags
from tqdm import tqdm

from cem_jax import verifying
from cem_jax.checks import waiting
from cem_jax.checks.verdict import Verdict
from cem_jax.errors import InputError
from cem_jax.options import ProblemOptions
from cem_jax.sifting import sifted
from experiments import command, option_flags

_LINES = 10  # of each outcome, for a file of many graphs
_LISTED = 200  # graphs at the head of a long file, after which the sieve's word is enough

_GRAPHS = flags.DEFINE_string("graphs", None, "The graph that each colour avoids, such as B4,B5.")
_CONJ = flags.DEFINE_string("conj", None, "The number of a Laplacian bound to refute.")
_DIRECTED = flags.DEFINE_bool("directed", False, "Read digraphs: entry [i, j] is an arc from i to j.")
_TIME_LIMIT = flags.DEFINE_string("time_limit", None, "The most seconds for one graph, compilation aside.")
_OPTIONS = option_flags.define(ProblemOptions, [*option_flags.STATING, "space", "sides"])


def main(argv: list[str]) -> int:
    paths = argv[1:]
    if not paths:
        raise InputError("Name a file of graphs, or - for standard input.")
    stated = {flag.name: flag.value for flag in _OPTIONS}
    problem = verifying.one_problem(_DIRECTED.value, avoid=_GRAPHS.value, conj=_CONJ.value, **stated)
    seconds, statuses = verifying.allowed_seconds(_TIME_LIMIT.value), set()
    for path in paths:
        listing = _Listing()
        # In a log, each update would stay, so there are few.
        interval = 0.2 if sys.stderr.isatty() else 2
        with tqdm(unit=" graphs", delay=1, leave=False, mininterval=interval) as bar, waiting.showing():
            for graph in sifted(path, problem, listing.wants_all):
                if isinstance(graph, int):
                    listing.pass_over(graph)
                else:
                    listing.add(verifying.judge(problem, graph, (), seconds))
                bar.update(listing.count - bar.n if listing.count > 1 else 0)
        if len(paths) > 1:
            print(f"{path}:")
        print(listing)
        statuses |= listing.statuses
    return min(statuses, default=0)


class _Listing:
    """One graph gets all its figures. Of many, neighbours with the same verdict share a line."""

    def __init__(self) -> None:
        self.count = self._witnesses = 0
        self.statuses: set[int] = set()
        self._runs: list[tuple[int, int, Verdict]] = []  # the first and last graph of each line
        self._lines = {True: 0, False: 0}

    def wants_all(self) -> bool:
        """Whether a graph that is no witness could still be listed."""
        return self._lines[False] <= _LINES and self.count < _LISTED

    def pass_over(self, count: int) -> None:
        """So many graphs that are no witnesses."""
        self.count += count
        self.statuses.add(1)

    def add(self, verdict: Verdict) -> None:
        self.count, self._witnesses = self.count + 1, self._witnesses + verdict.found
        if not verdict.found:
            self.statuses.add(3 if verdict == verifying.OUT_OF_TIME else 1)
        first, last, before = self._runs[-1] if self._runs else (0, -1, verdict)
        if last == self.count - 1 and _headline(before) == _headline(verdict):
            self._runs[-1] = (first, self.count, before)
            return
        self._lines[verdict.found] += 1
        if self._lines[verdict.found] <= _LINES:
            self._runs.append((self.count, self.count, verdict))

    def __str__(self) -> str:
        if self.count == 1:
            verdict = self._runs[0][2]
            return "\n".join([_headline(verdict), *(f"  {k}: {v}" for k, v in verdict.figures.items())])
        lines = []
        for first, last, verdict in self._runs:
            lines.append(
                (f"graph {first}" if first == last else f"graphs {first}-{last}") + f": {_headline(verdict)}"
            )
            if comparison := verdict.figures.get("comparison"):
                lines.append(f"  {comparison}")
        if unlisted := self.count - sum(last - first + 1 for first, last, _ in self._runs):
            lines.append(f"{unlisted} more are not listed; cem_jax.verify gives every verdict.")
        return "\n".join([*lines, f"Witnesses: {self._witnesses} of {self.count} graphs."])


def _headline(verdict: Verdict) -> str:
    if verdict == verifying.OUT_OF_TIME:
        return verdict.statement.capitalize()
    outcome = f"Witness ({verdict.check} check)" if verdict.found else "Not a witness"
    return f"{outcome}: {verdict.statement}"


if __name__ == "__main__":
    command.run(main, [_GRAPHS, _CONJ, _DIRECTED, _TIME_LIMIT, *_OPTIONS])
