"""Rewriting class files so that a desktop JVM runs them as the RCX's TinyVM does: with its mistakes, and as slowly.

TinyVM's interpreter is src/javavm/op_*.hc in leJOS 3.0-RC2.
"""

from collections.abc import Iterator
from itertools import pairwise

from host.boards.rcx.lejos.class_file import (
    I2C,
    I2S,
    IF_ICMPEQ,
    IFEQ,
    INT_COMPARISONS,
    INVOKESTATIC,
    ISUB,
    SIPUSH,
    ClassFile,
    Instruction,
    Method,
)
from host.boards.rcx.lejos.tinyvm_costs import INSTRUCTION_MICROSECONDS

_CALOAD, _IDIV, _IREM = 0x34, 0x6C, 0x70
_LONGEST_CHARGE = 0x7FFF // INSTRUCTION_MICROSECONDS  # in instructions; `sipush` holds no more


def as_on_tinyvm(data: bytes) -> bytes:
    """Rewrite one class file with TinyVM's mistakes, and with calls that charge its running time to the clock."""
    class_file = ClassFile(data)
    spend = class_file.add_method_reference("lockstep/Clock", "spend", "(I)V")
    for method in class_file.methods:
        charges = _block_lengths(method)
        code = []
        for instruction in method.code:
            if count := charges.get(instruction.place):
                code.append(Instruction(instruction.place, SIPUSH, (count * INSTRUCTION_MICROSECONDS).to_bytes(2)))
                code.append(Instruction(instruction.place, INVOKESTATIC, spend))
            code += _with_mistakes(instruction)
        method.code = code
        method.max_stack += 1
    return class_file.to_bytes()


def _with_mistakes(instruction: Instruction) -> Iterator[Instruction]:
    place, opcode = instruction.place, instruction.opcode
    if opcode == I2C:  # TinyVM extends the sign
        yield Instruction(place, I2S)
    elif opcode == _CALOAD:  # and so does reading an array of char
        yield from (instruction, Instruction(place, I2S))
    elif opcode in (_IDIV, _IREM):  # it keeps only 16 bits of the divisor
        yield from (Instruction(place, I2S), instruction)
    elif opcode in INT_COMPARISONS:  # it compares by subtracting, which can overflow
        yield from (Instruction(place, ISUB), instruction._replace(opcode=opcode - IF_ICMPEQ + IFEQ))
    else:
        yield instruction


def _block_lengths(method: Method) -> dict[int, int]:
    """Map the start of each basic block, a run of instructions with no branch, to its number of instructions."""
    targets = {each.target for each in method.code} | {handler for _, _, handler, _ in method.handlers}
    starts = [
        number
        for number, each in enumerate(method.code)
        if number % _LONGEST_CHARGE == 0 or each.place in targets or method.code[number - 1].target is not None
    ]
    return {method.code[start].place: end - start for start, end in pairwise([*starts, len(method.code)])}
