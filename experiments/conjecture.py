"""Looks for a counterexample to your own claim, or for a graph that makes an expression large or small.

Example: python -m experiments.conjecture --claim="adjacency_eigenvalue(1) * proximity <= n - 1"
"""

from cem_jax.options import SweepOptions
from experiments import command, option_flags, search_flags

_OPTIONS = option_flags.define(SweepOptions, [*option_flags.STATING, "claims"])


def main(argv: list[str]) -> int:
    subjects = ["claim", "claims", "maximize", "minimize"]
    return search_flags.sweep(argv, "conjecture", subjects, **option_flags.given(_OPTIONS))


if __name__ == "__main__":
    command.run(main, [*_OPTIONS, *search_flags.FLAGS], option_flags.vocabulary_help(), search_flags.RARE)
