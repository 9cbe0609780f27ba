"""The search's fast forms of the invariants, each with a bound on its error."""

from typing import Any

import numpy as np

from cem_jax.checks.rounding import LARGEST_COUNT, LEAST_MARGIN
from cem_jax.exhaustive.arithmetic import Arithmetic, Ends
from cem_jax.folds import namespace
from cem_jax.invariants.forms import SHARED
from cem_jax.notation import vocabulary
from cem_jax.notation.records import Expression, Own, Pattern

# Those whose form in JAX is exact or has a bound here. The others may stop short, or count in 32 bits.
COMPILED = {*SHARED, "m", "triangles", "components", "girth"}

_RATIOS = ("m", "set_mean_distance")  # of small whole numbers, so exact if they come out whole
_LINEAR_SUMS = ("energy", "laplacian_sum", "signless_sum")
_SQUARE_SUMS = ("positive_square_energy", "negative_square_energy", "adjacency_square_sum")


class Measured:
    """`batch` is a GraphMeasures, or a HostGraphs that is not lenient."""

    def __init__(self, batch: Any):
        self.batch, self._size = batch, len(batch.vertices)
        self._xp = namespace(batch.vertices)
        self._arithmetic = Arithmetic(self._xp)

    def derived(self, name: str, members: np.ndarray) -> "Measured":
        return Measured(self.batch.induced(members) if name == "induced" else self.batch.derived(name))

    def enclose(self, formula: Expression, *args: Any) -> Ends:
        """An invariant, with its argument if it has one. That is NaN where it is not known."""
        xp, invariant = self._xp, vocabulary.invariant_of(formula)
        assert invariant
        if isinstance(formula, Own):
            value = self.batch.own(formula, True)
            counted = (value % 1 == 0) & (abs(value) < LARGEST_COUNT)
            return _around(value, np.where(counted, 0, 10 * LEAST_MARGIN * (1 + abs(value))))
        name = invariant.name
        matrix = next((kind for kind in ("laplacian", "signless", "distance") if kind in name), "adjacency")
        if name.endswith("spectral_radius"):  # Lanczos is quicker, but its start could miss the eigenvector
            value = self.batch.eigenvalue(matrix, xp.ones_like(self.batch.n))
            return _around(value, self._eigenvalue_error(matrix))
        if name.endswith("_inertia"):
            return self._inertia(matrix, -1 if "negative" in name else 1)
        value = self.batch.measure(invariant, *args)
        if args and not isinstance(args[0], Pattern):
            value = value + 0 * (args[0][0] if invariant.argument == "S" else args[0])
        if invariant.whole:
            return Ends(value, value, True, True)
        if name in _RATIOS:
            return self._arithmetic.outward(Ends(value, value, False, True), value == xp.round(value))
        if name == "spanning_trees":  # a product of eigenvalues, none of which is below 4 / n**2
            error = xp.floor(value * self._eigenvalue_error("laplacian") * self._size**3 + 0.5)
            return Ends(value - error, value + error, True)
        if name == "distance_excess":
            return self._arithmetic.outward(Ends(value, value, False, True), times=self._size**2)
        return _around(value, self._eigenvalue_error(matrix) * self._spectral_terms(name))

    def _spectral_terms(self, name: str) -> float:
        """How many times the error of one eigenvalue an invariant can have."""
        if name in _SQUARE_SUMS:
            return 2 * self._size**2
        return 1 if name.endswith("_eigenvalue") else self._size if name in _LINEAR_SUMS else np.nan

    def _eigenvalue_error(self, matrix: str) -> float:
        """Householder's reduction, bisection and LAPACK are backward stable: they err by O(n**2 u |M|).

        The constant is generous. On the host, it also covers the rounding of near integers.
        """
        n = self._size
        norm = {"adjacency": n, "distance": n * n / 2}.get(matrix, 2 * n)
        return (2.0**-44 if self._xp is np else 2.0**-22) * (n * n + 16) * norm

    def _inertia(self, matrix: str, sign: int) -> Ends:
        """The eigenvalues that are not 0 have a whole product, so none is tiny unless others are huge."""
        values, error = self.batch.spectrum(matrix), self._eigenvalue_error(matrix)
        tiny_means_zero = 2 * error * np.maximum(abs(values) + error, 1).prod(0) < 1
        low, high = (sign * values > error).sum(0), (sign * values >= -error).sum(0)
        return Ends(1.0 * low, 1.0 * np.where(tiny_means_zero, low, high), True, True)


def _around(value: Any, error: Any) -> Ends:
    return Ends(value - error, value + error)
