"""Formats with a grammar of their own: GraphML, GML, JSON and Python's dictionaries."""

import ast
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np

from cem_jax.errors import InputError
from cem_jax.files.neighbours import from_neighbours
from cem_jax.files.rows import Row
from cem_jax.files.tables import edge_list, from_zero
from cem_jax.notation.graph6 import from_string

_DOT = re.compile(
    r'^[ \t]*(?:strict +)?(?:di)?graph\b *(?:"[^"\n]*"|\w+)?\s*\{(?!\s*(?:[{(\[]|\S+ ?[:<]))', re.M
)
_GML = re.compile(r"^[ \t]*graph\s*\[\s*[A-Za-z#]+\s", re.M)
_XML = re.compile(r"\s*<(?:[?!]|graphml|gexf)")
_ORDER_KEYS = ("n", "order", "vertices", "nodes", "num_vertices", "num_nodes")


def markup_graphs(text: str, directed: bool) -> list[np.ndarray] | None:
    """The graphs of a GraphML or GML text; None if it is neither."""
    is_xml = _XML.match(text)
    if not is_xml and _DOT.search(text):
        raise InputError("Graphviz's DOT format is not read; save the graph as graph6, GraphML or GML")
    if not is_xml and not _GML.search(text):
        return None
    try:
        if is_xml:  # `parse_graphml` would drop every graph but the first
            text = text.replace("<graphml>", f'<graphml xmlns="{nx.GraphMLReader.NS_GRAPHML}">')
            graphs = list(nx.GraphMLReader()(string=text.strip()))
        else:
            graph = nx.parse_gml(text, label="id")
            labels = nx.get_node_attributes(graph, "label")
            graphs = [nx.relabel_nodes(graph, labels) if len(set(labels.values())) == len(graph) else graph]
    except Exception as error:  # these readers fail in many ways
        cause = " ".join(str(error).split())
        raise InputError(
            f"the {'GraphML' if is_xml else 'GML'} is cut off or damaged: {cause:.120}"
        ) from None
    if not graphs:
        raise InputError("the XML holds no GraphML graph")
    return [_from_networkx(graph, directed) for graph in graphs]


def _from_networkx(graph: Any, directed: bool) -> np.ndarray:
    neighbours: dict[Any, list[Any]] = {vertex: [] for vertex in graph}
    for u, v in graph.edges():
        neighbours[u].append(v)
    matrix = from_neighbours(neighbours, graph.is_directed())
    if not directed and (matrix != matrix.T).any():
        raise InputError(
            "the file says that the graph is directed; save it as undirected, or pass --directed"
        )
    is_complete = matrix.sum() == matrix.size - len(matrix)
    for key in ["color", "colour", *(["weight", "label", "value"] if is_complete else [])]:
        if len({str(value) for _, _, value in graph.edges(data=key)}) > 1:
            raise InputError(f"the edges differ in {key!r}, which is not read; save a colouring as a matrix")
    return matrix


def record_graphs(text: str, line: int, directed: bool, plain: bool) -> Iterator[Any]:
    """The matrices, not yet checked, of a JSON or Python dictionary or of a list of them."""
    try:
        yield from _record(_parsed(text), line, directed, plain)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError("the record's vertices or edges are not well-formed lists") from None


def _parsed(text: str) -> Any:
    try:
        try:
            return json.loads(text, object_pairs_hook=_unique)
        except json.JSONDecodeError:
            tree = ast.parse(text, mode="eval")
        for node in ast.walk(tree):
            if isinstance(node, ast.Dict):
                _unique([(ast.unparse(key), None) for key in node.keys if key])
        return ast.literal_eval(tree)
    except InputError:
        raise
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise InputError("the JSON record or dictionary is cut off or damaged") from None


def _unique(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise InputError("a key occurs twice in one record or dictionary")
    return record


def _record(record: Any, line: int, directed: bool, plain: bool) -> Iterator[Any]:
    def field(*keys: str) -> Any:
        return next((record[key] for key in keys if record.get(key) is not None), None)

    if isinstance(record, list):
        for item in record:
            yield from _record(item, line, directed, plain)
    elif isinstance(record, str):
        yield from_string(record)
    elif (matrix := field("matrix", "adjacency_matrix")) is not None:
        yield matrix
    elif (inner := field("graph6", "sparse6", "graphs")) is not None:
        yield from _record(inner, line, directed, plain)
    elif (edges := field("edges", "links")) is not None:
        n = field(*_ORDER_KEYS)
        directed = record.get("directed", directed)
        if isinstance(n, list):
            yield _node_link(n, edges, directed)
        elif any(isinstance(edge, dict) for edge in edges) or (n is None and not edges):
            raise InputError("the record needs a list of 'nodes', or edges that are pairs of numbers")
        else:
            rows = [Row(line, [str(cell) for cell in edge if cell is not None]) for edge in edges]
            matrix = edge_list(None if n is None else Row(line, [str(n)]), rows, directed)
            yield matrix if plain else from_zero(matrix)
    else:
        yield _dictionary(record, directed)


def _node_link(nodes: list[Any], edges: list[Any], directed: bool) -> np.ndarray:
    data = {
        "nodes": [node if isinstance(node, dict) else {"id": node} for node in nodes],
        "edges": [e if isinstance(e, dict) else dict(zip(("source", "target", "colour"), e)) for e in edges],
    }
    graph = nx.node_link_graph(data, directed=directed, edges="edges")
    if len(graph) != len(nodes):
        raise InputError("a vertex is listed twice, or an edge has an end that is not listed")
    return _from_networkx(graph, directed)


def _dictionary(record: dict[Any, Any], directed: bool) -> np.ndarray:
    """Sage's `{vertex: neighbours}`, where a vertex needs no key if the numbers leave no doubt of it."""
    keys = set(map(str, record))
    is_lists = all(isinstance(others, list | tuple | set | dict) for others in record.values())
    if not (is_lists and (all(map(str.isdigit, keys)) or keys & set(map(str, chain(*record.values()))))):
        raise InputError("the record has no 'graph6', 'matrix' or 'edges', and is not {vertex: neighbours}")
    labels = (label for others in record.values() if isinstance(others, dict) for label in others.values())
    if any(label not in (None, {}, 1, {"weight": 1}) for label in labels):
        raise InputError("the labels of a dictionary's edges are not read; save a colouring as a matrix")
    neighbours: dict[Any, list[str]] = {str(u): list(map(str, others)) for u, others in record.items()}
    vertices = keys.union(*neighbours.values())
    if any(vertices == set(map(str, range(first, first + len(vertices)))) for first in (0, 1)):
        neighbours = {vertex: neighbours.get(vertex, []) for vertex in vertices}
    return from_neighbours(neighbours, directed)
