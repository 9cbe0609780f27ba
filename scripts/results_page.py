"""Sets the witnesses in results/ beside the known bounds.

python scripts/results_page.py > docs/results.md
"""

from campaign import kept
from measuring import header, row

from cem_jax.notation.bounds import bounds
from cem_jax.notation.ramsey_records import records

INTRODUCTION = """# Results

Written by `scripts/results_page.py` from `results/`, which `scripts/campaign.py` fills. Each line there holds
a witness and the command that found it, and the tests check every one. A search is random, so
another release may need another seed or more time to find its like. To confirm a witness yourself:

```sh
grep '"ramsey:B4,B8"' results/ramsey.jsonl | python -m experiments.verify --graphs=B4,B8 -
```
"""
CAUTION = """\
The known bounds were compiled in January 2027 from abstracts, public witness files and pages that quote
revision 18 of Radziszowski's survey *Small Ramsey Numbers*, not from the survey itself. Some are
unrefereed and some merely follow by monotonicity. So a bound above one is above the best bound known to
us, and may not be new."""


def ramsey() -> None:
    lines = kept("ramsey")
    pairs = [(r, lines[name]) for r in records() if (name := "ramsey:" + ",".join(r.graphs)) in lines]
    above = [(record, line) for record, line in pairs if line["n"] >= record.lower]
    matched = [f"({','.join(record.graphs)})" for record, line in pairs if line["n"] == record.lower - 1]
    print(f"## Ramsey numbers\n\n{CAUTION}\n\n{len(above)} bounds are above the best known to us:")
    header("Graphs", "Our lower bound", "Known lower", "Known upper", "Source of the known", "Symmetry")
    for record, line in above:
        known = (record.lower, record.upper or "", record.source)
        row(",".join(record.graphs), line["n"] + 1, *known, line["structure"]["symmetry"])
    print(f"\n{len(matched)} of the other {len(records()) - len(above)} are matched: {', '.join(matched)}.")


def laplacian() -> None:
    lines = kept("laplacian")
    pairs = [
        (bound, lines[name]) for bound in bounds().values() if (name := f"laplacian:{bound.number}") in lines
    ]
    gaps = [line["n"] - bound.smallest_published for bound, line in pairs if bound.smallest_published]
    print("\n## Laplacian bounds\n")
    print("The order of our smallest counterexample, beside the smallest published that we have seen:")
    print(f"{sum(g < 0 for g in gaps)} smaller, {gaps.count(0)} equal and {sum(g > 0 for g in gaps)} larger.")
    resting = ", ".join(str(bound.number) for bound, line in pairs if "left out" in line["statement"])
    print(f"For bound {resting}, ours rests on leaving out the terms with a negative number under a root.")
    header("Bound", "Our order", "Published order", "Margin", "Refuted in")
    for bound, line in pairs:
        row(bound.number, line["n"], bound.smallest_published or "", f"{line['score']:.6f}", bound.source)


if __name__ == "__main__":
    print(INTRODUCTION)
    ramsey()
    laplacian()
