"""Random changes to one graph that may change its order, in Numba.

A move takes the rows `g` of a graph on `n` vertices, with room for 256, and changes them in place. It
returns the new order, or 0 if it does not apply. The caller leaves room for `SPARE` more vertices; a move
that may add more sees to it that they fit.
"""

from enum import IntEnum

from cem_jax.rows import WORDS

ROOM, SPARE = 64 * WORDS, 6


class Move(IntEnum):
    """In four kinds: edits, moves on orbits, constructions, and moves on cells."""

    ADD, CLOSE, DELETE, REWIRE, SWITCH, FLIP, IMITATE = range(7)
    LEAF, SIMPLICIAL, TWIN, VERTEX, SUBDIVIDE, SPLIT, TRUNCATE, INSERT = range(7, 15)
    REMOVE, CONTRACT, EXTRACT = range(15, 18)
    TOGGLE_ORBIT, SUBDIVIDE_ORBIT, GROW_ORBIT, REMOVE_ORBIT = range(18, 22)
    COPY_BRANCH, CUT_BRANCH, GLUE, LIFT, TRANSFORM = range(22, 27)
    GROW, SHRINK, FLIP_CELL, TOGGLE_CELLS, STRETCH, SHORTEN, ADD_CELL, ADD_PATH = range(27, 35)


# Where each kind begins, and the end.
KINDS = (Move.ADD, Move.TOGGLE_ORBIT, Move.COPY_BRANCH, Move.GROW, len(Move))
