"""An NXT on a pty that stands for its Bluetooth port, and the commands that both of its firmwares have.

Bluetooth and USB check and resend their packets, so a firmware's own telegrams always arrive whole. The robot's wires
carry the runner's frames.
"""

import struct
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from enum import IntEnum

from nxt.telegram import Opcode, Telegram
from typing_extensions import override

from host.boards.bricks.emulator import EmulatedBrick, MakeProgram, Program
from host.boards.emulation.robot import EmulatedRobot
from host.boards.nxt import framing

NAME_BYTES = 20
_FRESH_BATTERY_MV = 8000


class Failure(IntEnum):
    """The status byte with which the firmware refuses a command."""

    EMPTY_MAILBOX = 0x40
    NO_SPACE = 0x82
    FILE_NOT_FOUND = 0x87
    FILE_IS_FULL = 0x8E
    FILE_EXISTS = 0x8F
    INSANE_PACKET = 0xBF
    OUT_OF_RANGE = 0xC0
    NO_PROGRAM = 0xEC
    DIRECTORY_FULL = 0xFC
    NOT_IMPLEMENTED = 0xFD


class Refusal(Exception):
    """Raised by a command, to reply with a failure status."""

    def __init__(self, status: Failure) -> None:
        self.status = status


def read_name(arguments: bytes) -> str:
    return arguments[:NAME_BYTES].partition(b"\0")[0].decode("latin-1")


def pack_name(name: str) -> bytes:
    return name.encode("latin-1").ljust(NAME_BYTES, b"\0")


class EmulatedNxt(EmulatedBrick):
    """What both NXT firmwares do: keep files and answer telegrams. A subclass adds its firmware's own commands."""

    versions: bytes  # of the protocol and the firmware, each as minor and major
    storage_bytes: int
    most_files: int

    def __init__(self, robot: EmulatedRobot, make_program: MakeProgram) -> None:
        self.sent: deque[bytes] = deque()  # by the program
        self.program = make_program(self.sent.append)
        super().__init__()
        self.robot, self.speed = robot, self.program.speed
        self.files: dict[str, bytes] = {}
        self.paired = True
        # Each takes a telegram's arguments and returns its results.
        self.commands: dict[Opcode, Callable[[bytes], bytes]] = {
            Opcode.DIRECT_GET_BATT_LVL: lambda arguments: struct.pack("<H", self._battery_mv),
            Opcode.SYSTEM_VERSIONS: lambda arguments: self.versions,
            Opcode.SYSTEM_DEVICEINFO: lambda arguments: struct.pack("<15s11xI", b"NXT", self.free_bytes),
            Opcode.SYSTEM_FINDFIRST: self._find_first,
            Opcode.SYSTEM_FINDNEXT: self._find_next,
            Opcode.SYSTEM_OPENREAD: self._open_read,
            Opcode.SYSTEM_READ: self.read,
            Opcode.SYSTEM_OPENWRITE: self.open_write,
            Opcode.SYSTEM_WRITE: self._write,
            Opcode.SYSTEM_CLOSE: lambda arguments: arguments[:1],
            Opcode.SYSTEM_DELETE: self.delete,
        }
        self._decoder = framing.Decoder()
        self._battery_mv = _FRESH_BATTERY_MV
        self._listing: Iterator[tuple[str, bytes]] = iter(())
        self._unread = b""
        self._written_name, self._unwritten = "", 0

    @abstractmethod
    def serve_messages(self, messages: list[bytes]) -> list[bytes]:
        """Take the messages that have come, often none, and return those to send now."""

    @property
    @override
    def running_program(self) -> Program | None:
        return self.program if self.program.running else None

    @property
    def free_bytes(self) -> int:
        return self.storage_bytes - sum(map(len, self.files.values()))

    @property
    def takes_connections(self) -> bool:
        return self.paired

    def reset(self) -> None:
        with self.lock:
            self.program.stop()
            self.hang_up()

    def press_button(self) -> None:
        self.program.press_button()

    def set_battery(self, millivolts: int) -> None:
        self._battery_mv = millivolts
        self.program.set_battery(millivolts)

    @override
    def switch_off(self) -> None:
        self.program.close()

    @override
    def exchange(self, from_host: bytes) -> bytes:
        if self.pty.was_opened():
            self._decoder = framing.Decoder()  # the last host may have left half a message
            if not self.takes_connections:
                self.hang_up()  # Linux opens a Bluetooth port at once, and hangs it up when the connection fails
                return b""
        return b"".join(map(framing.encode, self.serve_messages(self._decoder.feed(from_host))))

    def answer(self, telegram: bytes) -> list[bytes]:
        """Carry out a telegram. Return its reply in a list, which is empty if the telegram asks for none."""
        if len(telegram) < 2:
            return []
        try:
            outcome = b"\0" + self._obey(telegram[1], telegram[2:])
        except Refusal as refusal:
            outcome = bytes([refusal.status])
        except (struct.error, IndexError):
            outcome = bytes([Failure.INSANE_PACKET])
        wants_reply = not telegram[0] & Telegram.TYPE_REPLY_NOT_REQUIRED
        return [bytes([Telegram.TYPE_REPLY, telegram[1]]) + outcome] if wants_reply else []

    def read(self, arguments: bytes) -> bytes:
        handle, count = struct.unpack("<BH", arguments)
        data, self._unread = self._unread[:count], self._unread[count:]
        return struct.pack("<BH", handle, len(data)) + data

    def open_write(self, arguments: bytes) -> bytes:
        name, (size,) = read_name(arguments), struct.unpack("<I", arguments[NAME_BYTES:])
        if size > self.free_bytes:
            raise Refusal(Failure.NO_SPACE)
        if len(self.files.keys() - {name}) >= self.most_files:
            raise Refusal(Failure.DIRECTORY_FULL)
        self.files[name] = b""
        self._written_name, self._unwritten = name, size
        return b"\0"

    def delete(self, arguments: bytes) -> bytes:
        if self.files.pop(read_name(arguments), None) is None:
            raise Refusal(Failure.FILE_NOT_FOUND)
        return arguments

    def _obey(self, opcode: int, arguments: bytes) -> bytes:
        for known, command in self.commands.items():
            if known.value == opcode:
                return command(arguments)
        raise Refusal(Failure.NOT_IMPLEMENTED)

    def _find_first(self, arguments: bytes) -> bytes:
        """Begin a listing of all files. Like leJOS, it ignores the pattern."""
        self._listing = iter(list(self.files.items()))
        return self._find_next(arguments)

    def _find_next(self, arguments: bytes) -> bytes:
        for name, data in self._listing:
            return b"\0" + pack_name(name) + struct.pack("<I", len(data))
        raise Refusal(Failure.FILE_NOT_FOUND)

    def _open_read(self, arguments: bytes) -> bytes:
        if (name := read_name(arguments)) not in self.files:
            raise Refusal(Failure.FILE_NOT_FOUND)
        self._unread = self.files[name]
        return struct.pack("<BI", 0, len(self._unread))

    def _write(self, arguments: bytes) -> bytes:
        handle, data = arguments[0], arguments[1:]
        if len(data) > self._unwritten or self._written_name not in self.files:
            raise Refusal(Failure.FILE_IS_FULL)
        self.files[self._written_name] += data
        self._unwritten -= len(data)
        return struct.pack("<BH", handle, len(data))
