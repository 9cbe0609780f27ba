"""Looks for counterexamples to conjectured bounds on the largest Laplacian eigenvalue.

Example: python -m experiments.laplacian --conj=41 --models=8
"""

from absl import flags

from experiments import command, search_flags

_CONJ = flags.DEFINE_string(
    "conj", None, "Bounds from 1 to 68, such as 3,15,33-40; or all, refuted, open, proved."
)


def main(argv: list[str]) -> int:
    return search_flags.sweep(argv, "laplacian", ["conj"], conj=_CONJ.value)


if __name__ == "__main__":
    command.run(main, [_CONJ, *search_flags.FLAGS])
