"""Operations on many bytes at once, for use inside kernels. Both run past the bytes that matter,
so the arrays must be padded. LLVM picks the widest instructions that the machine has."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

if TYPE_CHECKING:

    def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]: ...  # type: ignore[no-redef]


COMPARED_BYTES = 64
COPIED_BYTES = 16


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, width: int) -> Any:
    start = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(start, ir.VectorType(ir.IntType(8), width).as_pointer())


@intrinsic
def differing_bytes(_context: Any, array: Any, first: Any, second: Any) -> Any:
    """One bit for each of the 64 bytes from ``array[first]`` and ``array[second]`` that differ."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        left, right = (
            builder.load(_pointer(context, builder, array, args[0], at, COMPARED_BYTES), align=1)
            for at in args[1:]
        )
        return builder.bitcast(builder.icmp_unsigned("!=", left, right), ir.IntType(64))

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
