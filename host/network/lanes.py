"""A Numba type for one int16 of each of LANES individuals, which stays in vector registers.

Numba widens every int16 to 64 bits and vectorises only simple loops. These operations are plain LLVM vector
instructions, which LLVM maps onto whatever the processor has. They wrap on overflow and exist only in compiled code.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANES = 32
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


def _binary(emit: Callable[[Any, Any, Any], Any], *operators: Any) -> Any:
    """Define an operation on two Lanes. An integer in place of one stands for the same value in every lane."""

    @intrinsic
    def operation(_: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = (_broadcast(context, builder, *pair) for pair in zip(values, signature.args, strict=True))
            return emit(builder, *operands)

        return _LANES(a, b), generate

    for python_operator in operators:
        overload(python_operator)(lambda a, b: (lambda a, b: operation(a, b)) if _LANES in (a, b) else None)
    return operation


def _high_half(builder: Any, a: Any, b: Any) -> Any:
    return builder.trunc(builder.lshr(builder.mul(a, b), _WIDE([16] * LANES)), _NARROW)


_binary(ir.IRBuilder.add, operator.add, operator.iadd)
_binary(ir.IRBuilder.sub, operator.sub, operator.isub)
_binary(ir.IRBuilder.mul, operator.mul)
_binary(ir.IRBuilder.and_, operator.and_)
_binary(ir.IRBuilder.shl, operator.lshift)
_binary(ir.IRBuilder.ashr, operator.rshift)
shift_unsigned = _binary(ir.IRBuilder.lshr)
high = _binary(lambda build, a, b: _high_half(build, build.sext(a, _WIDE), build.sext(b, _WIDE)))
high_unsigned = _binary(lambda build, a, b: _high_half(build, build.zext(a, _WIDE), build.zext(b, _WIDE)))
minimum = _binary(lambda build, a, b: build.select(build.icmp_signed("<", a, b), a, b))
maximum = _binary(lambda build, a, b: build.select(build.icmp_signed(">", a, b), a, b))
# All bits set where a > b, so that `x & above(a, b)` is x there and 0 elsewhere.
above = _binary(lambda build, a, b: build.sext(build.icmp_signed(">", a, b), _NARROW))


@intrinsic
def fill(_: Any, value: Any) -> Any:
    """Put one integer in every lane."""
    return _LANES(value), lambda context, builder, _, values: _broadcast(context, builder, values[0], value)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _NARROW.as_pointer())


@intrinsic
def load(_: Any, block: Any, offset: Any) -> Any:
    """Read the row of a contiguous int16 array that starts at element `offset`. Nothing checks the bounds."""
    return _LANES(block, types.intp), lambda context, builder, *call: builder.load(
        _address(context, builder, *call), align=2
    )


@intrinsic
def store(_: Any, block: Any, offset: Any, value: Any) -> Any:
    """Write the row that `load` would read."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=2)

    return types.none(block, types.intp, _LANES), generate
