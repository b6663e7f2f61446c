"""What a program costs on TinyVM, the interpreter of leJOS for the RCX, worked out from its class files.

The constants were measured on the firmware of leJOS 3.0-RC2, running in brickEmu.
"""

from collections.abc import Iterable, Mapping
from functools import cache

from host.boards.rcx.lejos.class_file import ClassFile, Instruction, Method

MethodName = tuple[str, str]  # (class, method)

INSTRUCTION_MICROSECONDS = 33
ARRAY_HEADER_BYTES = 4
_LIBRARY_BYTES = 3280  # what the linker adds of leJOS's own classes
_FRAME_BYTES, _WORD_BYTES = 10, 4
_FIRST_FRAMES, _FIRST_WORDS = 4, 10
# The stack to allow for a call into leJOS's own methods. Its classes are set up on first use, each inside the last.
_LIBRARY_FRAMES, _LIBRARY_WORDS = 3, 10


class ProgramCosts:
    """A program's classes, from which its size, stack and running time are estimated."""

    def __init__(self, classes: Iterable[ClassFile]) -> None:
        self.classes = {each.name: each for each in classes}
        self._methods = {(name, each.name): each for name, owner in self.classes.items() for each in owner.methods}

    def linked_bytes(self) -> int:
        """Estimate the size that the real linker gives."""
        code = sum(instruction.size for method in self._methods.values() for instruction in method.code)
        fields = sum(each.field_count for each in self.classes.values())
        return _LIBRARY_BYTES + code + 12 * len(self._methods) + 6 * fields

    def deepest_calls(self, entry: MethodName) -> tuple[int, int]:
        """The most frames, and the most words of locals and operands, that a call of this method can need."""

        @cache
        def depth(name: MethodName | None) -> tuple[int, int]:
            if name not in self._methods:
                return (_LIBRARY_FRAMES, _LIBRARY_WORDS) if name else (0, 0)
            method = self._methods[name]
            below = [depth(self._callee(name, instruction)) for instruction in method.code]
            frames, words = (max(column) for column in zip((0, 0), *below, strict=True))
            # Its arguments are already on its caller's stack.
            return frames + 1, words + method.max_locals - method.arguments + method.max_stack

        return depth(entry)

    def stack_bytes(self, entry: MethodName) -> int:
        """The heap to allow for the stack of frames and the stack of words.

        A full stack is replaced by one half as large again, and the old one stays behind as a hole. The depths are
        upper bounds, which in practice leave room for each stack to grow once more.
        """
        frames, words = self.deepest_calls(entry)
        return _grown(_FIRST_FRAMES, frames, _FRAME_BYTES) + _grown(_FIRST_WORDS, words, _WORD_BYTES)

    def instructions(self, name: MethodName | None, iterations: Mapping[str, float]) -> float:
        """Estimate how many instructions a call runs. `iterations` has the count for each method's loop."""
        if name not in self._methods:
            return 0
        method = self._methods[name]
        looped = _in_loops(method)
        return sum(
            (1 + self.instructions(self._callee(name, instruction), iterations))
            * (iterations.get(method.name, 1) if instruction.place in looped else 1)
            for instruction in method.code
        )

    def _callee(self, caller: MethodName, instruction: Instruction) -> MethodName | None:
        return self.classes[caller[0]].callee(instruction)


def _grown(length: int, needed: int, item_bytes: int) -> int:
    total = ARRAY_HEADER_BYTES + length * item_bytes
    return total if length >= needed else total + _grown(length * 3 // 2, needed, item_bytes)


def _in_loops(method: Method) -> set[int]:
    """The places from the target of each backward branch to that branch."""
    branches = [each for each in method.code if each.target is not None]
    return {place for each in branches for place in range(each.target or 0, each.place + 1)}
