"""A numba value that holds eight floats, so that one instruction advances eight sequences.

A chain's recurrence cannot be vectorised along time, and LLVM does not find the parallelism across
sequences by itself. LLVM splits these vectors to fit whatever registers the processor has.

Lane arrays are contiguous with LANES as their last axis; a *slot* counts groups of LANES values.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from lmde_core.arrays import Floats
from lmde_core.optimise.compiled import helper

LANES = 8


class Lanes(Protocol):
    """What kernels may do with a value of eight floats."""

    def __add__(self, other: Self) -> Self: ...
    def __sub__(self, other: Self) -> Self: ...
    def __mul__(self, other: Self) -> Self: ...
    def __truediv__(self, other: Self) -> Self: ...


def lane_array(*shape: int) -> Floats:
    """Zeros of shape (*shape, LANES), aligned so that no slot straddles two cache lines."""
    size = math.prod(shape) * LANES
    spare = np.zeros(size + LANES)
    skip = -spare.ctypes.data // spare.itemsize % LANES
    return spare[skip : skip + size].reshape(*shape, LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()
_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_BITS = ir.VectorType(ir.IntType(64), LANES)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _bits(value: int) -> Any:
    return ir.Constant(_BITS, [value] * LANES)


def _address(context: Any, builder: Any, kind: Any, memory: Any, slot: Any) -> Any:
    if isinstance(kind, types.Array):
        memory = context.make_array(kind)(context, builder, memory).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.gep(builder.bitcast(memory, vector.as_pointer()), [slot])


def _load(_: Any, memory: Any, slot: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.load(_address(context, builder, memory, *args), align=1)
        return value if memory.dtype == types.float64 else builder.sitofp(value, _FLOATS)

    return _lanes(memory, types.intp), emit


def _store(_: Any, memory: Any, slot: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, memory, *args[:2]), align=1)

    return types.void(memory, types.intp, _lanes), emit


def _registers(_: Any, rows: Any, columns: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        memory = cgutils.alloca_once(builder, ir.ArrayType(_FLOATS, len(rows) * len(columns)))
        return builder.bitcast(memory, ir.DoubleType().as_pointer())

    return types.CPointer(types.float64)(rows, columns), emit


def _instruction(result: Any, arguments: list[Any], build: Callable[..., Any]) -> Any:
    """Wrap `build(builder, *values)` as a function that kernels can call."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return build(builder, *args)

    signature = result(*arguments)
    typers: list[Callable[..., Any]] = [
        lambda _, a: (signature, emit),
        lambda _, a, b: (signature, emit),
        lambda _, a, b, c: (signature, emit),
        lambda _, a, b, c, d: (signature, emit),
    ]
    return intrinsic(typers[len(arguments) - 1])


def _splat(builder: Any, value: Any) -> Any:
    index = ir.IntType(32)
    first = builder.insert_element(ir.Constant(_FLOATS, None), value, index(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(index, LANES), None))


def _total(builder: Any, value: Any) -> Any:
    result = ir.DoubleType()(0.0)
    for lane in range(LANES):
        result = builder.fadd(result, builder.extract_element(value, ir.IntType(32)(lane)))
    return result


def _where(comparison: str) -> Any:
    return _instruction(
        _lanes,
        [_lanes] * 4,
        lambda builder, a, b, yes, no: builder.select(
            builder.fcmp_ordered(comparison, a, b), yes, no
        ),
    )


def _exponent(builder: Any, value: Any) -> Any:
    biased = builder.lshr(builder.bitcast(value, _BITS), _bits(52))
    return builder.sitofp(builder.sub(biased, _bits(1023)), _FLOATS)


def _rescaler(builder: Any, value: Any) -> Any:
    exponent = builder.and_(builder.bitcast(value, _BITS), _bits(2047 << 52))
    return builder.bitcast(builder.sub(_bits(2046 << 52), exponent), _FLOATS)


def _low_bits_as_power(builder: Any, value: Any) -> Any:
    biased = builder.add(builder.bitcast(value, _BITS), _bits(1023))
    return builder.bitcast(builder.shl(biased, _bits(52)), _FLOATS)


def _define_operator(symbol: Any, name: str) -> None:
    apply = _instruction(
        _lanes, [_lanes] * 2, lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])
    )
    overload(symbol, jit_options={"forceinline": True})(
        lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None
    )


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")

_Where = Callable[[Lanes, Lanes, Lanes, Lanes], Lanes]

load: Callable[[Any, int], Lanes] = intrinsic(_load)
store: Callable[[Any, int, Lanes], None] = intrinsic(_store)
# len(rows) * len(columns) uninitialised slots on the stack, which LLVM keeps in registers.
registers: Callable[[tuple[int, ...], tuple[int, ...]], Any] = intrinsic(_registers)
splat: Callable[[float], Lanes] = _instruction(_lanes, [types.float64], _splat)
total: Callable[[Lanes], float] = _instruction(types.float64, [_lanes], _total)
where_equal: _Where = _where("==")
where_greater: _Where = _where(">")
# floor(log2(x)) of a positive x, and 2 ** -that: rescaling by it is exact and needs no division.
exponent: Callable[[Lanes], Lanes] = _instruction(_lanes, [_lanes], _exponent)
rescaler: Callable[[Lanes], Lanes] = _instruction(_lanes, [_lanes], _rescaler)
_power_of_two: Callable[[Lanes], Lanes] = _instruction(_lanes, [_lanes], _low_bits_as_power)

_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in a float's lowest bits
_LN2 = math.log(2.0)
_TAYLOR = tuple(1.0 / math.factorial(power) for power in range(12, -1, -1))


@helper
def exp(x: Lanes) -> Lanes:
    """e ** x for |x| < 700, as 2 ** k * e ** r with |r| <= ln(2) / 2."""
    rounded = x * splat(1.0 / _LN2) + splat(_ROUNDER)
    remainder = x - (rounded - splat(_ROUNDER)) * splat(_LN2)
    series = splat(0.0)
    for coefficient in _TAYLOR:
        series = series * remainder + splat(coefficient)
    return series * _power_of_two(rounded)
