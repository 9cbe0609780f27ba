"""A matrix, and any text, as LaTeX prints them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

_MOST_COLUMNS = 64  # TeX's memory does not hold a table with a cell for each entry of a large matrix
_SPECIAL = {
    **{letter: "\\" + letter for letter in "{}$&#_%"},
    **{letter: f"{letter}{{}}" for letter in "-<>,"},  # two of a kind would merge
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
}
_MATHEMATICAL = {
    **{"≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∈": "in", "→": "to", "∞": "infty", "∑": "sum"},
    **{"∧": "wedge", "∨": "vee", "¬": "neg", "√": "surd"},
    **{"⌊": "lfloor", "⌋": "rfloor", "⌈": "lceil", "⌉": "rceil"},
    **{
        letter: (str.title if letter.isupper() else str.lower)(name.replace("LAMDA", "LAMBDA"))
        for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
        for name in unicodedata.name(letter).split()[-1:]
    },
}
FIT = r"""\newcommand{\fit}[1]{%
  \resizebox{\ifdim\width>.99\linewidth.99\linewidth\else\width\fi}{!}{$\displaystyle #1$}}"""
_LINE = 60  # characters of a formula that surely fit on a line
_PIECE = 16  # characters of a long word that stay together
_SIGNS = {"->": r"\to", "+-": r"\pm", ">=": r"\geq", "<=": r"\leq"}
_INDEX = r"_\{[0-9,]{1,60}\}|[0-9]{1,6}(?:[_^][0-9]{1,6})?"
# The x is that of a product of groups, such as Z3xZ6.
_SYMBOL = re.compile(rf"(->|\+-|[<>]=|(?<![A-Za-wyz])[BCFJKMPQTWZ](?:{_INDEX})(?![0-9A-Za-wyz]))")
_IN_THE_FONTS = re.compile("(?![ĦħĸĿŀŉŦŧ])[ -~À-ž–—‘’“”…§°±·²³¹]")


def escape(text: str) -> str:
    """Any text, for pdflatex with T1 fonts. A character that they lack is given by its code point.

    >>> print(escape("50% of χ ≤ 四"))
    50\\% of \\ensuremath{\\chi} \\ensuremath{\\leq} [U+56DB]
    """
    escaped = "".join(map(_escaped, unicodedata.normalize("NFC", text).replace("−", "-")))
    return re.sub(r"([-<>,])\{\}(?=[ \w])", r"\1", escaped)


def typed(text: str) -> str:
    """Sets the text in typewriter type. A long word, such as a graph6 string, may break across lines."""
    words = (re.findall(f".{{1,{_PIECE}}}", word) for word in text.split())
    pieces = "\n".join("\\allowbreak\n".join(map(escape, word)) for word in words)
    return rf"\texttt{{{pieces}}}" if len(text) > 4 * _PIECE else rf"\texttt{{{escape(text)}}}"


def prose(text: str) -> str:
    """Our own sentences, with the names of graphs and groups, and arrows, set as mathematics.

    >>> print(prose("x -> x + 1 in Z13 avoids K_{2,5}"))
    x $\\to$ x + 1 in $\\mathbb{Z}_{13}$ avoids $K_{2,5}$
    """
    pieces = _SYMBOL.split(text)
    return "".join(_symbol(piece) if place % 2 else _words(piece) for place, piece in enumerate(pieces))


def _words(text: str) -> str:
    return "".join(typed(word) if len(word) > 2 * _PIECE else escape(word) for word in re.split("( )", text))


def _symbol(text: str) -> str:
    if text in _SIGNS:
        return f"${_SIGNS[text]}$"
    letter, (index, _, power) = text[0], text[1:].strip("_{}").replace("_", ",").partition("^")
    letter = r"\mathbb{Z}" if letter == "Z" else letter
    return f"${letter}_{{{index}}}" + f"^{{{power}}}" * bool(power) + "$"


def inline(tex: str) -> str:
    return f"${tex}$" if characters(tex) <= _LINE else rf"\fit{{{tex}}}"


def display(tex: str) -> str:
    """A wide formula needs the macro of FIT."""
    return rf"\[ {tex} \]" if characters(tex) <= _LINE else rf"\[ \fit{{{tex}}} \]"


def characters(tex: str) -> int:
    """About how many a formula has across, at most."""
    return len(re.sub(r"\\[a-zA-Z]+|\\.", "x", re.sub(r"\\(left|right|mathrm)|[ {}_^]", "", tex)))


def _escaped(letter: str) -> str:
    if letter in _MATHEMATICAL:
        return rf"\ensuremath{{\{_MATHEMATICAL[letter]}}}"
    if _IN_THE_FONTS.match(letter):
        return _SPECIAL.get(letter, letter)
    return " " if letter.isspace() else f"[U+{ord(letter):04X}]"


def latex_matrix(matrix: np.ndarray, remarks: Iterable[str] = ()) -> str:
    """An amsmath `bmatrix`, to be put in math mode. `read_graphs` reads it back, from 2 vertices up.

    The remarks come first, as comments. Each row of a large matrix is one string of digits.
    """
    comments = "".join(f"% {line}\n" for remark in remarks for line in remark.splitlines())
    in_cells = len(matrix) <= _MOST_COLUMNS
    between = " & " if in_cells else ""
    rows = " \\\\\n".join(between.join(map(str, row)) for row in np.asarray(matrix).astype(int).tolist())
    # amsmath stops at ten columns unless told otherwise.
    width = f"\\setcounter{{MaxMatrixCols}}{{{len(matrix)}}}\n" if in_cells and len(matrix) > 10 else ""
    return f"{comments}{width}\\begin{{bmatrix}}\n{rows}\n\\end{{bmatrix}}\n"
