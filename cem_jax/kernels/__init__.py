"""Scalar, branching work on one graph at a time, in Numba, on the host's cores."""
