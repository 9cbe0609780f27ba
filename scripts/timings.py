"""Times each command and public function on a small and a large input, each in a process of its own.

python scripts/timings.py [TEXT ...]    runs the rows that hold one of these texts
"""

import shlex
import subprocess
import sys
import tempfile
import time

import networkx as nx
from measuring import header, row

import cem_jax

FILES = {
    "petersen.g6": [nx.petersen_graph()],
    "many.g6": [nx.gnp_random_graph(12, 0.4, seed) for seed in range(2000)],
    "large.g6": [nx.connected_watts_strogatz_graph(600, 6, 0.2, seed=0)],
    "paley.g6": [nx.Graph(nx.paley_graph(101))],
    "bipartite.g6": [nx.bipartite.random_graph(12, 12, 0.8, seed=0)],
}
COMMANDS = [
    "laplacian --conj=50",
    "laplacian --conj=15 --n=90",
    "ramsey --graphs=C5,K4 --n=12",
    "ramsey --graphs=K3,K8 --n=27",
    "ramsey --graphs=B12,B13 --n=50",
    "ramsey --graphs=K3,J6 --time_limit=2",
    "conjecture --claim='wiener <= 3 * n * radius'",
    "conjecture --minimize=diameter --subject_to='max_degree <= 4' --n=80 --target=4",
    "verify --conj=50 petersen.g6",
    "verify --conj=50 many.g6",
    "verify --conj=50 large.g6",
    "verify --claim='energy <= n' large.g6",
    "verify --graphs=K6,K6 paley.g6",
    "verify --graphs=K15,C11 bipartite.g6",
]
CALLS = [
    "search(avoid='C4,K4', n=9)",
    "search(maximize=lambda a: (a @ a @ a).trace() - 9 * a.sum(), n=60, target=1)",
    "search(maximize=Function(nx.wiener_index, takes='networkx'), n=12, target=286)",
    "search(avoid='K3,K5', n=11, witnesses=100)",
    "sweep(avoid='B2,B4', n=12, seeds=range(3))",
    "sweep(avoid='B2,B4', n=12, seeds=range(30), out='run')",
    "cross_entropy(avoid='K3,K4', n=8).init(jax.random.key(0))",
    "jax.jit((loop := cross_entropy(conj=50, n=40)).step)(loop.init(jax.random.key(0)))",
    "verify(nx.cycle_graph(5), avoid='K3,K3')",
    "verify(nx.grid_2d_graph(30, 30), claim='laplacian_eigenvalue(-2) * diameter >= 1')",
    "read_graphs('petersen.g6')",
    "read_graphs('many.g6')",
    "search(conj=50).draw().savefig('a.png')",
    "search(conj=22, space='quotients', n='200-400').draw().savefig('a.png')",
]
MOST_SECONDS = 90


def timed(arguments: list[str], folder: str) -> str:
    start = time.perf_counter()
    try:
        done = subprocess.run(
            [sys.executable, *arguments], cwd=folder, capture_output=True, timeout=MOST_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"over {MOST_SECONDS}"
    if done.returncode > 1 or b"Traceback" in done.stderr:
        return "refused"
    return f"{time.perf_counter() - start:.1f}" + ", nothing found" * (b"nothing found" in done.stdout)


def main() -> None:
    rows = {command: ["-m", *shlex.split(f"experiments.{command}")] for command in COMMANDS}
    for call in CALLS:
        names = ", ".join(name for name in cem_jax.__all__ if f"{name}(" in call)
        imports = f"from cem_jax import {names}; import networkx as nx" + ", jax" * ("jax." in call)
        rows[call] = ["-c", f"{imports}; {call}"]
    header("Command or call", "Process, s")
    with tempfile.TemporaryDirectory() as folder:
        for name, graphs in FILES.items():
            with open(f"{folder}/{name}", "wb") as file:
                file.writelines(nx.to_graph6_bytes(graph, header=False) for graph in graphs)
        for text, arguments in rows.items():
            if any(part in text for part in sys.argv[1:] or [""]):
                row(f"`{text}`", timed(arguments, folder))


if __name__ == "__main__":
    main()
