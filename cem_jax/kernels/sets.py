"""A set of up to 256 vertices, as one number that Numba keeps in registers.

Sets have `& | ^ ~ - == !=`, truth, `len`, `in` and `for`, as Python's do, but only inside compiled code.
An array of sets is uint64 [count, WORDS], read by `get` and written by `put`. A graph is such an array.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils

from cem_jax.rows import WORDS

Set = Any  # for annotations
intrinsic: Callable[[Any], Any] = extending.intrinsic

_BITS, _INT = ir.IntType(64 * WORDS), ir.IntType(64)
_NONE, _ONE = _BITS(0), _BITS(1)


class _Members(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("Members", types.int64)


class _VertexSet(types.SimpleIterableType):
    def __init__(self) -> None:
        super().__init__("VertexSet", _Members())


SET = _VertexSet()
extending.register_model(_VertexSet)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _BITS)
)
# An iterator points at the members that are left.
extending.register_model(_Members)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _BITS.as_pointer())
)


def _define(function: Any, signature: Any, emit: Callable[..., Any]) -> None:
    """Gives the function, for these types, the instructions that `emit(builder, *values)` writes."""

    def fits(*given: Any) -> bool:
        return len(given) == len(signature.args) and all(
            isinstance(own, types.Integer) if wanted == types.int64 else own == wanted
            for own, wanted in zip(given, signature.args)
        )

    typers: list[Callable[..., Any]] = [
        lambda: signature,
        lambda a: signature if fits(a) else None,
        lambda a, b: signature if fits(a, b) else None,
    ]
    extending.type_callable(function)(lambda context: typers[len(signature.args)])
    extending.lower_builtin(function, *signature.args)(lambda context, builder, _, args: emit(builder, *args))


def empty() -> Set:
    """The set with no members."""


def single(vertex: int) -> Set:
    """The set of this vertex alone."""


def below(n: int) -> Set:
    """The vertices 0 to n - 1."""


def first(members: Set) -> Any:
    """The least member, or 256 if there is none."""


def _single(builder: Any, vertex: Any) -> Any:
    """Equals 1 << vertex, or 0 for 256. Word by word it stays in registers, and is quicker."""
    bit, place = builder.shl(_INT(1), builder.and_(vertex, _INT(63))), builder.lshr(vertex, _INT(6))
    members = _NONE
    for number in range(WORDS):
        word = builder.select(builder.icmp_signed("==", place, _INT(number)), bit, _INT(0))
        members = builder.or_(members, builder.shl(builder.zext(word, _BITS), _BITS(64 * number)))
    return members


def _below(builder: Any, n: Any) -> Any:
    return builder.sub(_single(builder, n), _ONE)


def _first(builder: Any, members: Any) -> Any:
    return builder.trunc(builder.cttz(members, cgutils.false_bit), _INT)


def _contains(builder: Any, members: Any, vertex: Any) -> Any:
    return builder.icmp_unsigned("!=", builder.and_(members, _single(builder, vertex)), _NONE)


for _operators, _emit in {
    (operator.and_, operator.iand): lambda builder, a, b: builder.and_(a, b),
    (operator.or_, operator.ior): lambda builder, a, b: builder.or_(a, b),
    (operator.xor, operator.ixor): lambda builder, a, b: builder.xor(a, b),
    (operator.sub, operator.isub): lambda builder, a, b: builder.and_(a, builder.not_(b)),
}.items():
    for _operator in _operators:
        _define(_operator, SET(SET, SET), _emit)
_define(operator.invert, SET(SET), lambda builder, a: builder.not_(a))
_define(operator.eq, types.boolean(SET, SET), lambda builder, a, b: builder.icmp_unsigned("==", a, b))
_define(operator.ne, types.boolean(SET, SET), lambda builder, a, b: builder.icmp_unsigned("!=", a, b))
_define(bool, types.boolean(SET), lambda builder, a: builder.icmp_unsigned("!=", a, _NONE))
_define(operator.not_, types.boolean(SET), lambda builder, a: builder.icmp_unsigned("==", a, _NONE))
_define(operator.contains, types.boolean(SET, types.int64), _contains)
_define(len, types.int64(SET), lambda builder, a: builder.trunc(builder.ctpop(a), _INT))
_define(empty, SET(), lambda builder: _NONE)
_define(single, SET(types.int64), _single)
_define(below, SET(types.int64), _below)
_define(first, types.int64(SET), _first)
extending.lower_builtin("getiter", SET)(
    lambda context, builder, _, args: cgutils.alloca_once_value(builder, args[0])
)


@extending.lower_builtin("iternext", _Members)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    left = builder.load(args[0])
    result.set_valid(builder.icmp_unsigned("!=", left, _NONE))
    result.yield_(_first(builder, left))
    builder.store(builder.and_(left, builder.sub(left, _ONE)), args[0])


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, _BITS.as_pointer()), [args[1]])


@intrinsic
def get(typing: Any, sets: Any, index: Any) -> Any:
    """`sets[index]`, of a contiguous array, with no check of the bounds."""
    return SET(sets, types.int64), lambda *call: call[1].load(_address(*call), align=8)


@intrinsic
def put(typing: Any, sets: Any, index: Any, members: Any) -> Any:
    """`sets[index] = members`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=8)
        return context.get_dummy_value()

    return types.none(sets, types.int64, SET), emit
