"""Arrays of zeros on the stack, which unlike NumPy's cost next to nothing to make or to compile.

They last until the function that made them returns: never return one, nor make one inside a loop.
"""

from typing import Any

from numba import extending, types
from numba.core import cgutils
from numba.np import arrayobj

from cem_jax.kernels.compiling import INTS, SETS
from cem_jax.kernels.sets import WORDS


def _zeros(kind: Any, *inner_shape: int) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = cgutils.intp_t
        shape, strides = [args[0], *map(word, inner_shape)], [word(8)]
        for length in inner_shape:
            strides.insert(0, word(8 * length))
        size = builder.mul(shape[0], strides[0])
        memory = builder.alloca(cgutils.int8_t, size)
        memory.align = 8
        cgutils.memset(builder, memory, size, 0)
        array = context.make_array(kind)(context, builder)
        arrayobj.populate_array(array, builder.bitcast(memory, word.as_pointer()), shape, strides, 8, None)
        return array._getvalue()

    return extending.intrinsic(lambda typing, count: (kind(types.int64), emit))


new_ints = _zeros(INTS)  # new_ints(count)
new_sets = _zeros(SETS, WORDS)  # new_sets(count), all empty
