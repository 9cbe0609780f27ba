"""Looks for a counterexample to your own claim, or for a graph that makes an expression large or small.

Example: python -m experiments.conjecture --claim="adjacency_eigenvalue(1) * proximity <= n - 1"
"""

from experiments import command, question_flags, search_flags


def main(argv: list[str]) -> int:
    goals = ["claim", "maximize", "minimize"]
    return search_flags.sweep(argv, "conjecture", goals, **question_flags.question_arguments())


if __name__ == "__main__":
    command.run(main, question_flags, search_flags)
