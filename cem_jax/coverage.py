"""What a search saw at each order, and how that is told."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

_RUNS, _GRAPHS = 6, 8  # of orders with one margin, and of graphs, that a brief report shows


class OrderReport(NamedTuple):
    """Graphs are in graph6. Only `--exhaustive` gives the fields from `examined` on."""

    n: int
    spaces: Sequence[str] = ()
    score: float | None = None  # the closest margin, or the best value; None if no graph qualified
    equal: Sequence[str] = ()  # proved to meet the claim with equality
    seem_equal: Sequence[str] = ()  # by the search's own score, and not checked
    examined: int | None = None
    best: str = ""  # the graph that has that score
    witnesses: Sequence[str] = ()  # counterexamples, or the graphs that attain the best value
    more: bool = False  # whether there are more of those, or of the equal graphs, than are listed
    undecided: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        plain = {
            name: list(value) if type(value) is tuple else value for name, value in self._asdict().items()
        }
        return {name: value for name, value in plain.items() if value or type(value) in (int, float)}


def spans(orders: Iterable[int]) -> str:
    """
    >>> spans([2, 3, 4, 7, 9, 10])
    '2-4, 7, 9-10'
    """
    runs = ([n for _, n in run] for _, run in itertools.groupby(enumerate(orders), lambda at: at[1] - at[0]))
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def describe(reports: Sequence[OrderReport], brief: bool) -> dict[str, str]:
    """Lines for a result's report, by name."""
    if not reports:
        return {}
    if reports[0].examined is not None:
        facts = {"by order": "".join(f"\n    {_line(report, brief)}" for report in reports)}
    else:
        facts = _of_a_search(reports, brief)
    doubtful = [graph for report in reports for graph in report.undecided]
    return facts | ({"undecided": _listed(doubtful, brief)} if doubtful else {})


def _of_a_search(reports: Sequence[OrderReport], brief: bool) -> dict[str, str]:
    spaces = dict.fromkeys(space for report in reports for space in report.spaces)
    places = [f"{space} (n = {spans(r.n for r in reports if space in r.spaces)})" for space in spaces]
    if brief:
        orders = spans(report.n for report in reports)
        few = orders.count(",") < _RUNS
        whole = f"n = {orders}" if few else f"{len(reports)} orders from {reports[0].n} to {reports[-1].n}"
        places = [f"{whole}, in {', '.join(spaces)}"]
    margins: dict[str, list[int]] = {}
    for report in sorted((r for r in reports if r.score is not None), key=lambda r: -(r.score or 0)):
        margins.setdefault(f"{report.score:.4g}", []).append(report.n)
    runs = [f"{margin} at n = {spans(orders)}" for margin, orders in margins.items()]
    if brief and len(runs) > _RUNS:
        runs[_RUNS:] = ["the rest are lower"]
    facts = {
        "searched": "; ".join(places),
        "closest margins, by the search's score": "; ".join(runs),
        "equality, checked exactly": _listed([graph for r in reports for graph in r.equal], brief),
    }
    if seeming := [report.n for report in reports if report.seem_equal]:
        graphs = "" if brief else ": " + " ".join(graph for r in reports for graph in r.seem_equal)
        facts["equality, not checked"] = f"at n = {spans(seeming)}{graphs}"
    return {name: text for name, text in facts.items() if text}


def _line(report: OrderReport, brief: bool) -> str:
    parts = [f"n = {report.n}: {report.examined:,} examined"]
    parts += [] if report.score is None else [f"best score {report.score:.10g}"]
    if graphs := report.witnesses or report.equal:
        count = f"over {len(graphs)}" if report.more else len(graphs)
        parts.append(
            f"{'witnesses' if report.witnesses else 'equality'} ({count}): {_listed(graphs, brief, 3)}"
        )
    return "; ".join(parts + [f"{len(report.undecided)} undecided"] * bool(report.undecided))


def _listed(graphs: Sequence[str], brief: bool, most: int = _GRAPHS) -> str:
    return " ".join([*graphs[:most], "..."] if brief and len(graphs) > most else graphs)
