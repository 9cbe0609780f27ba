"""Says what each line of a text is.

What might be a damaged graph is never passed over as a remark: "every graph in the file is a witness" would
then be false. Nor is what might be a title taken for a graph.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from cem_jax.errors import InputError
from cem_jax.files.neighbours import STATED_ORDER
from cem_jax.files.rows import as_data, line_error
from cem_jax.notation.graph6 import from_string, is_graph6

# A spreadsheet's `#REF!` or `#N/A` is a damaged cell, not a comment.
_COMMENT = re.compile(
    r"(?:^|(?<=\s))(?:#(?![A-Z/0]+[!?]|N/A)|%|//).*|^\s*c(?:\s.*)?$|\(\*[^()]*[A-Za-z]{2}.*\*\)|^```[a-z0-9]*$"
)
_MARKED_STRING = re.compile(r">>(?:graph|sparse|digraph)6<<.+|(?!&\\\\|&\\end)[:&][?-~]+")
_NEIGHBOURS = re.compile(r"^[ \t]*[0-9]+[ \t]*:[0-9 \t,;\[\]{}]*(?:#.*)?$", re.M)
_NETWORKX_HEADER = re.compile(r"^# GMT \w{3} \w{3} +[0-9]+ ", re.M)
# A dictionary or a list of them, perhaps in `Graph(`. After `name =`, only lists of neighbours count.
_RECORD = re.compile(
    r"""[ \t]*+(?:(?:\w+ *= *)?(?:\w+\.)?(?:Di)?Graph\(|\w[\w ]*[=:] *(?=\{\s*["']?\d+["']?\s*:\s*[\[{]))?"""
    r"""(?=(?:\[\s*)?\{\s*(?:"[^"\n]*"|'[^'\n]*'|\d+)\s*:)"""
)
_BRACKET = re.compile(r"""([\[{])|([\]}])|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*'|#.*""")
_LINE_END = re.compile(r"[ \t),;]*(?:#|$)", re.M)
_SYLLABLES = re.compile(r"[^aeiouy]{0,3}(?:[aeiouy]++[^aeiouy]{0,4}+)+", re.I)
_WORDS = re.compile(r"[A-Z][a-z]+|(?:[A-Z]?[a-z]{3,}+_?)+|[A-Z]+(?:_[A-Z]{3,})*")
_LONG_LIST = 10  # graph6 strings of one order: among so many, some spell words by chance


class Line(NamedTuple):
    number: int
    kind: Literal["string", "record", "circulant", "neighbours", "data", "remark"]
    text: str


def classified(text: str) -> list[Line]:
    """The lines of a text, without comments and blank lines. A record counts as one line."""
    lines = list(_lines(_without_showg_layout(text)))
    kinds = {line.kind for line in lines}
    if "string" in kinds or kinds == {"remark"}:
        _refuse_damaged_strings(lines)
        _refuse_titles(lines)
    data = [line for line in lines if line.kind == "data"]
    captions = {line for three in zip(data, data[1:], data[2:]) if _is_caption(*three) for line in three[:2]}
    return [line for line in lines if line not in captions]


def _without_showg_layout(text: str) -> str:
    """nauty's showg wraps long lists of neighbours, and with -e puts many edges on a line."""

    def unwrapped(row: re.Match[str]) -> str:
        return row[0].replace("\n", "") + "\n" * row[0].count("\n")

    def declared(graph: re.Match[str]) -> str:
        return f"\np edge {graph[1]} {graph[2]}" + re.sub(r"\d+ \d+", r"(\g<0>)", graph[3])

    text = re.sub(r"(?m)^ *\d+ :[\d ]*+(?:\n [\d ]++)+;", unwrapped, text)
    return re.sub(r"(?m)^Graph \d+, order (\d+)\.\n\1 (\d+)$((?:\n[\d ]+)*)", declared, text)


def _lines(text: str) -> Iterator[Line]:
    has_lists, from_networkx = _NEIGHBOURS.search(text), _NETWORKX_HEADER.search(text)
    follows_data, record_end = False, 0
    for number, whole in enumerate(re.finditer("(?m)^.*", text), 1):
        if whole.start() < record_end:
            continue
        line = whole[0]
        if is_graph6(line) and not from_networkx:
            yield Line(number, "string", line)
        elif record := _RECORD.match(text, whole.start()):
            record_end = _record_end(text, record.end())
            yield Line(number, "record", text[record.end() : record_end])
        elif from_networkx:
            if words := line.partition("#")[0].split():
                yield Line(number, "neighbours", f"{words[0]}: {' '.join(words[1:])}")
        elif not (word := (line := _COMMENT.sub("", line)).strip()):
            follows_data = False
        elif _is_string(word):
            yield Line(number, "string", word)
        elif re.match(r"(?i)circulant\s+[0-9]+\s*:", word):
            yield Line(number, "circulant", word)
        elif has_lists and (_NEIGHBOURS.match(word) or STATED_ORDER.fullmatch(word)):
            yield Line(number, "neighbours", word)
        elif (data := as_data(number, line, follows_data)) is None:
            if not re.fullmatch(">>[a-z]+6<<", word):
                yield Line(number, "remark", word)
        elif data:
            follows_data = True
            yield Line(number, "data", data)


def _record_end(text: str, start: int) -> int:
    """Where the bracket at `start` closes. If more follows on that line, the record is taken as unclosed."""
    depth = 0
    for token in _BRACKET.finditer(text, start):
        depth += bool(token[1]) - bool(token[2])
        if not depth:
            return token.end() if _LINE_END.match(text, token.end()) else len(text)
    return len(text)


def _is_string(word: str) -> bool:
    """Whether this is a graph6 string, or is meant as one of its kind."""
    return is_graph6(word) or bool(_MARKED_STRING.fullmatch(word))


def _refuse_damaged_strings(lines: list[Line]) -> None:
    """Among graph6 strings, a remark must be plainly words."""
    for number, _, text in (line for line in lines if line.kind == "remark"):
        words = text.split()
        if len(words) > 1 or text.endswith(":"):
            mended = ("".join(words), "?".join(words), text[:-1] + "?", *words)
            if not re.search(r"[?@`~]\S", text) and not any(map(_is_string, mended)):
                continue
        try:
            from_string(text)
        except InputError as error:
            raise line_error(number, f"{error} (if the line is a comment, start it with #)") from None
        raise line_error(number, "the graph has no vertex")


def _refuse_titles(lines: list[Line]) -> None:
    """`Graphs` and `Heawood` are valid graph6. Such a word is a graph only alone, or within a list."""
    graphs = [line for line in lines if line.kind != "remark"]
    orders = Counter(line.text[0] for line in graphs if line.kind == "string")
    for before, line in zip([None, *graphs], graphs):
        if line.kind != "string" or len(graphs) == 1 or not _is_word(line.text):
            continue
        peers = orders[line.text[0]]
        follows_peer = before and (before.number, before.text[0]) == (line.number - 1, line.text[0])
        # Few titles are as short as the strings of graphs on 7 vertices, and many of those look like words.
        if not (peers > 1 if len(line.text) <= 5 else peers >= _LONG_LIST and follows_peer):
            advice = "start a title with #, and a graph with >>graph6<<"
            cause = f"{line.text!r} may be a title or graph6; {advice}"
            raise line_error(line.number, cause)


def _is_word(text: str) -> bool:
    if len(text) > 30 or not _WORDS.fullmatch(text):
        return False
    return all(map(_SYLLABLES.fullmatch, re.findall("[A-Z]?[a-z]+|[A-Z]+", text)))


def _is_caption(order: Line, distances: Line, row: Line) -> bool:
    """Whether two lines give the order and distances of the circulant whose matrix starts with this row."""
    words = [order.text.strip(), *distances.text.replace(",", " ").split()]
    if not all(re.fullmatch("[1-9][0-9]{0,3}", word) for word in words):
        return False
    n, *steps = map(int, words)
    entries = re.findall(r"[0-9*-]", row.text)
    shown = {min(step, n - step) for step, entry in enumerate(entries) if entry == "1"}
    return len(steps) < len(entries) == n and {min(step, n - step) for step in steps} == shown
