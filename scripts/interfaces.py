"""Times each command and public function on a small and a large input, as a whole process.

python scripts/interfaces.py [--before CHECKOUT] [--colab PYTHON] [--write]

Run nothing else meanwhile.
"""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

import networkx as nx
from benchmark_cases import INTERFACES, INTRODUCTION, PAGE, TITLES
from measuring import Setup, describe, header, machine, printed, row, run, write_section


class Case(NamedTuple):
    text: str  # as `measuring.run` takes it
    compared: bool = False  # whether the earlier checkout runs it too
    cold: bool = False  # whether it starts with no kernel compiled


TEXT = """`python scripts/interfaces.py` writes this section. Seconds for a whole process in an empty
folder, pictures included; one run each. Where some searches found nothing, the brackets say how many found
something. The claims under `--exhaustive` and at `--n=7` are true, as are some in the files. `many.g6`
holds 5,000 graphs of 16 vertices, `paley.g6` one of 281, and `all.txt` 30 claims. "Before" is the checkout
given as `--before`, here version 0.5.0."""

FOUND = "search(claim='diameter <= n / 2', n={})"
SEEDS = "sweep(claim='wiener <= n * n', n={}, seeds=range({}))"
ORDERS = "sweep(claim='wiener <= 2 * n', n='{}', each_n=True)"
STEP = "jax.jit((loop := cross_entropy(claim='randic >= radius', n={})).step)(loop.init(jax.random.key(0)))"
TRANSITIVITY = "maximize=Function(nx.transitivity, takes='networkx'), subject_to='edges == 2 * n'"
CASES = [
    Case(
        "conjecture --claim='chromatic_number <= 3' --subject_to='is_planar; min_degree == 5; n >= 14'",
        compared=True,
        cold=True,
    ),
    Case("ramsey --graphs=C5,W6 --n=12", compared=True, cold=True),
    Case("laplacian --conj=29 --n=14-16"),
    Case("laplacian --conj=36 --n=150"),
    Case("conjecture --claim='wiener <= n * diameter * radius + edges'"),
    Case("conjecture --claim='radius <= matching_number' --n=7 --time_limit=5", compared=True),
    Case(
        "conjecture --claim='energy + diameter >= 2 * sqrt(edges) + 3 * radius' --n=120 --time_limit=5",
        compared=True,
    ),
    Case("conjecture --claims=three.txt --time_limit=0.5"),
    Case("conjecture --claims=all.txt --time_limit=0.5"),
    Case("conjecture --maximize=spanning_trees --subject_to='edges <= 12' --n=8 --target=384"),
    Case(
        "conjecture --maximize='edge_sum(abs(di - dj))' --n=150 --target=495000 --time_limit=5", compared=True
    ),
    Case("conjecture --claim='radius <= matching_number' --exhaustive --n=2-7"),
    Case("conjecture --claim='chromatic_number <= degeneracy + 1' --exhaustive --n=9"),
    Case("conjecture --maximize=energy --space=trees --n=8-11 --each_n --time_limit=1", compared=True),
    Case("conjecture --maximize=randic --subject_to=is_planar --n=40-45 --each_n --time_limit=0.3"),
    Case("ramsey --graphs=C5,W6 --n=12"),
    Case("ramsey --graphs=K5,K8 --n=90"),
    Case("verify --claim='girth <= 2 * diameter' heawood.g6"),
    Case("verify --claim='domination_number <= matching_number - 2' many.g6"),
    Case("verify --graphs=K8,K8 paley.g6"),
    Case("search(claim='harmonic >= radius + 1', n=9)"),
    Case("search(minimize=lambda a: ((a.sum(0) - 5) ** 2).sum(), n=100, target=0)"),
    Case(f"search({TRANSITIVITY}, connected=True, n=8, target=0.7)"),
    Case(f"search({TRANSITIVITY}, connected=True, n=30, target=0.8)"),
    Case("verify(nx.heawood_graph(), avoid='C4,K8')"),
    Case("verify(nx.hypercube_graph(10), claim='energy <= wiener / n')"),
    Case("read_graphs('heawood.g6')"),
    Case("read_graphs('many.g6')"),
    *(Case(STEP.format(n)) for n in (9, 60)),
    *(Case(f"{FOUND.format(n)}.draw().savefig('a.png')") for n in (9, 240)),
    *(Case(f"{FOUND.format(n)}.paper") for n in (9, 240)),
    *(Case(f"plot_history({SEEDS.format(*size)}).savefig('a.png')") for size in ((9, 2), (40, 100))),
    *(
        Case(f"{figure}({ORDERS.format(orders)}).savefig('a.png')")
        for figure in ("plot_orders", "gallery")
        for orders in ("6-8", "20-49")
    ),
]


def files() -> dict[str, bytes]:
    graphs = {
        "heawood.g6": [nx.heawood_graph()],
        "many.g6": [nx.connected_watts_strogatz_graph(16, 4, 0.5, seed=seed) for seed in range(5000)],
        "paley.g6": [nx.Graph(nx.paley_graph(281))],
    }
    names = ("diameter", "radius", "energy", "randic", "residue", "matching_number")
    claims = [f"{a} <= {b} + 2\n".encode() for a in names for b in names if a != b]
    lines = {name: [nx.to_graph6_bytes(graph, header=False) for graph in own] for name, own in graphs.items()}
    return {
        name: b"".join(own) for name, own in (lines | {"three.txt": claims[:3], "all.txt": claims}).items()
    }


def timed(case: Case, setup: Setup, inputs: dict[str, bytes]) -> str:
    """A case that was to find its kernels compiled, and did not, is run again."""
    kernels = set(setup.checkout.glob("cem_jax/**/*.nbc"))
    process = run(case.text, setup._replace(kernels=not case.cold), inputs)
    if set(setup.checkout.glob("cem_jax/**/*.nbc")) - kernels:
        process = run(case.text, setup, inputs)
    found, searches = process.total("found"), len(process.results)
    return f"{process.seconds:.1f}" + f" ({found}/{searches})" * (found < searches)


def table(before: Path | None, colab: str | None) -> None:
    now, inputs = Setup(sys.executable, timeout=90), files()
    columns = {"Before": now._replace(checkout=before.resolve())} if before else {}
    columns["Now"] = now
    if colab:
        columns[f"Now, on {describe(colab).split(',')[0]}"] = now._replace(python=colab)
    header("Command or call", *columns)
    for case in CASES:
        cells = [
            timed(case, setup, inputs) if case.compared or name != "Before" else ""
            for name, setup in columns.items()
        ]
        print(*cells, case.text, file=sys.stderr)
        row(f"`{case.text}`" + ", with no kernel compiled" * case.cold, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--before", type=Path, help="a checkout of an earlier version")
    parser.add_argument("--colab", help="a Python that has Colab's versions")
    parser.add_argument("--write", action="store_true", help="replace this section of the page")
    args = parser.parse_args()

    rows = printed(lambda: table(args.before, args.colab))
    print(text := f"## {INTERFACES}\n\n{TEXT}\n{rows}\n{machine(sys.executable)}\n")
    if args.write:
        write_section(PAGE, INTRODUCTION, TITLES, text)


if __name__ == "__main__":
    main()
