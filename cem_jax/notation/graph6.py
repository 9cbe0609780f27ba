"""The graph6 format and its relatives, as in https://users.cecs.anu.edu.au/~bdm/data/formats.txt.

Decoding is strict, unlike networkx's: a mangled string is another graph, and must not pass for this one.
"""

import re

import numpy as np

from cem_jax import limits
from cem_jax.errors import InputError

_OFFSET = 63  # a character holds six bits, plus this
_PLACES = np.arange(5, -1, -1, dtype=np.uint8)


def to_graph6(matrix: np.ndarray) -> str:
    """The graph whose edges are the non-zero entries of a symmetric matrix."""
    n = len(matrix)
    bits = np.asarray(matrix)[np.tri(n, k=-1, dtype=bool)] != 0
    body = np.pad(bits, (0, -len(bits) % 6)).reshape(-1, 6) @ (1 << _PLACES)
    head = [n] if n < 63 else [63, n >> 12, n >> 6 & 63, n & 63]
    return bytes(value + _OFFSET for value in head).decode() + (body + _OFFSET).tobytes().decode()


def is_graph6(text: str) -> bool:
    """Whether this is exactly one graph6 string, with no header, of a graph that has a vertex."""
    if not re.fullmatch(r"[@-~][?-~]*", text):
        return False
    try:
        n, data = _split(text, "graph6")
    except InputError:
        return False
    padding = 6 * len(data) - n * (n - 1) // 2
    return n > 0 and 0 <= padding < 6 and (ord(text[-1]) - _OFFSET) % (1 << padding) == 0


def from_string(text: str) -> np.ndarray:
    """The adjacency matrix [n, n] of one graph6, sparse6 or digraph6 string, with or without its header."""
    text = re.sub(r"^>>(?:graph|sparse|digraph)6<<", "", text.strip())
    return {":": from_sparse6, "&": from_digraph6}.get(text[:1], from_graph6)(text)


def from_graph6(text: str) -> np.ndarray:
    """The adjacency matrix [n, n] of one graph6 string, with or without the `>>graph6<<` header."""
    n, data = _split(text.strip().removeprefix(">>graph6<<"), "graph6")
    matrix = np.zeros((n, n), dtype=np.int32)
    # The format lists the upper triangle by columns, which is the lower triangle by rows.
    matrix[np.tri(n, k=-1, dtype=bool)] = _exact_bits(data, n * (n - 1) // 2, n, "graph6")
    return matrix + matrix.T


def from_digraph6(text: str) -> np.ndarray:
    """The adjacency matrix [n, n] of one digraph6 string, which starts with `&`."""
    n, data = _split(text.strip().removeprefix(">>digraph6<<").removeprefix("&"), "digraph6")
    return _exact_bits(data, n * n, n, "digraph6").reshape(n, n).astype(np.int32)


def from_sparse6(text: str) -> np.ndarray:
    """The adjacency matrix [n, n] of one sparse6 string, which starts with `:`. The graph must be simple."""
    n, data = _split(text.strip().removeprefix(">>sparse6<<").removeprefix(":"), "sparse6")
    width = 1 + max(1, (n - 1).bit_length())
    bits = _bits(data)
    steps = bits[: len(bits) // width * width].reshape(-1, width)
    matrix = np.zeros((n, n), dtype=np.int32)
    vertex, unread = 0, len(bits)
    for advance, other in zip(steps[:, 0].tolist(), steps[:, 1:] @ (1 << np.arange(width - 1)[::-1])):
        vertex += advance
        if max(vertex, other) >= n:
            break
        unread -= width
        if other > vertex:
            vertex = int(other)
        elif other == vertex or matrix[vertex, other]:
            raise InputError(f"the sparse6 string has a loop or a repeated edge at vertex {vertex}")
        else:
            matrix[vertex, other] = matrix[other, vertex] = 1
    if unread >= 6:  # padding never fills a character
        raise InputError("the sparse6 string is cut off or damaged: it ends in the middle of an edge")
    return matrix


def _split(text: str, kind: str) -> tuple[int, np.ndarray]:
    """The order that a string declares, and the six-bit values that follow it."""
    if illegal := re.search(r"[^?-~]", text):
        raise InputError(f"illegal {kind} character {illegal[0]!r} at position {illegal.start() + 1}")
    values = np.frombuffer(text.encode(), dtype=np.uint8) - _OFFSET
    start, stop = (2, 8) if text.startswith("~~") else (1, 4) if text.startswith("~") else (0, 1)
    if len(values) < stop:
        raise InputError(f"the {kind} string ends before its number of vertices")
    n = sum(ord(digit) - _OFFSET << 6 * place for place, digit in enumerate(text[start:stop][::-1]))
    if n > limits.CHECKED_ORDER:
        raise InputError(f"the {kind} string declares {n} vertices; the limit is {limits.CHECKED_ORDER}")
    return n, values[stop:]


def _bits(data: np.ndarray) -> np.ndarray:
    return (data[:, None] >> _PLACES & 1).ravel()


def _exact_bits(data: np.ndarray, count: int, n: int, kind: str) -> np.ndarray:
    needed = -(-count // 6)
    if len(data) != needed:
        fault = "cut off" if len(data) < needed else "too long"
        raise InputError(
            f"the {kind} string is {fault}: {n} vertices need {needed} characters after the order, "
            f"not {len(data)}"
        )
    bits = _bits(data)
    if bits[count:].any():
        raise InputError(f"the last character of the {kind} string has bits set beyond the last pair")
    return bits[:count]
