"""Writing and compiling LLVM functions that work on the rows of a block, LANES individuals at a time.

LLVM maps each operation onto whatever vector instructions the processor has. All wrap on overflow.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir

from host.network.layout import LANES

_NARROW, _WIDE, _FLAGS = (f"<{LANES} x i{bits}>" for bits in (16, 32, 1))
_POINTER = str(ir.PointerType(ir.VectorType(ir.IntType(16), LANES)))  # its spelling depends on LLVM's version


class Function:
    """The source of a function whose one argument is a block. Repeated instructions are emitted only once."""

    def __init__(self, name: str) -> None:
        self.name, self._lines = name, list[str]()
        self._results: dict[str, str] = {}  # by instruction

    def __str__(self) -> str:
        return "\n".join([f"define void @{self.name}({_POINTER} %block) nounwind {{", *self._lines, "ret void", "}"])

    def __len__(self) -> int:
        return len(self._lines)

    def load(self, row: int) -> "Vector":
        return Vector(self, self.emit(self._load(row)))

    def store(self, row: int, value: "Vector") -> None:
        self._lines.append(f"store {_NARROW} {value.name}, {_POINTER} {self._address(row)}, align 2")
        self._results[self._load(row)] = value.name

    def fill(self, value: int) -> "Vector":
        return Vector(self, _constant(value, 16))

    def call(self, other: "Function") -> None:
        self._lines.append(f"call void @{other.name}({_POINTER} %block)")

    def emit(self, instruction: str) -> str:
        """Add an instruction, and return the name of its result."""
        if instruction not in self._results:
            self._results[instruction] = f"%v{len(self._lines)}"
            self._lines.append(f"{self._results[instruction]} = {instruction}")
        return self._results[instruction]

    def _load(self, row: int) -> str:
        return f"load {_NARROW}, {_POINTER} {self._address(row)}, align 2"

    def _address(self, row: int) -> str:
        return self.emit(f"getelementptr {_NARROW}, {_POINTER} %block, i32 {row}")


def _operator(opcode: str) -> Callable[["Vector", "Vector | int"], "Vector"]:
    return lambda a, b: a.combined(opcode, b)


class Vector:
    """An int16 in each lane. Calculating with it adds instructions to its function."""

    def __init__(self, function: Function, name: str) -> None:
        self._function, self.name = function, name

    __add__, __sub__, __mul__, __and__ = map(_operator, ("add", "sub", "mul", "and"))
    __lshift__, shift_unsigned = map(_operator, ("shl", "lshr"))

    def combined(self, opcode: str, other: "Vector | int") -> "Vector":
        return self._result(f"{opcode} {_NARROW} {self.name}, {_name(other)}")

    def high(self, other: "Vector", *, signed: bool = True) -> "Vector":
        """The high half of the product."""
        emit, widen = self._function.emit, "sext" if signed else "zext"
        a, b = (emit(f"{widen} {_NARROW} {each.name} to {_WIDE}") for each in (self, other))
        product = emit(f"mul {_WIDE} {a}, {b}")
        shifted = emit(f"lshr {_WIDE} {product}, {_WIDE_16}")
        return self._result(f"trunc {_WIDE} {shifted} to {_NARROW}")

    def above(self, other: "Vector | int") -> "Vector":
        """All bits set where it is above the other, so that `x & a.above(b)` is x there and 0 elsewhere."""
        return self._result(f"sext {_FLAGS} {self._compare('sgt', other)} to {_NARROW}")

    def by_sign(self, if_negative: "Vector", otherwise: "Vector") -> "Vector":
        flags = self._compare("slt", 0)
        return self._result(f"select {_FLAGS} {flags}, {_NARROW} {if_negative.name}, {_NARROW} {otherwise.name}")

    def minimum(self, other: "Vector | int") -> "Vector":
        return self._choose("slt", other)

    def maximum(self, other: "Vector | int") -> "Vector":
        return self._choose("sgt", other)

    def _compare(self, test: str, other: "Vector | int") -> str:
        return self._function.emit(f"icmp {test} {_NARROW} {self.name}, {_name(other)}")

    def short_of(self, limit: int) -> "Vector":
        """How far it is below the limit, or 0. It must not be negative."""
        return self._function.fill(limit) - self._choose("ult", limit)

    def _choose(self, test: str, other: "Vector | int") -> "Vector":
        flags = self._compare(test, other)
        return self._result(f"select {_FLAGS} {flags}, {_NARROW} {self.name}, {_NARROW} {_name(other)}")

    def _result(self, instruction: str) -> "Vector":
        return Vector(self._function, self._function.emit(instruction))


def compile_functions(functions: list[Function]) -> Any:
    """Compile for this processor. The result has `get_function_address(name)`, and holds the code while it lives."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    try:
        features = binding.get_host_cpu_features().flatten()
    except RuntimeError:  # on some systems LLVM cannot tell
        features = ""
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
        binding.get_host_cpu_name(), features, opt=1, jit=True
    )
    module = binding.parse_assembly("\n".join(map(str, functions)), binding.create_context())
    engine = binding.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine


def _name(operand: Vector | int) -> str:
    return operand.name if isinstance(operand, Vector) else _constant(operand, 16)


def _constant(value: int, bits: int) -> str:
    return f"<{', '.join([f'i{bits} {value}'] * LANES)}>"


_WIDE_16 = _constant(16, 32)
