"""Processor instructions for use inside kernels. Importing this imports Numba.

The operations on many bytes run past the bytes that matter, so their arrays must be padded.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic
"""Numba's decorator of that name, with a type annotation."""

COMPARED_BYTES = 32
COPIED_BYTES = 16


@intrinsic
def popcount(_context: Any, word: Any) -> Any:
    """The number of set bits of an integer, as an int64."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return context.cast(builder, builder.ctpop(args[0]), word, types.int64)

    return types.int64(word), generate


@intrinsic
def lowest_bit(_context: Any, word: Any) -> Any:
    """The position of the lowest set bit of an integer, as an int64; its width if it is zero."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        zero_is_undefined = context.get_constant(types.boolean, False)
        return context.cast(builder, builder.cttz(args[0], zero_is_undefined), word, types.int64)

    return types.int64(word), generate


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, width: int) -> Any:
    start = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(start, ir.VectorType(ir.IntType(8), width).as_pointer())


@intrinsic
def differing_bytes(_context: Any, array: Any, first: Any, second: Any) -> Any:
    """One bit for each of the 32 bytes from ``array[first]`` and ``array[second]`` that differ."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        left, right = (
            builder.load(_pointer(context, builder, array, args[0], at, COMPARED_BYTES), align=1)
            for at in args[1:]
        )
        flags = builder.icmp_unsigned("!=", left, right)
        return builder.zext(builder.bitcast(flags, ir.IntType(COMPARED_BYTES)), ir.IntType(64))

    return types.uint64(array, types.int64, types.int64), generate


@intrinsic
def copy_bytes(_context: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    """Copy 16 bytes from ``source[start]`` on to ``target[to]``."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        into = _pointer(context, builder, target, args[0], args[1], COPIED_BYTES)
        origin = _pointer(context, builder, source, args[2], args[3], COPIED_BYTES)
        builder.store(builder.load(origin, align=1), into, align=1)
        return context.get_dummy_value()

    return types.void(target, types.int64, source, types.int64), generate


@intrinsic
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start to bring ``array[index]`` into the cache."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        address = builder.bitcast(
            _pointer(context, builder, array, args[0], args[1], 1), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, keep_near, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, to_read, keep_near, as_data])
        return context.get_dummy_value()

    return types.void(array, types.int64), generate
