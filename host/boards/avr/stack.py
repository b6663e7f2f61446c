"""An upper bound for an AVR program's stack, from its disassembly. Recursion and function pointers are not followed."""

import re
from dataclasses import dataclass, field

_RETURN_ADDRESS_BYTES = 3  # on the largest chips
_FUNCTION = re.compile(r"^[0-9a-f]+ <(\S+)>:$", re.MULTILINE)
_CALL = re.compile(r"\t(r?call|r?jmp)\t.*<([^+>]+)>")
_PUSH = re.compile(r"\tpush\t")
_CALL_TO_NEXT = re.compile(r"\trcall\t\.\+0\s")  # gcc's short way to make a small frame
# The stack pointer is read into Y, and the frame's size taken off it.
_FRAME = re.compile(r"\tin\tr29, 0x3e.*\n.*\t(?:sbiw|subi)\tr28, (0x\w+).*\n(?:.*\tsbci\tr29, (0x\w+))?")


@dataclass
class _Function:
    own_bytes: int
    callees: dict[str, int] = field(default_factory=dict)  # each with the bytes that the call or jump pushes


def deepest_stack(disassembly: str) -> int:
    """Return the stack bytes of the deepest chain of calls from main, with the deepest interrupt on top."""
    parts = _FUNCTION.split(disassembly)
    functions = {name: _read(code) for name, code in zip(parts[1::2], parts[2::2], strict=True)}

    def depth(name: str, chain: frozenset[str]) -> int:
        function = functions[name]
        below = [
            pushed + depth(callee, chain | {callee})
            for callee, pushed in function.callees.items()
            if callee in functions and callee not in chain
        ]
        return function.own_bytes + max(below, default=0)

    def entered(name: str) -> int:
        return _RETURN_ADDRESS_BYTES + depth(name, frozenset({name}))

    interrupts = [name for name in functions if re.fullmatch(r"__vector_\d+", name)]
    return entered("main") + max(map(entered, interrupts), default=0)


def _read(code: str) -> _Function:
    function = _Function(len(_PUSH.findall(code)) + _RETURN_ADDRESS_BYTES * len(_CALL_TO_NEXT.findall(code)))
    if frame := _FRAME.search(code):
        function.own_bytes += int(frame[1], 16) + 256 * int(frame[2] or "0", 16)
    for instruction, callee in _CALL.findall(code):
        pushed = _RETURN_ADDRESS_BYTES if instruction.endswith("call") else 0
        function.callees[callee] = max(pushed, function.callees.get(callee, 0))
    return function
