"""Reading and writing Java class files, as far as the RCX's toolchain and emulator need.

The layout is chapter 4 of the Java Virtual Machine Specification. Code with a `switch`, which the RCX's linker refuses,
is not understood.
"""

import io
import re
import struct
from dataclasses import dataclass, field
from typing import NamedTuple

SIPUSH, LDC_W, ISUB, I2C, I2S, IFEQ, IF_ICMPEQ, INVOKESTATIC = 0x11, 0x13, 0x64, 0x92, 0x93, 0x99, 0x9F, 0xB8
INT_COMPARISONS = range(IF_ICMPEQ, IF_ICMPEQ + 6)
_BRANCHES = (*range(0x99, 0xA9), 0xC6, 0xC7)
_CALLS = range(0xB6, 0xBA)
_WIDE, _IINC = 0xC4, 0x84
_OPERAND_BYTES = {
    **dict.fromkeys((0x10, 0x12, *range(0x15, 0x1A), *range(0x36, 0x3B), 0xA9, 0xBC), 1),
    **dict.fromkeys((SIPUSH, LDC_W, 0x14, _IINC, *_BRANCHES, *range(0xB2, 0xB9), 0xBB, 0xBD, 0xC0, 0xC1), 2),
    **{0xC5: 3, 0xB9: 4, 0xBA: 4},
}

# The kinds of constant, and the bytes that each takes.
_TEXT, _LONG, _DOUBLE, _CLASS, _METHOD, _NAME_AND_TYPE = 1, 5, 6, 7, 10, 12
_CONSTANT_BYTES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 18: 4}
# The last version whose code needs no stack maps, so that it can be changed without working them out again.
_VERSION_WITHOUT_STACK_MAPS = 49


class Instruction(NamedTuple):
    place: int  # its offset in the code as it was read, by which branches and handlers name it
    opcode: int
    operands: bytes = b""
    target: int | None = None  # the place that a branch goes to

    @property
    def size(self) -> int:
        return 1 + len(self.operands)


@dataclass
class Method:
    head: bytes  # access flags, name and type
    name: str
    arguments: int
    max_stack: int = 0
    max_locals: int = 0
    code: list[Instruction] = field(default_factory=list)
    handlers: list[tuple[int, ...]] = field(default_factory=list)  # first, end, handler, exception


class ClassFile:
    """A parsed class file, whose methods' code can be changed and written out again."""

    def __init__(self, data: bytes) -> None:
        self._data = io.BytesIO(data[8:])
        self._constants: list[tuple[int, bytes]] = [(0, b"")]  # they count from 1
        count = self._number()
        while len(self._constants) < count:
            kind = self._data.read(1)[0]
            self._constants.append((kind, self._data.read(self._number() if kind == _TEXT else _CONSTANT_BYTES[kind])))
            if kind in (_LONG, _DOUBLE):
                self._constants.append((0, b""))

        start = self._data.tell()
        _, this_class, _, interfaces = (self._number() for _ in range(4))
        self.name = self._text(self._links(this_class)[0])
        self._data.read(2 * interfaces)
        self.field_count = self._number()
        for _ in range(self.field_count):
            self._data.read(6)
            self._attributes()
        self._up_to_methods = self._data.getvalue()[start : self._data.tell()]
        self.methods = [self._method() for _ in range(self._number())]

    def callee(self, instruction: Instruction) -> tuple[str, str] | None:
        """Return the class and the method that the instruction calls, or None if it is no call."""
        if instruction.opcode not in _CALLS:
            return None
        owner, name_and_type = self._links(int.from_bytes(instruction.operands[:2]))
        return self._text(self._links(owner)[0]), self._text(self._links(name_and_type)[0])

    def add_method_reference(self, owner: str, name: str, descriptor: str) -> bytes:
        """Add a method of another class to the constants, and return the operands of a call to it."""
        texts = [self._add(_TEXT, text.encode()) for text in (owner, name, descriptor)]
        return self._add(_METHOD, self._add(_CLASS, texts[0]) + self._add(_NAME_AND_TYPE, texts[1] + texts[2]))

    def to_bytes(self) -> bytes:
        """Write the class out with its methods' current code, leaving out attributes that a JVM can do without."""
        parts = [b"\xca\xfe\xba\xbe", _pack(0, _VERSION_WITHOUT_STACK_MAPS, len(self._constants))]
        for kind, value in self._constants:
            if kind:
                parts += [bytes([kind]), _pack(len(value)) if kind == _TEXT else b"", value]
        parts += [self._up_to_methods, _pack(len(self.methods))]
        for method in self.methods:
            code = _code_attribute(method)
            parts += [method.head, _pack(1, self._constants.index((_TEXT, b"Code"))), len(code).to_bytes(4), code]
        return b"".join([*parts, _pack(0)])

    def _number(self, size: int = 2) -> int:
        return int.from_bytes(self._data.read(size))

    def _text(self, index: int) -> str:
        return self._constants[index][1].decode()

    def _links(self, index: int) -> list[int]:
        """The constants that this one refers to."""
        return [link for (link,) in struct.iter_unpack(">H", self._constants[index][1])]

    def _add(self, kind: int, value: bytes) -> bytes:
        self._constants.append((kind, value))
        return _pack(len(self._constants) - 1)

    def _attributes(self) -> dict[str, bytes]:
        return {self._text(self._number()): self._data.read(self._number(4)) for _ in range(self._number())}

    def _method(self) -> Method:
        head = self._data.read(6)
        name = self._text(int.from_bytes(head[2:4]))
        types = self._text(int.from_bytes(head[4:])).partition(")")[0]
        arguments = len(re.findall("L.*?;|[A-Z]", types))
        attribute = self._attributes().get("Code")
        if attribute is None:
            return Method(head, name, arguments)
        max_stack, max_locals, length = struct.unpack_from(">HHI", attribute)
        code, rest = attribute[8 : 8 + length], attribute[8 + length :]
        handlers = list(struct.iter_unpack(">4H", rest[2 : 2 + 8 * int.from_bytes(rest[:2])]))
        return Method(head, name, arguments, max_stack, max_locals, _instructions(code), handlers)


def _pack(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}H", *numbers)


def _instructions(code: bytes) -> list[Instruction]:
    found, place = [], 0
    while place < len(code):
        opcode = code[place]
        count = (5 if code[place + 1] == _IINC else 3) if opcode == _WIDE else _OPERAND_BYTES.get(opcode, 0)
        operands = code[place + 1 : place + 1 + count]
        target = place + int.from_bytes(operands, signed=True) if opcode in _BRANCHES else None
        found.append(Instruction(place, opcode, operands, target))
        place += 1 + count
    return found


def _code_attribute(method: Method) -> bytes:
    """Lay the code out afresh. Where instructions share a place, branches go to the first of them."""
    offsets: dict[int, int] = {}
    length = 0
    for instruction in method.code:
        offsets.setdefault(instruction.place, length)
        length += instruction.size
    code = bytearray()
    for _, opcode, operands, target in method.code:
        jump = operands if target is None else (offsets[target] - len(code)).to_bytes(2, signed=True)
        code += bytes([opcode]) + jump
    handlers = [_pack(*(offsets.get(place, length) for place in places), kind) for *places, kind in method.handlers]
    head = _pack(method.max_stack, method.max_locals) + length.to_bytes(4)
    return b"".join([head, code, _pack(len(handlers)), *handlers, _pack(0)])
