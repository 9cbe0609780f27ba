"""Which kernel computes which invariant. Importing this does not import Numba.

A predicate's kernel gives a defect: 0 if it holds, else a positive number that falls as the graph nears the
class. An undefined value is NaN. `copies` and `induced_copies` count labelled embeddings of their argument.
"""

import importlib
from typing import Any

_MODULES = {
    "independence": ("independence_number", "clique_number", "local_independence"),
    "colouring": ("chromatic_number",),
    "matchings": ("matching_number", "minimum_maximal_matching_number"),
    "domination": (
        "domination_number",
        "total_domination_number",
        "independent_domination_number",
        "connected_domination_number",
    ),
    "forcing": ("zero_forcing_number",),
    "paths": ("path_cover_number", "is_traceable", "is_hamiltonian"),
    "induced": (
        "induced_bipartite_number",
        "induced_forest_number",
        "induced_tree_number",
        "induced_path_number",
    ),
    "connectivity": ("components", "vertex_connectivity", "edge_connectivity"),
    "degrees": ("residue", "degeneracy"),
    "distances": ("distances", "girth"),
    "subgraphs": ("triangles", "copies", "induced_copies"),
    "classes": ("is_bipartite", "is_claw_free", "is_chordal", "is_cograph"),
    "planarity": ("is_planar",),
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}

NAMES = tuple(_MODULE_OF)
AT_VERTICES = ("local_independence", "triangles")
AT_PAIRS = ("distances",)
UNREACHED = 1e6  # the distance between vertices of different components


def kernel(name: str) -> Any:
    """The plain function to give to `compiling.run`."""
    return getattr(importlib.import_module(f"{__package__}.{_MODULE_OF[name]}"), name)


def width(name: str, size: int) -> int:
    """How many values the kernel writes for a graph that is padded to `size` rows."""
    return size * size if name in AT_PAIRS else size if name in AT_VERTICES else 1
