"""The one door to the checks: searches, resumed runs and `verify` all come through it."""

import contextlib

import numpy as np

from cem_jax import threads
from cem_jax.checks.claims import check_formula
from cem_jax.checks.colourings import check_colouring
from cem_jax.checks.functions import check_function
from cem_jax.checks.matrices import matrix_fault
from cem_jax.checks.verdict import Verdict
from cem_jax.functions import Function
from cem_jax.notation.records import ColouringProblem, Problem

_LARGE = 100  # vertices from which BLAS's threads, if a core is busy, mostly wait for each other


def check(problem: Problem, matrix: np.ndarray) -> Verdict:
    """Whether the matrix [n, n] is a witness. Inside a search, it may raise `clock.Expired`."""
    matrix = np.asarray(matrix)
    if isinstance(problem, ColouringProblem):
        return check_colouring(matrix, problem.patterns)
    if fault := matrix_fault(matrix, 2, problem.graphs.directed):
        return Verdict(None, None, fault)
    if isinstance(problem.subject, Function):
        return check_function(matrix, problem, problem.subject)
    with threads.one_blas_thread() if len(matrix) >= _LARGE else contextlib.nullcontext():
        return check_formula(matrix, problem, problem.subject)
