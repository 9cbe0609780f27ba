"""Refutes so many claims in one process. Prints the median seconds, and the peak MiB early and late."""

import resource
import statistics
import sys
import time

import cem_jax

seconds, mebibytes = [], []
for i in range(int(sys.argv[1])):
    start = time.perf_counter()
    claim = f"energy + matching_number + diameter + adjacency_eigenvalue(1) <= {i}/100"
    assert cem_jax.search(claim=claim, n=10, quiet=True).found
    seconds.append(time.perf_counter() - start)
    mebibytes.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
print(f"{statistics.median(seconds):.3f}", mebibytes[9], mebibytes[-1])
