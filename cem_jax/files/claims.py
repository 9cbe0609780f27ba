"""Reads a file of claims: a table with a `statement` column, or one claim a line. See docs/claim-files.md."""

import csv
import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cem_jax.errors import InputError
from cem_jax.files.reading import cleaned, read_file

_COLUMNS = ("id", "statement", "hypotheses")
_LIKE_HYPOTHESES = ("hypotheses", "hyps", "subjectto", "constraints", "conditions", "assumptions", "premises")
_RESEMBLANCE = 0.8  # difflib's, of a misspelling
_DELIMITERS = (",", ";", "\t", "|")
_ONE_COLUMN = "\x1f"  # a delimiter that no text has
_COMPARISON = re.compile("[<>≤≥≠]|[=!]=")


class Row(NamedTuple):
    """One claim as the file has it, or the `fault` that keeps it from being read."""

    line: int
    id: str = ""
    statement: str = ""
    hypotheses: str = ""  # split by semicolons
    fault: str = ""

    @property
    def complaint(self) -> str:
        return f"Bad row, line {self.line}" + (f" ({self.id})" if self.id else "") + f": {self.fault}"


def read_claims(path: str | os.PathLike[str]) -> list[Row]:
    is_table = Path(path).suffix.lower() in (".csv", ".tsv")
    return read_file(path, lambda text: parse_claims(text, is_table))


def parse_claims(text: str, is_table: bool = False) -> list[Row]:
    """A header makes the text a table. If it `is_table`, it must have one.

    >>> parse_claims("max(radius, 2) <= n subject to n > 2")
    [Row(line=1, id='', statement='max(radius, 2) <= n', hypotheses='n > 2', fault='')]
    """
    lines = cleaned(text).split("\n")
    if header := _header(lines):
        rows = list(_table(lines, *header))
    elif is_table:
        raise InputError(
            "no column is headed `statement`. Add a header such as id,statement,hypotheses; "
            "or, for one claim a line, name the file .txt"
        )
    else:
        uncommented = (re.sub(r"^\s*#.*|\s#\s.*", "", line) for line in lines)
        rows = [_row(number, statement=line) for number, line in enumerate(uncommented, 1) if line.strip()]
    if not rows:
        raise InputError("the file holds no claim")
    return rows


def _row(line: int, id: str = "", statement: str = "", hypotheses: str = "") -> Row:
    id, statement, hypotheses = (" ".join(cell.split()) for cell in (id, statement, hypotheses))
    statement, *stated = re.split(r"(?i) subject to ", statement, maxsplit=1)
    hypotheses = "; ".join(filter(None, [*stated, hypotheses]))
    return Row(line, id, statement, hypotheses, "" if statement else "The statement is empty.")


def _header(lines: list[str]) -> tuple[int, str] | None:
    """The index of the first line that has a cell `statement`, and its delimiter."""
    for index, line in enumerate(lines):
        if "statement" in line.lower() and not _is_comment(line):
            for delimiter in (*(d for d in _DELIMITERS if d in line), _ONE_COLUMN):
                if "statement" in map(_heading, line.split(delimiter)):
                    return index, delimiter
    return None


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _is_comment(line: str) -> bool:
    """Whether a line of a table is a comment. That takes a space, since `#23` may be an id."""
    return bool(re.match(r"\s*#+( |$)", line))


def _table(lines: list[str], start: int, delimiter: str) -> Iterator[Row]:
    for number, title in enumerate(lines[:start], 1):
        if _COMPARISON.search(title) and not _is_comment(title):
            yield Row(number, fault=f"It stands above the header, which is line {start + 1}.")
    records = _records(lines, start, delimiter)
    headings = list(map(_heading, next(records)[1] or ()))
    _require_clear(headings, start + 1)
    named = max(index for index, heading in enumerate(headings, 1) if heading)
    for number, cells in records:
        if cells is None:
            yield Row(number, fault="A quotation mark is not closed, or text follows the closing one.")
        elif any(map(str.strip, cells)) and list(map(_heading, cells)) != headings:  # joined files repeat it
            row = _row(number, **{name: cell for name, cell in zip(headings, cells) if name in _COLUMNS})
            # In either case the cells may have moved into other columns, and so state another claim.
            if len(cells) > len(headings) or any(map(str.strip, cells[named:])):
                fault = f"It has more cells than the header. Quote any cell that holds {delimiter!r}."
                row = row._replace(fault=fault)
            elif len(cells) < named and _COMPARISON.search(row.id):
                row = row._replace(fault="It has fewer cells than the header, and seems to lack its id.")
            yield row


def _records(lines: list[str], index: int, delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each record's first line and cells. A broken one has None, and takes no other line with it."""
    padding = re.compile(f'(?<=") +(?={re.escape(delimiter)}|$)')  # which `strict` would refuse
    while index < len(lines):
        if _is_comment(lines[index]):
            index += 1
            continue
        rest = (padding.sub("", lines[later]) + "\n" for later in range(index, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        yield index + 1, cells
        index += 1 if cells is None else reader.line_num


def _require_clear(headings: list[str], line: int) -> None:
    """A claim that lost its hypotheses would be refuted by graphs that it is not about."""
    if "statement" not in headings:
        raise InputError(f"line {line}: the header's quotation marks do not enclose one heading each")
    for name in _COLUMNS:
        if headings.count(name) > 1:
            raise InputError(f"line {line}: two columns are headed `{name}`")
    for heading in (heading for heading in headings if heading not in _COLUMNS):
        if "hypotheses" in headings:
            doubtful = bool(re.fullmatch(r"hypothes[ei]s\d*", heading))
        else:
            alike = difflib.get_close_matches(heading, _LIKE_HYPOTHESES, cutoff=_RESEMBLANCE)
            doubtful = bool(alike) or "hypoth" in heading
        if doubtful:
            raise InputError(
                f"line {line}: the column `{heading[:40]}` would be ignored. Hypotheses go in one column, "
                "headed `hypotheses`; if it holds something else, give it another name"
            )
