"""Checks that every graph in FILE is a witness. FILE may be - for standard input.

  python -m experiments.verify --graphs=B4,B5 FILE
  python -m experiments.verify --conj=41 FILE

Reads graph6, matrices, edge and adjacency lists, JSON, GraphML, GML and results.jsonl.
Exit status: 0 if all are witnesses, 1 if one is not, 2 for bad input, 3 if time ran out.
"""

import sys
from collections.abc import Sequence
from itertools import groupby

from absl import flags
from tqdm import tqdm

from cem_jax import verifying
from cem_jax.checks import waiting
from cem_jax.checks.verdict import Verdict
from cem_jax.errors import InputError
from cem_jax.options import ProblemOptions
from experiments import command, option_flags

_LINES = 10  # of each outcome, for a file of many graphs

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
        graphs = list(verifying.named_graphs(path, problem))
        # In a log, each update would stay, so there are few.
        interval = 0.2 if sys.stderr.isatty() else 2
        shown = tqdm(
            graphs, unit=" graphs", delay=1, leave=False, mininterval=interval, disable=len(graphs) == 1
        )
        with waiting.showing():
            verdicts = [verifying.judge(problem, matrix, names, seconds) for matrix, names in shown]
        if len(paths) > 1:
            print(f"{path}:")
        _report(verdicts)
        statuses |= {3 if v == verifying.OUT_OF_TIME else 1 for v in verdicts if not v.found}
    return min(statuses, default=0)


def _report(verdicts: Sequence[Verdict]) -> None:
    """One graph gets all its figures. Of many, neighbours with the same verdict share a line."""
    if len(verdicts) == 1:
        print(_headline(verdicts[0]))
        for name, value in verdicts[0].figures.items():
            print(f"  {name}: {value}")
        return
    last, lines, unlisted = 0, {True: 0, False: 0}, 0
    for headline, group in groupby(verdicts, key=_headline):
        alike = list(group)
        first, last = last + 1, last + len(alike)
        lines[alike[0].found] += 1
        if lines[alike[0].found] > _LINES:
            unlisted += len(alike)
            continue
        print(f"graph {first}: {headline}" if first == last else f"graphs {first}-{last}: {headline}")
        if comparison := alike[0].figures.get("comparison"):
            print(f"  {comparison}")
    if unlisted:
        print(f"{unlisted} more are not listed; cem_jax.verify gives every verdict.")
    print(f"Witnesses: {sum(verdict.found for verdict in verdicts)} of {len(verdicts)} graphs.")


def _headline(verdict: Verdict) -> str:
    if verdict == verifying.OUT_OF_TIME:
        return verdict.statement.capitalize()
    outcome = f"Witness ({verdict.check} check)" if verdict.found else "Not a witness"
    return f"{outcome}: {verdict.statement}"


if __name__ == "__main__":
    command.run(main, [_GRAPHS, _CONJ, _DIRECTED, _TIME_LIMIT, *_OPTIONS])
