"""Single-instruction bit operations, for use inside kernels. Importing this imports Numba."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numba import types

if TYPE_CHECKING:

    def intrinsic(definition: Callable[..., Any]) -> Callable[..., int]: ...

else:
    from numba.extending import intrinsic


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
