"""The kernels of the races: backtracking for forbidden copies, a pool of them, and the walkers."""
