"""Sets the witnesses in results/ beside the known bounds.

python scripts/results_page.py > docs/results.md
"""

from campaign import kept
from measuring import header, row

from cem_jax.notation.bounds import bounds
from cem_jax.notation.ramsey_records import Record, records

INTRODUCTION = """# Results

{summary}

`scripts/results_page.py` writes this page from `results/`, which `scripts/campaign.py` fills. Each line there holds
a witness and, as a rule, the command that found it. The tests check every one. A search is random, so
another release may need another seed or more time to find its like. A `--start` there is an earlier colouring of ours. To confirm a witness yourself:

```sh
grep '"ramsey:B4,B8"' results/ramsey.jsonl | python -m experiments.verify --graphs=B4,B8 -
```
"""
CAUTION = """\
The known bounds were compiled in January 2027 from abstracts, public witness files and pages that quote
revision 18 of Radziszowski's survey *Small Ramsey Numbers* (DS1.18), not from the survey itself. Some are
unrefereed and some merely follow by monotonicity. So a bound above one is above the best bound known to
us, and may not be new."""

ABOVE, BLANK = "above its entry", "fills a blank"
# What is known of the survey's cells, beyond the source that the table gives.
STANDINGS = {
    **dict.fromkeys(["W7,W8", "C4,C4,C4,K4"], ABOVE),
    **dict.fromkeys(["B4,B8", "B5,B8", "B6,B9", "B4,B10", "B5,B10"], BLANK),
    **dict.fromkeys(["K2_6,K2_13", "K2_5,K2_14", "K2_4,K2_15", "K2_5,K2_15", "K2_6,K2_15"], BLANK),
    "W6,K6": "uncertain: arXiv:2604.13850, which we have not seen, may do better",
    "K3,K3,K3,K7": "uncertain: above its entry, but three copies of a colouring for R(3,3,7) >= 85 may do better",
}


def name(record: Record) -> str:
    return ",".join(record.graphs)


def standing(record: Record) -> str:
    by_source = ABOVE if record.source.startswith("DS1.18") else "uncertain: its entry was not seen"
    return STANDINGS.get(name(record), by_source)


def ramsey() -> list[tuple[Record, int]]:
    """Each row with our lower bound, or 0."""
    lines = kept("ramsey")
    return [(record, lines.get(f"ramsey:{name(record)}", {"n": -1})["n"] + 1) for record in records()]


def laplacian() -> list[tuple]:
    """Each bound that we refute, with its line, and whether all smaller orders were exhausted."""
    lines, exhausted = kept("laplacian"), kept("laplacian_exhausted")
    refuted = ((bound, f"laplacian:{bound.number}") for bound in bounds().values())
    return [
        (bound, lines[key], set(range(2, lines[key]["n"])) <= set(exhausted[key]["exhausted"]))
        for bound, key in refuted
        if key in lines
    ]


def summary() -> str:
    standings = [standing(record) for record, ours in ramsey() if ours > record.lower]
    sure, blank = standings.count(ABOVE), standings.count(BLANK)
    smaller = sum(line["n"] < (bound.smallest_published or 0) for bound, line, _ in laplacian())
    return (
        f"- {len(standings)} [Ramsey bounds](#ramsey-numbers) are above the best known to us. {sure} are above an entry"
        f" of the survey, {blank} fill a blank, and {len(standings) - sure - blank} are uncertain.\n"
        f"- {smaller} counterexamples to [Laplacian bounds](#laplacian-bounds) are smaller than the published ones, and"
        f" {sum(proved for _, _, proved in laplacian())} are proved smallest.\n"
        f"- {sum(name.startswith('ex') for name in kept('extremal'))} [graphs of girth 5](#extremal-graphs) have more edges than the best known to us.\n"
        f"- {len(kept('conjectures'))} [conjectures](#conjectures) that their sources list as open are false, nearly all of them machine-made."
    )


