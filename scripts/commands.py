"""Times whole commands, from the start of the process to its end, with no compilation cache.

python scripts/commands.py [TEXT ...]    runs the rows that hold one of these texts
"""

import shlex
import sys

from measuring import header, row, run_command

INDEX = "--claim='adjacency_eigenvalue(1) + matching_number >= sqrt(n-1) + 1'"
NO_C4 = "conjecture --maximize=edges --subject_to='copies(C4) == 0'"
BOUND_41 = "edge_max(2 + (mi + mj) - (di + dj) + sqrt(2*(di**2 + dj**2) - 4*(mi + mj) + 4))"
STEADY = "--n=20 --space=graphs --symmetry=none --nostop_on_find --time_limit=3"
COMMANDS = [
    "laplacian --conj=41 --models=8",
    *(f"laplacian --conj=refuted --seed={seed}" for seed in range(5)),
    "laplacian --conj=proved --time_limit=1.5",
    *(f"ramsey --graphs=B{k},B{k + 1} --n={4 * k + 2}" for k in (5, 6, 7)),
    "ramsey --graphs=K2_5,K3_5 --n=21",
    f"laplacian --conj=41 {STEADY}",
    f"conjecture --claim='laplacian_eigenvalue(1) <= {BOUND_41}' {STEADY}",
    f"conjecture {INDEX} --n=19",
    f"conjecture {INDEX}",
    "conjecture --claim='proximity + distance_eigenvalue(floor(2*diameter/3)) > 0'"
    " --space=trees --n=203 --time_limit=600",
    "conjecture --claim='adjacency_eigenvalue(2) <= harmonic'",
    "conjecture --claim='-adjacency_eigenvalue(-2) <= harmonic'",
    "conjecture --claim='adjacency_eigenvalue(1) * proximity <= n - 1'",
    "conjecture --claim='adjacency_eigenvalue(1) - independence_number >= sqrt(n-1) - n + 1'",
    "conjecture --claim='energy <= 2 * matching_number * sqrt(max_degree)'"
    " --subject_to='max_degree >= 3; max_degree <= 5'",
    "conjecture --claim='adjacency_eigenvalue(1) <= (sqrt(8*edges + 1) - 1)/2' --time_limit=15",
    "conjecture --claim='laplacian_eigenvalue(1) <= edge_max(di + dj)' --time_limit=15",
    "conjecture --maximize=edges --subject_to='copies(K3) == 0' --n=20 --target=100",
    *(f"{NO_C4} --n={n} --target={edges}" for n, edges in {20: 46, 25: 63, 30: 85, 33: 96}.items()),
    *(
        f"{NO_C4} --subject_to='copies(K3) == 0' --n={n} --target={edges}"
        for n, edges in {20: 41, 30: 76, 40: 120, 50: 175}.items()
    ),
    "conjecture --maximize='laplacian_eigenvalue(-2)' --subject_to='min_degree == 3; max_degree == 3'"
    " --n=40 --symmetry=none --target=0.5",
    "conjecture --minimize=diameter --subject_to='max_degree <= 3' --n=36 --target=4",
]

if __name__ == "__main__":
    header("`python -m experiments.`...", "Found", "n", "Score", "Search, s", "Process, s", "Graphs a second")
    for command in COMMANDS:
        if any(text in command for text in sys.argv[1:] or [""]):
            process = run_command(*shlex.split(command))
            results = process.results
            seconds, evaluations = (
                sum(result[key] for result in results) for key in ("seconds", "evaluations")
            )
            found = f"{sum(result['found'] for result in results)}/{len(results)}"
            graph = (results[0]["n"], f"{results[0]['score']:.4g}") if len(results) == 1 else ("", "")
            row(
                f"`{command}`",
                found,
                *graph,
                f"{seconds:.2f}",
                f"{process.seconds:.1f}",
                f"{evaluations / seconds:.2g}",
            )
