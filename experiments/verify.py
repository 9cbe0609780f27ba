"""Checks that every graph in FILE is a witness. FILE may be - for standard input.

  python -m experiments.verify --graphs=B4,B5 FILE
  python -m experiments.verify --conj=41 FILE

Reads graph6, sparse6, matrices, edge lists and results.jsonl.
Exit status: 0 if all are witnesses, 1 if one is not, 2 for bad input.
"""

from collections.abc import Sequence
from itertools import groupby

from absl import flags

from cem_jax.checks.verdict import Verdict
from cem_jax.errors import InputError
from cem_jax.verifying import verify
from experiments import command, question_flags

_GRAPHS = flags.DEFINE_string("graphs", None, "The graph that each colour avoids, such as B4,B5.")
_CONJ = flags.DEFINE_string("conj", None, "The number of a Laplacian bound to refute.")
_DIRECTED = flags.DEFINE_bool("directed", False, "Read digraphs: entry [i, j] is an arc from i to j.")


def main(argv: list[str]) -> int:
    paths = argv[1:]
    if not paths:
        raise InputError("Name a file of graphs, or - for standard input.")
    arguments = question_flags.question_arguments()
    all_found = True
    for path in paths:
        verdicts = verify(path, avoid=_GRAPHS.value, conj=_CONJ.value, directed=_DIRECTED.value, **arguments)
        if len(paths) > 1:
            print(f"{path}:")
        _report(verdicts)
        all_found &= all(verdict.found for verdict in verdicts)
    return 0 if all_found else 1


def _report(verdicts: Sequence[Verdict]) -> None:
    """One graph gets all its figures. Of many, neighbours with the same verdict share a line."""
    if len(verdicts) == 1:
        print(_headline(verdicts[0]))
        for name, value in verdicts[0].figures.items():
            print(f"  {name}: {value}")
        return
    last = 0
    for headline, group in groupby(verdicts, key=_headline):
        alike = list(group)
        first, last = last + 1, last + len(alike)
        print(f"graph {first}: {headline}" if first == last else f"graphs {first}-{last}: {headline}")
        if comparison := alike[0].figures.get("comparison"):
            print(f"  {comparison}")
    print(f"Witnesses: {sum(verdict.found for verdict in verdicts)} of {len(verdicts)} graphs.")


def _headline(verdict: Verdict) -> str:
    outcome = f"Witness ({verdict.check} check)" if verdict.found else "Not a witness"
    return f"{outcome}: {verdict.statement}"


if __name__ == "__main__":
    command.run(main, question_flags)
