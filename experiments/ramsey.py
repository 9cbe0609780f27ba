"""Looks for colourings that bound a Ramsey number from below. With no --n, or a range, it climbs.

Example: python -m experiments.ramsey --graphs=B4,B5 --n=18
"""

from absl import flags

from experiments import command, search_flags

_GRAPHS = flags.DEFINE_string(
    "graphs", None, "The graph each colour avoids: K5, K2_5, B4, W5, C6, P4, J5, g6:..."
)


def main(argv: list[str]) -> int:
    return search_flags.sweep(argv, "ramsey", ["avoid"], avoid=_GRAPHS.value)


if __name__ == "__main__":
    command.run(main, [_GRAPHS, *search_flags.FLAGS])
