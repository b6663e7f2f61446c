"""Runs what nbc makes of the generated program: a small model of the virtual machine in LEGO's NXT firmware.

It knows only the instructions and system calls that the program needs, and fails on any other. The file's layout and
each instruction's meaning are as in the firmware's c_cmd.c. Time passes only while the program waits.
"""

import operator
import struct
from collections import deque

_HEADER = struct.Struct("<16x6H4x3H")
_ENTRY = struct.Struct("<BBH")  # type, whether it starts as zero, offset
_DOPE_VECTOR = struct.Struct("<H2xH4x")  # where an array's items are, and how many
_CLUMP = struct.Struct("<BBH")  # a task or a function: ..., how many clumps follow it, where its code starts
_CLUMP_BYTES_IN_MEMORY = 28
_UBYTE, _SBYTE, _UWORD, _SWORD, _ULONG, _SLONG, _ARRAY, _CLUSTER, _MUTEX, _FLOAT = range(1, 11)
_LETTERS = dict(zip([*range(_UBYTE, _CLUSTER), _MUTEX, _FLOAT], "BbHhIiHIf", strict=True))
_BITS = {_UBYTE: 8, _SBYTE: 8, _UWORD: 16, _SWORD: 16, _ULONG: 32, _SLONG: 32}
_UNSIGNED = (_UBYTE, _UWORD, _ULONG)

_NAMES = {
    **{0x00: "add", 0x01: "sub", 0x02: "neg", 0x03: "mul", 0x04: "div", 0x06: "and", 0x07: "or", 0x08: "xor"},
    **{0x09: "not", 0x11: "cmp", 0x12: "tst", 0x15: "index", 0x16: "replace", 0x17: "arrsize", 0x19: "arrsubset"},
    **{0x1A: "arrinit", 0x1B: "mov", 0x1C: "set", 0x1E: "unflatten", 0x21: "strcat", 0x24: "arrtostr", 0x25: "jmp"},
    **{0x27: "brtst", 0x28: "syscall", 0x2A: "exit", 0x2C: "acquire", 0x2D: "release", 0x2E: "subcall"},
    **{0x2F: "subret", 0x30: "setin", 0x31: "setout", 0x32: "getin", 0x34: "wait", 0x35: "gettick"},
}
_SHORT_NAMES = ["mov", "acquire", "release", "subcall"]
_VARIABLE_SIZE = 14
_COMPARISONS = [operator.lt, operator.gt, operator.le, operator.ge, operator.eq, operator.ne]
_ARITHMETIC = {
    **{"add": operator.add, "sub": operator.sub, "mul": operator.mul, "neg": operator.neg, "not": operator.not_},
    **{"and": operator.and_, "or": operator.or_, "xor": operator.xor},
}
_DRAW_TEXT, _READ_BUTTON, _MESSAGE_WRITE, _MESSAGE_READ, _KEEP_ALIVE, _IO_MAP_READ = 13, 20, 26, 27, 31, 32
_SENSOR_TYPE, _RAW_LEVEL, _POWER = 0, 2, 2  # fields of a port
_UNPOWERED_SAMPLED_TYPES = (1, 5, 6)  # touch, and light with its lamp on or off
_SENSOR_START_MS, _SLEEP_MS = 21, 120_000
_EMPTY_MAILBOX = 64
BATTERY_MV = 8000


