"""Prints the graphs a second of one single-threaded RLGT process on bound 41 at n=20.

Run by benchmark.py, with a Python that has `rlgt==1.0.1` and `torch`.
"""

import sys
import time

import numpy as np
import torch
from rlgt.agents import DeepCrossEntropyAgent, ExponentialRandomActionMechanism
from rlgt.environments import LinearBuildEnvironment

ORDER, BATCH = 20, 200


def margin(graphs) -> np.ndarray:
    """Bound 41, batched in NumPy so that the score does not hold RLGT back."""
    adjacency = graphs.adjacency_matrix_colors.astype(np.float32)
    d = adjacency.sum(-1)
    m = (adjacency @ d[..., None])[..., 0] / np.maximum(d, 1)
    spectrum = np.linalg.eigvalsh(d[..., None] * np.eye(ORDER, dtype=np.float32) - adjacency)
    di, dj, mi, mj = d[:, :, None], d[:, None], m[:, :, None], m[:, None]
    radicand = 2 * (di**2 + dj**2) - 4 * (mi + mj) + 4
    terms = 2 + mi + mj - di - dj + np.sqrt(np.maximum(radicand, 0))
    bound = np.where((adjacency > 0) & (radicand >= 0), terms, 0).max((1, 2))
    return np.where(spectrum[:, 1] > 1e-4, spectrum[:, -1] - bound, -1000).astype(np.float32)


def main(seconds: float) -> None:
    torch.set_num_threads(1)
    environment = LinearBuildEnvironment(graph_invariant=margin, graph_order=ORDER)
    linear, relu = torch.nn.Linear, torch.nn.ReLU
    policy = torch.nn.Sequential(
        linear(environment.state_length, 72), relu(), linear(72, 12), relu(), linear(12, 2)
    )
    agent = DeepCrossEntropyAgent(
        environment,
        policy,
        torch.optim.Adam(policy.parameters(), lr=0.003),
        candidates_count=BATCH,
        elite_count=20,
        survivors_count=5,
        random_action_mechanism=ExponentialRandomActionMechanism(0.005, 10, 1.1, 0.025),
    )
    agent.reset()
    agent.step()
    start, generations = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        agent.step()
        generations += 1
    print(generations * BATCH / (time.perf_counter() - start))


if __name__ == "__main__":
    main(float(sys.argv[1]))