def print_ramsey() -> None:
    lines = kept("ramsey")
    print(f"## Ramsey numbers\n\n{CAUTION}")
    header(
        "Graphs",
        "Our lower bound",
        "Known lower",
        "Known upper",
        "Beside the survey",
        "Source of the known",
        "Symmetry",
    )
    for record, ours in sorted(ramsey(), key=lambda own: standing(own[0])):
        if ours > record.lower:
            symmetry = lines[f"ramsey:{name(record)}"]["structure"].get("symmetry", "")
            row(
                name(record),
                ours,
                record.lower,
                record.upper or "",
                standing(record),
                record.source,
                symmetry,
            )
    missed = [(record, ours) for record, ours in ramsey() if ours < record.lower]
    matched = sum(ours == record.lower for record, ours in ramsey())
    print(
        f"\n`results/` matches {matched} more rows of the table, and not the {len(missed)} below. Most of those had 2 to 4 s;"
    )
    print(
        "[longer searches](ramsey-table.md) reach a few. After the colon stand our bound and the known one.\n"
    )
    print(", ".join(f"({name(own)})" + f": {ours} < {own.lower}" * bool(ours) for own, ours in missed) + ".")


def print_laplacian() -> None:
    print(
        "\n## Laplacian bounds\n\nThese are the false ones among the 68 upper bounds on the Laplacian spectral radius in arXiv:2403.18429."
    )
    standing = [line for line in kept("laplacian_exhausted").values() if not line["found"]]
    clear = sum(line["exhausted"] == list(range(2, 11)) for line in standing)
    print(
        f"[All connected graphs](orders.md#--exhaustive) of up to 10 vertices were examined: {clear} bounds have no counterexample there."
    )
    print(
        "The two open bounds, 44 and 46, also stood for 25 s each under the defaults, among templates, and under groups on 24 to 64 vertices."
    )
    resting = ", ".join(
        str(bound.number) for bound, line, _ in laplacian() if "left out" in line["statement"]
    )
    print(f"For bound {resting}, ours rests on leaving out the terms with a negative number under a root.")
    header("Bound", "Our order", "Proved smallest", "Published order", "Margin", "Refuted in")
    for bound, line, proved in laplacian():
        row(
            bound.number,
            line["n"],
            "yes" * proved,
            bound.smallest_published or "",
            f"{line['score']:.6f}",
            bound.source,
        )


def print_extremal() -> None:
    print("\n## Extremal graphs\n")
    print(
        "These have more edges than the best graphs known to us. They came up while [the search](extremal.md) was tuned, so their lines hold no command."
    )
    print(
        "The Zarankiewicz rows of our table look stale, so we claim nothing for those: z(12,22;3,3) = 132 already implies three of ours."
    )
    header("Problem", "Our edges", "Known", "Source of the known")
    for line in kept("extremal").values():
        row(line["problem"], line["edges"], line["known"], line["source"])


def print_conjectures() -> None:
    machine = [line for key, line in kept("conjectures").items() if key.startswith("AGF-")]
    orders = sorted(line["n"] for line in machine)
    print(f"""
## Conjectures

The statements were transcribed by a model, and have been read again but not compared with their sources, so suspect a slip
first. Each line of `results/conjectures.jsonl` has the statement and its counterexample, which need not be the smallest.

{len(machine)} are among the 1,378 open conjectures that we have from AutoGraphForge (github.com/JanPastorek/AutoGraphForge, MIT). They were fitted to
small graphs by a program, and fall to graphs of {orders[0]} to {orders[-1]} vertices. Each had half a second, and as long again to make its counterexample smaller.""")
    if others := [line for line in kept("conjectures").values() if line not in machine]:
        print(
            "\nOf 39 open conjectures from the literature, searched for 8 s and 15 s each with two seeds, these fell. WOW2 is DeLaViña's *Written on the Wall II*."
        )
        header("Conjecture", "Statement", "Vertices")
    for line in others:
        row(line["problem"], f"`{line['claim']}`", line["n"])


if __name__ == "__main__":
    print(INTRODUCTION.format(summary=summary()))
    print_ramsey()
    print_laplacian()
    print_extremal()
    print_conjectures()
