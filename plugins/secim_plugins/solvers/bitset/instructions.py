"""All that depends on the processor: three operations, each with a portable form.

These functions write LLVM IR for the processor that Numba is compiling for.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba.core import cgutils

BYTE, HALF, WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)

SLOW_AT_BMI2 = {"bdver4", "znver1", "znver2"}
"""AMD processors that run `pext` and `pdep` in microcode, slower than the portable form."""


def call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Call one of LLVM's intrinsic functions."""
    signature = ir.FunctionType(result, [each.type for each in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def suffix(vector: Any) -> str:
    """How the name of an LLVM intrinsic spells this vector's type."""
    return f"v{vector.type.count}i{vector.type.element.width}"


def compress(context: Any, builder: Any, vector: Any, flags: Any) -> Any:
    """Move the flagged lanes to the front, in order. The other lanes are left undefined."""
    if _has(context, "avx2") and not _has(context, "avx512vl"):
        return _compress_by_table(context, builder, vector, flags)
    # One instruction with AVX-512; elsewhere LLVM moves the lanes one by one, without branches.
    name = f"llvm.experimental.vector.compress.{suffix(vector)}"
    return call(builder, name, vector.type, vector, flags, vector.type(ir.Undefined))


def _compress_by_table(context: Any, builder: Any, vector: Any, flags: Any) -> Any:
    """Look up the AVX2 permutation of eight 32-bit halves that the flags call for."""
    n_lanes = vector.type.count
    orders = bytearray()
    for pattern in range(1 << n_lanes):
        kept = [half for half in range(8) if pattern >> (half * n_lanes // 8) & 1]
        orders += bytes(kept).ljust(8, b"\0")
    table = context.insert_unique_const(
        builder.module, f"compress.{suffix(vector)}", cgutils.make_bytearray(orders)
    )
    pattern = builder.zext(builder.bitcast(flags, ir.IntType(n_lanes)), WORD)
    table = builder.bitcast(table, ir.VectorType(BYTE, 8).as_pointer())
    halves = ir.VectorType(HALF, 8)
    order = builder.zext(builder.load(builder.gep(table, [pattern]), align=1), halves)
    moved = call(builder, "llvm.x86.avx2.permd", halves, builder.bitcast(vector, halves), order)
    return builder.bitcast(moved, vector.type)


def extract(context: Any, builder: Any, word: Any, mask: Any) -> Any:
    """Close up the bits of `word` that `mask` selects into its low end."""
    if _has_fast_bmi2(context):
        return call(builder, "llvm.x86.bmi.pext.64", WORD, word, mask)
    word = builder.and_(word, mask)
    for distance, movers in _moves(builder, mask):
        moving = builder.and_(word, movers)
        word = builder.or_(builder.xor(word, moving), builder.lshr(moving, distance))
    return word


def deposit(context: Any, builder: Any, word: Any, mask: Any) -> Any:
    """Spread the low bits of `word` over the places that `mask` selects: undo `extract`."""
    if _has_fast_bmi2(context):
        return call(builder, "llvm.x86.bmi.pdep.64", WORD, word, mask)
    for distance, movers in reversed(list(_moves(builder, mask))):
        change = builder.and_(builder.xor(word, builder.shl(word, distance)), movers)
        word = builder.xor(word, change)
    return builder.and_(word, mask)


def _moves(builder: Any, mask: Any) -> Iterator[tuple[Any, Any]]:
    """For the distances 1, 2, 4 ... 32, the bits of `mask` that then move down by that much.

    A bit has as far to go as there are gaps below it, and goes one binary digit of that at a time.
    All this depends on the mask alone, so LLVM lifts it out of loops.
    """
    distances = [WORD(1 << power) for power in range(6)]
    gaps = builder.shl(builder.not_(mask), WORD(1))
    for distance in distances:
        odd = gaps
        for reach in distances:
            odd = builder.xor(odd, builder.shl(odd, reach))
        movers = builder.and_(odd, mask)
        yield distance, movers
        mask = builder.or_(builder.xor(mask, movers), builder.lshr(movers, distance))
        gaps = builder.and_(gaps, builder.not_(odd))


def _has(context: Any, feature: str) -> bool:
    _, _, features = context.codegen().magic_tuple()
    return f"+{feature}" in features.split(",")


def _has_fast_bmi2(context: Any) -> bool:
    _, processor, _ = context.codegen().magic_tuple()
    return _has(context, "bmi2") and processor not in SLOW_AT_BMI2
