"""A set of up to 256 vertices, as one number that Numba keeps in registers.

Sets have `& | ^ ~ - == !=`, truth, `len`, `in` and `for`, as Python's do, but only inside compiled code.
An array of sets is uint64 [count, WORDS], read by `get` and written by `put`. A graph is such an array.
`load` reads sets of any of the WIDTHS, for code that is compiled once for each.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils

from cem_jax.rows import WORDS

Set = Any  # for annotations
intrinsic: Callable[..., Any] = extending.intrinsic

WIDTHS = (1, 2, 3, WORDS, 8)  # words of 64 bits
_INT = ir.IntType(64)


class _Members(types.SimpleIteratorType):
    def __init__(self, words: int) -> None:
        self.bits = ir.IntType(64 * words)
        super().__init__(f"Members{words}", types.int64)


class _VertexSet(types.SimpleIterableType):
    def __init__(self, words: int) -> None:
        self.bits = ir.IntType(64 * words)
        super().__init__(f"VertexSet{words}", _Members(words))


SET = _VertexSet(WORDS)
extending.register_model(_VertexSet)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, kind.bits)
)
# An iterator points at the members that are left.
extending.register_model(_Members)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, kind.bits.as_pointer())
)


def _define(function: Any, signature: Any, emit: Callable[..., Any]) -> None:
    """Gives the function, for these types, the instructions that `emit(builder, *values)` writes.

    Where the signature takes a SET, a set of any width will do, and one that it gives is then as wide.
    """

    def typed(*given: Any) -> Any:
        kind = given[0] if given and isinstance(given[0], _VertexSet) else SET
        result, *wanted = (kind if own == SET else own for own in (signature.return_type, *signature.args))
        fits = (isinstance(a, types.Integer) if b == types.int64 else a == b for a, b in zip(given, wanted))
        return result(*wanted) if all(fits) else None

    typers: list[Callable[..., Any]] = [lambda: typed(), lambda a: typed(a), lambda a, b: typed(a, b)]
    extending.type_callable(function)(lambda context: typers[len(signature.args)])
    kinds = [_VertexSet if own == SET else own for own in signature.args]
    extending.lower_builtin(function, *kinds)(lambda context, builder, _, args: emit(builder, *args))


def empty() -> Set:
    """The set with no members."""


def single(vertex: int) -> Set:
    """The set of this vertex alone."""


def below(n: int) -> Set:
    """The vertices 0 to n - 1."""


def first(members: Set) -> Any:
    """The least member, or the number of bits if there is none."""


def without(members: Set, vertex: int) -> Set:
    """All the members but this one."""


def _single(builder: Any, vertex: Any, bits: Any = SET.bits) -> Any:
    """Equals 1 << vertex, or 0 past the last bit. Word by word it stays in registers, and is quicker."""
    bit, place = builder.shl(_INT(1), builder.and_(vertex, _INT(63))), builder.lshr(vertex, _INT(6))
    members = bits(0)
    for number in range(bits.width // 64):
        word = builder.select(builder.icmp_signed("==", place, _INT(number)), bit, _INT(0))
        members = builder.or_(members, builder.shl(builder.zext(word, bits), bits(64 * number)))
    return members


def _below(builder: Any, n: Any) -> Any:
    return builder.sub(_single(builder, n), SET.bits(1))


def _first(builder: Any, members: Any) -> Any:
    return builder.trunc(builder.cttz(members, cgutils.false_bit), _INT)


def _any(builder: Any, members: Any) -> Any:
    return builder.icmp_unsigned("!=", members, members.type(0))


def _less(builder: Any, members: Any, others: Any) -> Any:
    return builder.and_(members, builder.not_(others))


def _contains(builder: Any, members: Any, vertex: Any) -> Any:
    return _any(builder, builder.and_(members, _single(builder, vertex, members.type)))


for _operators, _emit in {
    (operator.and_, operator.iand): lambda builder, a, b: builder.and_(a, b),
    (operator.or_, operator.ior): lambda builder, a, b: builder.or_(a, b),
    (operator.xor, operator.ixor): lambda builder, a, b: builder.xor(a, b),
    (operator.sub, operator.isub): _less,
}.items():
    for _operator in _operators:
        _define(_operator, SET(SET, SET), _emit)
_define(operator.invert, SET(SET), lambda builder, a: builder.not_(a))
_define(operator.eq, types.boolean(SET, SET), lambda builder, a, b: builder.icmp_unsigned("==", a, b))
_define(operator.ne, types.boolean(SET, SET), lambda builder, a, b: builder.icmp_unsigned("!=", a, b))
_define(bool, types.boolean(SET), _any)
_define(operator.not_, types.boolean(SET), lambda builder, a: builder.not_(_any(builder, a)))
_define(operator.contains, types.boolean(SET, types.int64), _contains)
_define(len, types.int64(SET), lambda builder, a: builder.trunc(builder.ctpop(a), _INT))
_define(empty, SET(), lambda builder: SET.bits(0))
_define(single, SET(types.int64), _single)
_define(below, SET(types.int64), _below)
_define(first, types.int64(SET), _first)
_define(without, SET(SET, types.int64), lambda builder, a, v: _less(builder, a, _single(builder, v, a.type)))
extending.lower_builtin("getiter", _VertexSet)(
    lambda context, builder, _, args: cgutils.alloca_once_value(builder, args[0])
)


@extending.lower_builtin("iternext", _Members)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    left = builder.load(args[0])
    result.set_valid(_any(builder, left))
    result.yield_(_first(builder, left))
    builder.store(builder.and_(left, builder.sub(left, left.type(1))), args[0])


def _address(bits: Any, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    word = builder.gep(data, [builder.mul(args[1], _INT(bits.width // 64))])
    return builder.bitcast(word, bits.as_pointer())


def _reader(kind: _VertexSet) -> Callable[..., Any]:
    return lambda *call: call[1].load(_address(kind.bits, *call), align=8)


@intrinsic
def get(typing: Any, sets: Any, index: Any) -> Any:
    """`sets[index]`, of a contiguous array, with no check of the bounds."""
    return SET(sets, types.int64), _reader(SET)


@intrinsic(prefer_literal=True)
def load(typing: Any, sets: Any, index: Any, words: Any) -> Any:
    """Likewise, of an array [count, words]. `words` must be a constant."""
    kind = _VertexSet(words.literal_value)
    return kind(sets, types.int64, words), _reader(kind)


@intrinsic
def put(typing: Any, sets: Any, index: Any, members: Any) -> Any:
    """`sets[index] = members`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(members.bits, context, builder, signature, args), align=8)
        return context.get_dummy_value()

    return types.none(sets, types.int64, members), emit
