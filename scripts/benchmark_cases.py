"""The tables of docs/benchmarks.md. A case is a command, a script or a call of the library."""

from typing import NamedTuple

from measuring import ROOT


class Table(NamedTuple):
    measure: str  # the function of benchmark.py that makes its rows
    title: str
    text: str
    cases: list[str]


PAGE = ROOT / "docs/benchmarks.md"
INTERFACES = "Every command and function"  # the section of interfaces.py
INTRODUCTION = """# Benchmarks

`python scripts/benchmark.py` writes this page from `scripts/benchmark_cases.py`. Every case runs in a process
of its own, one at a time. Unless stated it has no cache of JAX's programs, but has Numba's kernels compiled.
Machines differ by a factor of two or more, so compare within a table. Each ends with the release that was measured;
"0.1.0" is commit 83e8394, run in turn with that release on the same JAX.
Only "On a GPU" was measured on one, and nothing on a TPU. [The Ramsey table](ramsey-table.md) has a page of its own.
"""

INDEX = "--claim='adjacency_eigenvalue(1) + matching_number >= sqrt(n-1) + 1'"
TRUE = "conjecture --claim='laplacian_eigenvalue(1) <= edge_max(di + dj)' --time_limit=15"
FREE = "space='graphs', symmetry='none'"
STEADY = (
    "laplacian --conj=41 --n=20 --space=graphs --symmetry=none --nostop_on_find --nopictures --time_limit=5"
)
RATES = [
    f"conj=41, n=20, {FREE}",
    f"maximize='adjacency_eigenvalue(2)', n=30, {FREE}",
    f"avoid='B4,B5', n=19, {FREE}",
    f"avoid='K4,K5', n=25, {FREE}",
]
MORE_RATES = [
    "conj=44, space='quotients'",
    f"maximize='edges', subject_to='copies(C4) <= 1', n=30, {FREE}",
    "maximize='wiener * matching_number', n=40, space='trees'",
]
NP_HARD = f"claim='independence_number * adjacency_eigenvalue(1) >= sqrt(n-1)', n=20, {FREE}"