def _wrap(value, kind):
    size = 1 << _BITS[kind]
    return value % size if kind in _UNSIGNED else (value + size // 2) % size - size // 2


class Brick:
    """An NXT that has just started the program in `image`."""

    def __init__(self, image):
        self.levels, self.powers, self.button = [1023] * 4, [0] * 3, False
        self.ms, self.running = 0, True
        self._requests, self._replies = deque(), deque()
        self._sampled_from_ms, self._kept_awake_ms, self._wakes_ms = {}, 0, 0
        self._load(image)
        self._place, self._callers = self._clump_starts[0], []

    @property
    def pool_bytes(self):
        """The firmware's memory that the program holds now, without padding."""
        arrays = [(items, self._types[i + 1]) for i, items in enumerate(self._values) if self._types[i] == _ARRAY]
        item_bytes = sum(len(items) * _BITS[kind] // 8 for items, kind in arrays)
        dope_vectors = (1 + len(arrays)) * 3 // 2  # the firmware adds half as many again
        clump_bytes = len(self._clump_starts) * _CLUMP_BYTES_IN_MEMORY
        return clump_bytes + self._static_bytes + dope_vectors * _DOPE_VECTOR.size + item_bytes

    def wait(self, milliseconds):
        end_ms = self.ms + milliseconds
        while self.running and self._wakes_ms <= end_ms:
            self._wake()
        self.ms = end_ms

    def ask(self, frame):
        """The program's reply to a frame."""
        self._requests.append([*frame, 0])
        while not self._replies:
            assert self.running, "The program has ended."
            self._wake()
        return bytes(self._replies.popleft()[:-1])

    def _load(self, image):
        count, _, static_size, defaults_size, arrays_at, _, vectors_at, clumps, words = _HEADER.unpack_from(image)
        defaults_at = _HEADER.size + count * _ENTRY.size
        entries = list(_ENTRY.iter_unpack(image[_HEADER.size : defaults_at]))
        self._types = [kind for kind, _, _ in entries]
        self._values, self._static_bytes = [0] * count, static_size
        # An array's items are stored under the offsets that they will have in memory, after the plain variables.
        memory_at, place = defaults_at + arrays_at - static_size, defaults_at
        for number, (kind, is_zero, _) in enumerate(entries):
            is_item_type = number > 0 and self._types[number - 1] == _ARRAY
            if kind == _CLUSTER or is_item_type or is_zero:
                continue
            (value,) = struct.unpack_from("<" + _LETTERS[kind], image, place)
            place += struct.calcsize(_LETTERS[kind])
            if kind == _ARRAY:
                offset, length = _DOPE_VECTOR.unpack_from(image, memory_at + vectors_at + value * _DOPE_VECTOR.size)
                items = struct.Struct(f"<{length}{_LETTERS[self._types[number + 1]]}")
                value = list(items.unpack_from(image, memory_at + offset)) if length else []
            self._values[number] = value
        assert place == defaults_at + arrays_at
        clumps_at = defaults_at + defaults_size + defaults_size % 2
        self._clump_starts = [_CLUMP.unpack_from(image, clumps_at + i * _CLUMP.size)[2] for i in range(clumps)]
        self._code = dict(_instructions(struct.unpack(f"<{words}H", image[-2 * words :])))

    def _wake(self):
        """Run the program until it waits again."""
        self.ms = self._wakes_ms
        self.running = self.ms - self._kept_awake_ms < _SLEEP_MS
        while self.running and self._wakes_ms == self.ms:
            self._here = self._place
            name, self._comparison, arguments, self._place = self._code[self._here]
            if name in _ARITHMETIC:
                self._store(arguments[0], _ARITHMETIC[name](*(self._values[source] for source in arguments[1:])))
            else:
                getattr(self, "_" + name)(*arguments)

    def _store(self, variable, value):
        self._values[variable] = _wrap(value, self._types[variable])

    def _fill(self, array, items):
        self._values[array] = [_wrap(item, self._types[array + 1]) for item in items]

    def _operands(self, *variables):
        """One unsigned operand makes a comparison or a division unsigned."""
        kind = _ULONG if any(self._types[variable] in _UNSIGNED for variable in variables) else _SLONG
        return [_wrap(self._values[variable], kind) for variable in variables]

    def _set(self, result, number):
        self._store(result, number)

    def _mov(self, result, source):
        (self._fill if self._types[result] == _ARRAY else self._store)(result, self._values[source])

    def _div(self, result, dividend, divisor):
        a, b = self._operands(dividend, divisor)
        self._store(result, abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1))

    def _cmp(self, result, left, right):
        self._store(result, _COMPARISONS[self._comparison](*self._operands(left, right)))

    def _tst(self, result, source):
        self._store(result, _COMPARISONS[self._comparison](self._values[source], 0))

    def _jmp(self, offset):
        self._place = self._here + _wrap(offset, _SWORD)

    def _brtst(self, offset, source):
        if _COMPARISONS[self._comparison](_wrap(self._values[source], _SLONG), 0):
            self._jmp(offset)

    def _subcall(self, clump, _):
        self._callers.append(self._place)
        self._place = self._clump_starts[clump]

    def _subret(self, _):
        self._place = self._callers.pop()

    def _exit(self, *_):
        self.running = False

    def _acquire(self, _):
        """There is only one task."""

    _release = _acquire

    def _within(self, array, index):
        assert 0 <= self._values[index] < len(self._values[array])
        return self._values[index]

    def _index(self, result, array, index):
        self._store(result, self._values[array][self._within(array, index)])

    def _replace(self, result, array, index, item):
        assert result == array
        self._values[array][self._within(array, index)] = _wrap(self._values[item], self._types[array + 1])

    def _arrsize(self, result, array):
        self._store(result, len(self._values[array]))

    def _arrinit(self, result, item, length):
        self._fill(result, [self._values[item]] * self._values[length])

    def _arrsubset(self, result, array, first, length):
        self._fill(result, self._values[array][self._within(array, first) :][: self._values[length]])

    _strcat = _mov  # of a single string

    def _arrtostr(self, result, array):
        self._fill(result, [*self._values[array], 0])

    def _unflatten(self, result, _error, text, _default):
        self._store(result, int.from_bytes(bytes(self._values[text][:-1]), "little"))

    def _wait(self, _, milliseconds):
        self._wakes_ms = self.ms + self._values[milliseconds]

    def _gettick(self, result):
        self._store(result, self.ms)

    def _setin(self, source, port, field):
        assert field == _SENSOR_TYPE
        if self._values[source] in _UNPOWERED_SAMPLED_TYPES:
            self._sampled_from_ms[self._values[port]] = self.ms + _SENSOR_START_MS

    def _getin(self, result, port, field):
        assert field == _RAW_LEVEL
        sampled = self.ms >= self._sampled_from_ms.get(self._values[port], float("inf"))
        self._store(result, self.levels[self._values[port]] if sampled else 0)

    def _setout(self, port, *pairs):
        fields = dict(zip(pairs[::2], pairs[1::2], strict=True))
        self.powers[self._values[port]] = _wrap(self._values[fields[_POWER]], _SBYTE)

    def _syscall(self, call, cluster):
        """The call's arguments and results are the entries after `cluster`, where an array takes two."""
        status = cluster + 1
        self._values[status] = 0
        if call == _READ_BUTTON:
            self._store(cluster + 3, self.button)
        elif call == _MESSAGE_WRITE:
            self._replies.append(self._values[cluster + 3])
        elif call == _MESSAGE_READ:
            self._store(status, 0 if self._requests else _EMPTY_MAILBOX)
            self._fill(cluster + 4, self._requests.popleft() if self._requests else [0])
        elif call == _KEEP_ALIVE:
            self._kept_awake_ms = self.ms
        elif call == _IO_MAP_READ:
            assert (bytes(self._values[cluster + 2]), self._values[cluster + 4]) == (b"Ui.mod\0", 4)
            self._fill(cluster + 6, struct.pack("<H", BATTERY_MV))
        else:
            assert call == _DRAW_TEXT, f"System call {call} is not modelled."


def _instructions(code):
    """Each instruction's place, with its name, comparison, arguments and the place of the next."""
    place = 0
    while place < len(code):
        size, flags, opcode = code[place] >> 12, code[place] >> 8 & 15, code[place] & 255
        first = place + 1
        if size == _VARIABLE_SIZE:
            size, first = code[first], first + 1
        end = place + size // 2
        arguments = code[first:end]
        if flags & 8:  # the short form, whose first argument is given by its distance from the second
            name = _SHORT_NAMES[flags & 7]
            arguments = (arguments[0] + _wrap(opcode, _SBYTE) & 0xFFFF, *arguments) if arguments else (opcode,)
        else:
            assert opcode in _NAMES, f"Instruction {opcode:#x} is not modelled."
            name = _NAMES[opcode]
        yield place, (name, flags & 7, arguments, end)
        place = end
