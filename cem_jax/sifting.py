"""`verify` on a file. Of a long one, only the graphs that the sieve cannot clear get the exact check."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from cem_jax.files.batches import BATCH, LARGEST, Batch
from cem_jax.files.reading import LONG_LIST, stream_graphs
from cem_jax.notation.records import GraphProblem, Problem

if TYPE_CHECKING:
    from cem_jax.exhaustive.sieve import Sieve

_LEAST_BATCH = 8  # graphs of one order in a row, which the sieve takes sooner than the check does


def sifted(path: str, problem: Problem, all_wanted: Callable[[], bool]) -> Iterator[np.ndarray | int]:
    """In the file's order: each graph to be checked, or the number in a row that are proved no witnesses.

    While `all_wanted`, none is passed over.
    """
    if not isinstance(problem, GraphProblem):
        yield from itertools.chain.from_iterable(stream_graphs(path))  # type: ignore[arg-type]
        return

    @functools.cache
    def sieve() -> "Sieve":
        from cem_jax.exhaustive.sieve import Sieve  # which imports JAX

        return Sieve(problem)

    for part in stream_graphs(path, problem.graphs.directed, plain=True):
        for graphs in [part] if isinstance(part, Batch) else _batched(part, problem.graphs.directed):
            if isinstance(graphs, Batch):
                yield from _sift(graphs, sorted(sieve().possible_witnesses(graphs)), all_wanted)
            else:
                yield from graphs


def _sift(batch: Batch, possible: list[int], all_wanted: Callable[[], bool]) -> Iterator[np.ndarray | int]:
    done = 0
    for number in [*possible, len(batch)]:
        while done < number and all_wanted():
            yield batch.matrix(done)
            done += 1
        if done < number:
            yield number - done
        if number < len(batch):
            yield batch.matrix(number)
        done = number + 1


def _batched(matrices: list[np.ndarray], directed: bool) -> Iterator[Batch | list[np.ndarray]]:
    for n, group in itertools.groupby(matrices, len):
        while run := list(itertools.islice(group, BATCH)):
            pays = len(matrices) >= LONG_LIST and len(run) >= _LEAST_BATCH
            yield Batch.from_matrices(run) if pays and 2 <= n <= LARGEST and not directed else run
