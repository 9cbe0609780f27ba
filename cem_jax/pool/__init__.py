"""The kernels of the search for colourings: a pool of forbidden copies, and backtracking to fill it."""
