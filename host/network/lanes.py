"""A Numba type for one int16 of each of LANES individuals, which stays in vector registers.

Numba widens every int16 to 64 bits and vectorises only simple loops. These operations are plain LLVM vector
instructions, which LLVM maps onto whatever the processor has. They wrap on overflow and exist only in compiled code.
They serve hand-written simulations. A network's code is generated at run time by vector_code.py, without Numba.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from host.network.compiling import compiled
from host.network.kernel import miscompiled
from host.network.layout import LANES

_NARROW, _WIDE = (ir.VectorType(ir.IntType(bits), LANES) for bits in (16, 32))


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _NARROW)


_LANES = _LanesType()
Lanes = Any  # for annotations


def _broadcast(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _LANES:
        return value
    narrow = context.cast(builder, value, numba_type, types.int16)
    first = builder.insert_element(_NARROW(None), narrow, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _WIDE(None))


def _binary(emit: Callable[[Any, Any, Any], Any], *names: Any) -> Any:
    """Define an operation on two Lanes, for these operators or else as a new function.

    An integer in place of one stands for the same value in every lane.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = (_broadcast(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
        return emit(builder, *operands)

    for name in names:
        type_callable(name)(lambda _: lambda a, b: _LANES if _LANES in (a, b) else None)
        for operands in ((_LanesType, _LanesType), (_LanesType, types.Integer), (types.Integer, _LanesType)):
            lower_builtin(name, *operands)(generate)
    return intrinsic(lambda _, a, b: (_LANES(a, b), generate))


def _high_half(builder: Any, a: Any, b: Any) -> Any:
    product = builder.mul(builder.sext(a, _WIDE), builder.sext(b, _WIDE))
    return builder.trunc(builder.lshr(product, _WIDE([16] * LANES)), _NARROW)


_binary(ir.IRBuilder.add, operator.add, operator.iadd)
_binary(ir.IRBuilder.sub, operator.sub, operator.isub)
_binary(ir.IRBuilder.mul, operator.mul)
_binary(ir.IRBuilder.shl, operator.lshift)
_binary(ir.IRBuilder.ashr, operator.rshift)
high = _binary(_high_half)
minimum = _binary(lambda build, a, b: build.select(build.icmp_signed("<", a, b), a, b))
maximum = _binary(lambda build, a, b: build.select(build.icmp_signed(">", a, b), a, b))


@intrinsic
def fill(_: Any, value: Any) -> Any:
    """Put one integer in every lane."""
    return _LANES(value), lambda context, builder, _, values: _broadcast(context, builder, values[0], value)


def _rows(context: Any, builder: Any, array_type: Any, array: Any, row_type: Any = _NARROW) -> Any:
    return builder.bitcast(context.make_array(array_type)(context, builder, array).data, row_type.as_pointer())


def _address(context: Any, builder: Any, signature: Any, values: Any, row_type: Any = _NARROW) -> Any:
    return builder.gep(_rows(context, builder, signature.args[0], values[0], row_type), [values[1]])


@intrinsic
def load(_: Any, block: Any, row: Any) -> Any:
    """Read a row of a contiguous int16 array. Nothing checks the bounds."""
    return _LANES(block, types.intp), lambda context, builder, *call: builder.load(
        _address(context, builder, *call), align=2
    )


@intrinsic
def store(_: Any, block: Any, row: Any, value: Any) -> Any:
    """Write the row that `load` would read."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=2)

    return types.none(block, types.intp, _LANES), generate


@intrinsic
def accumulate(_: Any, totals: Any, row: Any, value: Any) -> Any:
    """Add to a row of a contiguous int32 array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, _WIDE)
        builder.store(builder.add(builder.load(address, align=4), builder.sext(values[2], _WIDE)), address, align=4)

    return types.none(totals, types.intp, _LANES), generate


@intrinsic
def call(_: Any, address: Any, block: Any) -> Any:
    """Call one of a kernel's functions on a block."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        function = builder.inttoptr(values[0], ir.FunctionType(ir.VoidType(), [_NARROW.as_pointer()]).as_pointer())
        builder.call(function, [_rows(context, builder, block, values[1])])

    return types.none(types.intp, block), generate


@compiled
def _exercise(rows: NDArray[np.int16], totals: NDArray[np.int32]) -> None:
    a, b = load(rows, 0), load(rows, 1)
    store(rows, 0, (high(a, b) << 1) + minimum(a, b) * -1)
    store(rows, 1, 7 - (maximum(a, fill(5)) >> 3))
    accumulate(totals, 0, a)


@cache
def check_lanes() -> None:
    """Compare each operation with NumPy's, once, since they depend on Numba's low-level extension API."""
    rows, totals = np.random.default_rng(0).integers(-32768, 32768, (2, LANES), np.int16), np.ones(LANES, np.int32)
    a, b = rows.astype(np.int64)
    expected = np.array([(a * b >> 16 << 1) - np.minimum(a, b), 7 - (np.maximum(a, 5) >> 3)]).astype(np.int16)
    _exercise(rows, totals)
    if not (np.array_equal(rows, expected) and np.array_equal(totals, a + 1)):
        raise miscompiled()
