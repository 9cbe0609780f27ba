"""The names of the claim language, and what each takes. docs/claims.md defines them."""

from collections.abc import Iterator

from cem_jax.notation.records import Call, Expression

FUNCTIONS = ("sqrt", "abs", "floor", "ceil", "log", "cos", "sin")
EXTREMES = ("min", "max")
DEGREE_INVARIANTS = ("n", "edges", "min_degree", "max_degree", "average_degree")
DISTANCE_INVARIANTS = ("diameter", "radius", "wiener", "proximity", "remoteness")
UNDIRECTED_INVARIANTS = (
    "girth",
    "matching_number",
    "independence_number",
    "clique_number",
    "randic",
    "harmonic",
    "energy",
)
INVARIANTS = DEGREE_INVARIANTS + DISTANCE_INVARIANTS + UNDIRECTED_INVARIANTS
EIGENVALUES = ("adjacency_eigenvalue", "laplacian_eigenvalue", "signless_eigenvalue", "distance_eigenvalue")

VERTEX_VARIABLES = ("d", "m")
EDGE_VARIABLES = ("di", "mi", "dj", "mj")
VARIABLES = VERTEX_VARIABLES + EDGE_VARIABLES
# Each aggregate, with the variables that its term may use.
AGGREGATES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("vertex_sum", "vertex_max", "vertex_min"), VERTEX_VARIABLES),
    **dict.fromkeys(("edge_sum", "edge_max", "edge_min"), EDGE_VARIABLES),
}

BARE_NAMES = ("pi", *INVARIANTS, *VARIABLES)
NAMES = (*BARE_NAMES, *FUNCTIONS, *EXTREMES, *EIGENVALUES, *AGGREGATES, "copies")


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression and all its parts."""
    yield expression
    if isinstance(expression, Call):
        for argument in expression.args:
            yield from walk(argument)


def free_variables(expression: Expression) -> frozenset[str]:
    """Which of `d m di mi dj mj` the expression takes from an aggregate around it."""
    if not isinstance(expression, Call) or expression.name in AGGREGATES:
        return frozenset()
    if expression.name in VARIABLES:
        return frozenset([expression.name])
    return frozenset().union(*map(free_variables, expression.args))
