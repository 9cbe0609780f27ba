"""The symbols that papers use for invariants, in the TeX that LaTeX and matplotlib share.

In each, @ stands for the graph, or the vertex, and # for the argument. An invariant that is not listed is
written by its name.
"""

from cem_jax.notation.invariants import Invariant

_SYMBOLS = {
    "edges": "e(@)",
    "min_degree": r"\delta(@)",
    "max_degree": r"\Delta(@)",
    "average_degree": r"\bar{d}(@)",
    "residue": r"\mathrm{res}(@)",
    "annihilation_number": r"\mathrm{ann}(@)",
    "randic": "R(@)",
    "harmonic": "H(@)",
    "copies": "N(#, @)",
    "induced_copies": r"N_{\mathrm{ind}}(#, @)",
    "spanning_trees": "t(@)",
    "components": "c(@)",
    "vertex_connectivity": r"\kappa(@)",
    "edge_connectivity": r"\kappa^{\prime}(@)",
    "diameter": r"\mathrm{diam}(@)",
    "radius": r"\mathrm{rad}(@)",
    "wiener": "W(@)",
    "average_distance": r"\bar{\ell}(@)",
    "proximity": r"\mathrm{prox}(@)",
    "remoteness": r"\rho(@)",
    "set_eccentricity": r"\mathrm{ecc}_{@}(#)",
    "set_min_distance": r"\mathrm{dist}^{\min}_{@}(#)",
    "set_max_distance": r"\mathrm{dist}^{\max}_{@}(#)",
    "set_mean_distance": r"\overline{\mathrm{dist}}_{@}(#)",
    "girth": "g(@)",
    "matching_number": r"\nu(@)",
    "independence_number": r"\alpha(@)",
    "clique_number": r"\omega(@)",
    "vertex_cover_number": r"\tau(@)",
    "chromatic_number": r"\chi(@)",
    "domination_number": r"\gamma(@)",
    "total_domination_number": r"\gamma_{t}(@)",
    "independent_domination_number": "i(@)",
    "connected_domination_number": r"\gamma_{c}(@)",
    "minimum_maximal_matching_number": r"\nu^{*}(@)",
    "zero_forcing_number": "Z(@)",
    "path_cover_number": r"\mathrm{pc}(@)",
    "induced_bipartite_number": "b(@)",
    "induced_forest_number": r"\mathrm{forest}(@)",
    "induced_tree_number": r"\mathrm{tree}(@)",
    "induced_path_number": r"\mathrm{path}(@)",
    "adjacency_eigenvalue": r"\lambda_{#}(@)",
    "laplacian_eigenvalue": r"\mu_{#}(@)",
    "signless_eigenvalue": "q_{#}(@)",
    "distance_eigenvalue": r"\partial_{#}(@)",
    "algebraic_connectivity": "a(@)",
    "positive_inertia": "n_{+}(@)",
    "negative_inertia": "n_{-}(@)",
    "distance_positive_inertia": "n^{D}_{+}(@)",
    "distance_negative_inertia": "n^{D}_{-}(@)",
    "energy": r"\mathcal{E}(@)",
    "positive_square_energy": "s^{+}(@)",
    "negative_square_energy": "s^{-}(@)",
    "laplacian_sum": "S_{#}(@)",
    "signless_sum": "S^{+}_{#}(@)",
    "adjacency_square_sum": r"\Lambda_{#}(@)",
    "d": "d_{@}",
    "m": "m_{@}",
    "eccentricity": r"\mathrm{ecc}(@)",
    "transmission": r"\mathrm{Tr}(@)",
    "even_distance": r"\mathrm{even}(@)",
    "odd_distance": r"\mathrm{odd}(@)",
    "triangles": r"\mathrm{tri}(@)",
    "local_independence": r"\alpha_{\mathrm{loc}}(@)",
}
_ADJECTIVES = {
    "is_tree": "a tree",
    "is_cograph": "a cograph",
    "is_claw_free": "claw free",
    "is_eulerian": "Eulerian",
    "is_hamiltonian": "Hamiltonian",
}


def words(text: str) -> str:
    """Letters, digits and spaces, within a formula."""
    return r"\mathrm{" + text.replace(" ", r"\ ") + "}"


def symbol(invariant: Invariant) -> str:
    if invariant.name in _SYMBOLS:
        return _SYMBOLS[invariant.name]
    if is_adjective(invariant):
        return sentence(invariant, "is")
    return words(invariant.name.replace("_", r"\_")) + ("(#, @)" if invariant.argument else "(@)")


def is_adjective(invariant: Invariant) -> bool:
    return invariant.scope == "predicate" and invariant.name.startswith("is_")


def sentence(predicate: Invariant, verb: str) -> str:
    adjective = _ADJECTIVES.get(predicate.name, predicate.name.removeprefix("is_").replace("_", " "))
    return "@" + words(f" {verb} {adjective}")