TABLES = [
    Table(
        "rows",
        "Files of conjectures",
        "`conjecture --claims` on the rows of these statuses, with seed 0. `conjectures.csv` has conjectures from the\n"
        "literature and fitted ones from other people's benchmarks, transcribed by a model; `machine_conjectures.csv` is\n"
        "from AutoGraphForge (github.com/JanPastorek/AutoGraphForge, MIT). Neither is in this repository. The search was\n"
        "tuned on the harder literature rows. The first two runs begin with no kernel compiled.",
        [
            "refute_rows.py conjectures.csv refuted --time_limit=30 --nopictures",
            "refute_rows.py machine_conjectures.csv refuted --time_limit=1",
            "refute_rows.py conjectures.csv proved --time_limit=2 --nopictures",
            "refute_rows.py conjectures.csv refuted --smallest --time_limit=1.5 --nopictures",
            "verify_rows.py conjectures.csv",
        ],
    ),
    Table(
        "from_cold",
        "Starting with no cache",
        "Seconds for the whole process, pictures included, with no kernel compiled either; medians over seeds 0 to 2.\n"
        "The last claim is true, and is run once.",
        [
            "laplacian --conj=41 --models=8",
            "laplacian --conj=refuted",
            f"conjecture {INDEX}",
            TRUE,
        ],
    ),
    Table(
        "from_warm",
        "Starting with a warm cache",
        "Seconds from the end of `import jax` to the end of the process. The cache has been filled by the first\n"
        "case, a true claim that shares its invariants with the others. Each of them is run once, and is new to it.",
        [
            "conjecture --claim='adjacency_eigenvalue(1) + adjacency_eigenvalue(2) + laplacian_eigenvalue(1)"
            " + proximity + diameter + energy + matching_number + independence_number >= -n' --time_limit=12",
            "conjecture --claim='adjacency_eigenvalue(1) * proximity <= n - 1'",
            "conjecture --claim='remoteness * n <= 3 * radius + edges'",
            "conjecture --claim='energy <= 2 * matching_number * sqrt(max_degree)' --subject_to='max_degree >= 3'",
            "conjecture --claim='laplacian_eigenvalue(1) * diameter >= n + randic'",
            f"conjecture {INDEX}",
            "conjecture --claim='adjacency_eigenvalue(1) - independence_number >= sqrt(n-1) - n + 1'",
            "conjecture --claim='adjacency_eigenvalue(2) <= harmonic'",
        ],
    ),
    Table(
        "many_claims",
        "Many claims in one process",
        "Claim i is `energy + matching_number + diameter + adjacency_eigenvalue(1) <= i/100` at n=10, through the\n"
        "library. Version 0.1.0 gets 12 claims, since it compiles each and cannot survive 170.",
        ["many_claims.py"],
    ),
    Table(
        "overshoot",
        "Time limits",
        "Seconds for the whole process, and in brackets without its compilation, which the limit leaves out.\n"
        "Starting, checking and saving are included.",
        [
            "conjecture --minimize=independence_number --subject_to='max_degree <= 8' --n=200 --time_limit=2",
            "conjecture --maximize=independence_number --n=200 --time_limit=2",
            "conjecture --maximize='copies(C8)' --n=32 --time_limit=2",
            "conjecture --maximize=energy --n=20 --models=1024 --time_limit=3",
        ],
    ),
    Table(
        "rates",
        "Sustained rates",
        "Graphs a second over 2 s, the better of two runs.\n"
        "On trees of over 32 vertices the matching number is scored by its kernel and not in a compiled loop, which explains the last row.",
        [
            *(f"{case}, method='{method}'" for case in RATES[:2] for method in ("cem", "local")),
            *(f"{case}, method='cem'" for case in RATES[2:]),
            *(f"{case}, method='local'" for case in MORE_RATES),
        ],
    ),
    Table(
        "on_a_gpu",
        "On a GPU",
        "`python scripts/accelerator.py CASE`. Round trips are the copies to the host that the profiler sees in a step of\n"
        "the walkers or a generation of the networks. The peak is XLA's own figure for that program. The rate is of the whole\n"
        "search over 5 s, with the GPU's program compiled. [Accelerators](accelerators.md) sets these beside a CPU's.",
        [
            f"{RATES[0]}, method='local', models=8",
            f"{RATES[0]}, method='cem', models=8",
            *(f"{case}, method='local', models=256" for case in (*RATES[:2], *MORE_RATES, NP_HARD)),
            *(f"{case}, method='cem', models=256" for case in RATES),
        ],
    ),
    Table(
        "against_rlgt",
        "Throughput against RLGT",
        f"`{STEADY}`,\nwith the flags below; medians of three rounds. RLGT 1.0.1 has the same layers, no dropout, a"
        " batched NumPy score, and one\nsingle-threaded process on each core. `local` scores graphs without a"
        " network, so its ratio is not like for like.",
        [
            "--method=cem",
            "--method=cem (one core)",
            "--method=cem --models=80",
            "--method=cem --batch_size=2000",
            "--method=local",
            "--method=local (one core)",
        ],
    ),
    Table(
        "paper",
        "The paper's results, by the paper's method",
        "Searches of three that found a witness within 60 s, and their median time without compilation.",
        [
            "conj=41, n=20",
            "avoid='W5,W7', n=13",
            "avoid='K2_5,K3_5', n=19",
            "avoid='B3,B6', n=16",
            "avoid='B4,B5', n=17",
        ],
    ),
    Table(
        "methods",
        "Fast scores",
        "Searches of five that found a witness within 20 s, and their median time without compilation. The network stays off, so\n"
        "the two methods take the same steps.",
        [
            *(f"conj={bound}, n=20, {FREE}" for bound in (17, 66)),
            "claim='adjacency_eigenvalue(1) + matching_number >= sqrt(n-1) + 1'",
            "maximize=Function(nx.wiener_index, takes='networkx'), connected=True, n=14, target=455",
            "maximize='chromatic_number - clique_number', n=24, target=3",
        ],
    ),
    Table(
        "slow_scores",
        "Slow scores",
        "Twelve functions in NumPy, padded to 2 ms a call and maximized on connected graphs, with the defaults. A bound's target is a\n"
        "counterexample; any other is the median of what `local` reached in 5,000 calls with three other seeds. † marks those chosen\n"
        "after the design was fixed. Figures are geometric means over five seeds.\n\n"
        "The first table has the calls until the target; a miss counts as 10,000 for `hybrid`, 20,000 for `local` and 40,000 for 0.1.0.\n"
        '"Carried" is `hybrid` with the weights, and no graph, of 1,000 calls at n - 1; those calls are not counted. The second has the\n'
        "seconds of a whole process, compilation included, with the calls spread over both cores and a limit of 20 s.",
        ["slow_scores.py calls --carried", "slow_scores.py clock"],
    ),
    Table("exhaustive", "Every graph", "Whole processes, with nauty 2.8.6.", ["exhaustive.py"]),
    Table(
        "extremal",
        "Extremal records",
        "The table of records is not in this repository. The search was tuned on rows outside this third.",
        [
            "extremal_table.py extremal_records.csv",
            "conjecture --maximize=edges --subject_to='girth >= 5' --n=20-32 --each_n --time_limit=10",
        ],
    ),
    Table(
        "commands",
        "Published counterexamples, at their own orders",
        '"Process" includes starting Python, compilation and the pictures.',
        [
            f"conjecture {INDEX} --n=19",
            f"conjecture {INDEX} --smallest --time_limit=20",
            "conjecture --claim='proximity + distance_eigenvalue(floor(2*diameter/3)) > 0' --space=trees --n=203"
            " --time_limit=120",
        ],
    ),
    Table(
        "invariants",
        "Invariants",
        "Microseconds a graph on one core, on random trees with more edges: on the host, and after a slash inside a compiled\n"
        "loop. Times include the degrees and distances that an invariant needs. A dagger marks where an NP-hard\n"
        "invariant stopped at its budget of 3 ms on some graph.",
        ["invariant_costs.py 12 20 50"],
    ),
    Table(
        "outcomes",
        "Long runs",
        "`kills.py` sends SIGKILL at random moments of a sweep, and resumes it each time. Bound 44 is open.",
        ["kills.py 15", "memory.py laplacian --conj=44 --time_limit=125 --nopictures"],
    ),
]
TITLES = [INTERFACES, *(table.title for table in TABLES)]
