"""Guesses the symmetric graph that a nearly symmetric one came from, by edits to a few vertices or edges.

It is only a guess, in floating point. A check that uses it looks at every difference, so a bad guess costs
time and nothing else.
"""

import numpy as np

from cem_jax import clock

_ROUNDS = 4  # of mending; each puts back the vertices that one map shows to be missing
_MAPS, _TRIES = 5, 40  # near automorphisms that vote in a round, and the attempts to find them
_SWEEPS = 8  # that improve one map
_WALKS = 4  # the longest whose counts tell pairs of vertices apart
_MISFIT = 0.25  # a row fits its image if they differ by less than this share of what unrelated rows do
_FITTING = 0.85  # of the rows, for a map to count


def mended(adjacency: np.ndarray) -> np.ndarray | None:
    """The guess, if there is one. Missing vertices come last, and one that was added has no edge."""
    random, graph = np.random.default_rng(0), adjacency
    kept = np.arange(total := len(adjacency))
    for _ in range(_ROUNDS):
        maps = _near_automorphisms(graph, random)
        if len(maps) < _MAPS:
            return None
        if all(fits.all() and np.array_equal(graph[image][:, image], graph) for image, fits in maps):
            whole = np.zeros((total, total), bool)
            whole[np.ix_(kept, kept)] = graph
            return whole
        graph, belongs = _voted(graph, maps)
        missing = len(graph) - len(belongs)
        belongs = np.r_[belongs, np.ones(missing, bool)]
        kept, total = np.r_[kept, total : total + missing][belongs], total + missing
        graph = graph[belongs][:, belongs]
    return None


def _voted(graph: np.ndarray, maps: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """The graph with each pair as most of its images are, and which of its vertices belong.

    A vertex that few maps fit was added. Any other that the first map does not fit is taken by it to a
    missing vertex, which is appended.
    """
    votes = sum(np.outer(fits, fits) * (2 * graph[image][:, image] - 1) for image, fits in maps)
    belongs = np.mean([fits for _, fits in maps], axis=0) > 0.5
    graph = np.where(votes == 0, graph, votes > 0) & ~np.eye(len(graph), dtype=bool)
    image, fits = maps[0]
    lost = np.flatnonzero(belongs & ~fits)
    sources = np.r_[np.flatnonzero(fits), lost]
    targets = np.r_[image[fits], len(graph) : len(graph) + len(lost)]
    larger = np.zeros((len(graph) + len(lost),) * 2, bool)
    larger[np.ix_(targets, targets)] = graph[np.ix_(sources, sources)]
    larger[: len(graph), : len(graph)] = graph
    return larger, belongs


def _near_automorphisms(
    graph: np.ndarray, random: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Maps that are nearly automorphisms: each vertex's image, and whether its row fits its image's row."""
    n, density, maps = len(graph), graph.mean(), []
    walks = _walk_counts(graph)
    rows = np.hstack([*walks])
    for _ in range(_TRIES):
        # If u goes to v, each vertex goes to one that is to v as it is to u. In the sweeps, the right
        # guesses agree with each other and so outvote the wrong ones.
        u, v = random.choice(n, 2, replace=False)
        image = np.square(walks[:, u, :, None] - walks[:, v, None, :]).sum(axis=0).argmin(axis=1)
        for _ in range(_SWEEPS):
            clock.poll()
            image = (rows @ np.hstack([*walks[:, :, image]]).T).argmax(axis=1)
        fits = (graph[image][:, image] != graph).mean(axis=1) < _MISFIT * 2 * density * (1 - density)
        if len(set(image[fits].tolist())) > _FITTING * n and (image != np.arange(n)).mean() > 0.5:
            maps.append((image, fits))
        if len(maps) == _MAPS:
            break
    return maps


def _walk_counts(graph: np.ndarray) -> np.ndarray:
    """[length, n, n]: between each two vertices, less what shorter walks explain, and scaled alike."""
    centred = graph.astype(np.float32)
    centred -= centred.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    power = centred
    counts: list[np.ndarray] = []
    for _ in range(_WALKS):
        own = power - np.diag(power.diagonal())
        for shorter in counts:
            own -= np.vdot(own, shorter) * shorter
        counts.append(own / (np.linalg.norm(own) or 1))
        power = power @ centred
    return np.array(counts)
