"""From text to rows of cells, whatever the brackets and separators. tables.py gives the rows a meaning."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cem_jax.errors import InputError

MARK = "*"  # stands for every way to mark the diagonal
_ROW_END = "\n"
_GRID = r"\{(?:[a-zA-Z]*matrix\*?|array|tabular)\}"

# Rewrites that leave only numbers, marks, separators and brackets on a line of data.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\\\\(?:\[[0-9.]+[a-z]{2}\])?|\\cr\b", _ROW_END),
        (rf"\\begin{_GRID}(?:\[[a-z]\])?(?:\{{(?:[lcr| ]|[*@]?\{{[^{{}}]*\}})+\}})?", "[["),
        (rf"\\end{_GRID}", "]]"),
        (r"\\(?:cdot|ast|times|bullet|infty)\b|(?<![A-Za-z])(?:[xX]|nan|NaN|NA|inf|None)(?![A-Za-z])", MARK),
        (r"(?<=[0-9])E(?=[+-])", "e"),
        (r"[·•×∗∞−–—]", "-"),
        (r"(?<![^\s,;&|\[({])-1(?:\.0*)?(?![^\s,;&|\])}])(?=.)|(?<=[\s,;&|])-1(?:\.0*)?$", MARK),
        (r"\\setcounter\{\w+\}\{\d+\}|\\(?:begin|end)\{[a-z]+\*?\}|\\(?:left|right|hline)\b|\\[\[\]]", ""),
        (r"""[$"']|\bdtype=[\w.]+|\[,\d+\]|^\s*\[\d+,\]|(?<=\d) \{\}$""", ""),
        (
            r"(?<![\w.])(?:\w+\.)?(?:[aA]rray|[mM]atrix|MatrixForm|Graph|EdgeView|tensor)(?=\s*[(\[]\s*(?:[(\[{]|$))",
            "",
        ),
        (r"\b(?:True|TRUE|true)\b", "1"),
        (r"\b(?:False|FALSE|false)\b", "0"),
        (r"\b(\d{1,9}) *(?:<->|--) *(\d{1,9})\b", r"(\1,\2)"),
        (r"^\s*[ea]\s+(?=\d+\s+\d)", ""),  # a DIMACS edge or arc
    ]
]
# `A = ` before a matrix. Before a flat list, as in `degrees = [3, 3]`, it makes the line a remark.
_LABEL = re.compile(r"^[^=:]*+(?<=[^=:])(?::=|[=:])\s*(?=[(\[{])(?![(\[{][^(\[{;]*[)\]}][\s,;]*$)")
_DECLARATION = re.compile(r"\s*p\s+[a-z]+\s+([0-9]+)\s+([0-9]+)\s*")
_FOREIGN = re.compile(r"[^0-9\s.,;&|*+\-()\[\]{}e]|(?<![0-9])e|e(?![+-])")
_LIKE_DATA = re.compile(
    r"[\s(\[{]*[0-9]++(?:[\s,;:&|]+[0-9]|(?!.*[^\W\d]{2}))|\s*e\s+[0-9]|.*[(\[{]{2}[\s&]*[0-9]"
)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    gaps: frozenset[int] = frozenset()  # for each blank cell, the number of cells before it


@dataclass
class Table:
    """Rows that belong together. `bounded` if brackets or a DIMACS `p` line say where it ends."""

    rows: list[Row] = field(default_factory=list)
    declaration: Row | None = None
    bounded: bool = False


def line_error(line: int, cause: str) -> InputError:
    return InputError(f"line {line}: {cause}")


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Gives this line to the errors that name none."""
    try:
        yield
    except InputError as error:
        raise (error if str(error).startswith("line ") else line_error(line, str(error))) from None


def as_data(number: int, line: str, follows_data: bool) -> str | None:
    """The line without its decoration; None for a title or remark. A damaged row is an error."""
    text = unicodedata.normalize("NFKC", line)
    if _DECLARATION.fullmatch(text):
        return text
    if re.search(r"[^0-9\s,;&]", text):  # most lines of a large file need no rewriting
        for pattern, replacement in _REWRITES:
            text = pattern.sub(replacement, text)
        text = _LABEL.sub("", text)
    foreign = _FOREIGN.search(text)
    if foreign is None:
        if "..." in text and re.search("[0-9]", text):
            raise line_error(number, "'...' stands for entries that were left out; save the whole matrix")
        return text if re.search(r"[0-9()\[\]{}\n]", text) else ""
    if _LIKE_DATA.match(text) or (follows_data and text.lstrip()[0].isdigit()):
        raise line_error(number, f"unexpected {foreign[0]!r} among numbers (start a comment with #)")
    return None


def tables(lines: Iterable[tuple[int, str]]) -> Iterator[Table]:
    """Groups consecutive results of `as_data`, with their line numbers, into tables."""
    table = Table()
    opened: list[tuple[int, int]] = []  # for each open bracket, its line and the number of rows before it
    row_depth = 0  # the number of brackets round the last row
    pending: list[tuple[int, str]] = []  # the pieces of a row that may go on in the next line

    def end_row() -> None:
        nonlocal row_depth
        if pending and (rows := list(_rows(pending[0][0], " ".join(piece for _, piece in pending)))):
            table.rows += rows
            row_depth = len(opened)
        pending.clear()

    for number, text in lines:
        if declared := _DECLARATION.fullmatch(text):
            if table.rows or table.declaration:
                yield table
            table = Table(declaration=Row(number, list(declared.groups())), bounded=True)
            continue
        for piece in re.split(r"([()\[\]{}\n])", text):
            if piece in ("(", "[", "{"):
                end_row()
                opened.append((number, len(table.rows)))
            elif piece in (")", "]", "}"):
                end_row()
                if not opened:
                    raise line_error(number, f"{piece!r} closes no bracket")
                held = len(table.rows) - opened.pop()[1]
                if held > 1 or (held == 1 and row_depth > len(opened) + 1):  # more than one row's own bracket
                    table.bounded = True
                    yield table
                    table = Table()
            elif piece == _ROW_END:
                end_row()
            elif piece.strip():
                pending.append((number, piece))
        if len(opened) < 2:  # only the inner brackets of a matrix let a row wrap
            end_row()
    if opened:
        raise line_error(number, f"the data is cut off: the bracket on line {opened[0][0]} is not closed")
    if table.rows or table.declaration:
        yield table


def _rows(line: int, text: str) -> Iterator[Row]:
    # A semicolon parts cells in a spreadsheet, but rows in `0 1; 1 0`.
    if ";" in text and re.search(r"[^\s,;][\s,]+[^\s,;]", text):
        for part in text.split(";"):
            yield from _rows(line, part)
        return
    cells: list[str] = []
    gaps = set()
    for part in re.split("[,;&|]" if re.search("[,;&|]", text) else "\t", text):
        if not (words := part.split()):
            gaps.add(len(cells))
        cells += words
    if re.search("[0-9]", text):
        yield Row(line, cells, frozenset(gaps))
