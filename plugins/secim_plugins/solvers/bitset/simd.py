"""A 256-bit vector of unsigned integers, for use inside kernels.

It has four lanes when it comes from a uint64 array, and eight from a uint32 array. The operators
``& | ^ ~ == != <`` and negation work lane by lane, and a comparison fills each true lane with ones.
Nothing here checks bounds, and every array is one-dimensional and contiguous.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from secim import intrinsic
from secim_plugins.solvers.bitset import instructions
from secim_plugins.solvers.bitset.instructions import HALF, WORD, call, suffix


class Lanes(types.Type):
    """The Numba type of a vector."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(f"Lanes({dtype})")
        self.dtype = dtype

    @property
    def layout(self) -> Any:
        return ir.VectorType(ir.IntType(self.dtype.bitwidth), 256 // self.dtype.bitwidth)


register_model(Lanes)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, lanes.layout))


def _define(operation: Any, n_operands: int, write: Callable[..., Any]) -> None:
    """Have `write`, given a builder and the operands, write the IR of a Python operator."""

    def result(first: Any, second: Any = None) -> Any:
        return first if isinstance(first, Lanes) and second in (None, first) else None

    type_callable(operation)(lambda _: result)
    lower_builtin(operation, *[Lanes] * n_operands)(
        lambda _, builder, __, args: write(builder, *args)
    )


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.sext(
        builder.icmp_unsigned(sign, left, right), left.type
    )


_define(operator.invert, 1, ir.IRBuilder.not_)
_define(operator.neg, 1, ir.IRBuilder.neg)
for _operations, _write in {
    (operator.and_, operator.iand): ir.IRBuilder.and_,
    (operator.or_, operator.ior): ir.IRBuilder.or_,
    (operator.xor, operator.ixor): ir.IRBuilder.xor,
    (operator.eq,): _comparison("=="),
    (operator.ne,): _comparison("!="),
    (operator.lt,): _comparison("<"),
}.items():
    for _operation in _operations:
        _define(_operation, 2, _write)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """A pointer to the vector at ``args[0][args[1]]``."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    layout = Lanes(signature.args[0].dtype).layout
    return builder.bitcast(builder.gep(array.data, [args[1]]), layout.as_pointer())


def _repeated(builder: Any, value: Any, layout: Any) -> Any:
    first = builder.insert_element(layout(None), value, HALF(0))
    return builder.shuffle_vector(first, first, ir.VectorType(HALF, layout.count)(None))


def _flags(builder: Any, vector: Any) -> Any:
    return builder.icmp_unsigned("!=", vector, vector.type(None))


@intrinsic
def filled(_context: Any, value: Any) -> Any:
    """A vector with this uint32 or uint64 in every lane."""
    lanes = Lanes(value)
    return lanes(value), lambda _, builder, __, args: _repeated(builder, args[0], lanes.layout)


@intrinsic
def repeat(_context: Any, array: Any, at: Any) -> Any:
    """A vector with ``array[at]`` in every lane."""
    lanes = Lanes(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        value = builder.load(builder.bitcast(address, lanes.layout.element.as_pointer()))
        return _repeated(builder, value, lanes.layout)

    return lanes(array, types.int64), generate


@intrinsic
def load(_context: Any, array: Any, at: Any) -> Any:
    """The vector that starts at ``array[at]``."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=1)

    return Lanes(array.dtype)(array, types.int64), generate


@intrinsic
def store(_context: Any, array: Any, at: Any, vector: Any) -> Any:
    """Write a vector from ``array[at]`` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, signature, args), align=1)
        return context.get_dummy_value()

    return types.none(array, types.int64, vector), generate


@intrinsic
def append(_context: Any, array: Any, at: Any, vector: Any, wanted: Any) -> Any:
    """Write the lanes where `wanted` is not zero from ``array[at]`` on, and return where they end.

    A whole vector's worth of the array is overwritten.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _, at, vector, wanted = args
        flags = _flags(builder, wanted)
        kept = instructions.compress(context, builder, vector, flags)
        builder.store(kept, _address(context, builder, signature, args), align=1)
        pattern = builder.bitcast(flags, ir.IntType(flags.type.count))
        return builder.add(at, builder.ctpop(builder.zext(pattern, WORD)))

    return types.int64(array, types.int64, vector, wanted), generate


@intrinsic
def any_set(_context: Any, vector: Any) -> Any:
    """Whether any lane is not zero."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return cgutils.is_true(builder, builder.bitcast(args[0], ir.IntType(256)))

    return types.boolean(vector), generate


@intrinsic
def popcounts(_context: Any, vector: Any) -> Any:
    """The number of set bits of each lane."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return call(builder, f"llvm.ctpop.{suffix(args[0])}", args[0].type, args[0])

    return vector(vector), generate


@intrinsic
def where(_context: Any, condition: Any, vector: Any, otherwise: Any) -> Any:
    """The lanes of `vector` where `condition` is not zero, and those of `otherwise` elsewhere."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(_flags(builder, args[0]), args[1], args[2])

    return vector(condition, vector, otherwise), generate


@intrinsic
def extract_bits(_context: Any, word: Any, mask: Any) -> Any:
    """The bits of `word` that `mask` selects, closed up into the low end of a uint64."""
    signature = types.uint64(types.uint64, types.uint64)
    return signature, lambda context, builder, _, args: instructions.extract(
        context, builder, *args
    )


@intrinsic
def deposit_bits(_context: Any, word: Any, mask: Any) -> Any:
    """The low bits of `word`, spread over the places of a uint64 that `mask` selects."""
    signature = types.uint64(types.uint64, types.uint64)
    return signature, lambda context, builder, _, args: instructions.deposit(
        context, builder, *args
    )
