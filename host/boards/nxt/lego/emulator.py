"""An NXT with LEGO's firmware, which goes on answering telegrams while a program runs."""

import struct
from collections import deque
from contextlib import AbstractContextManager

from nxt.telegram import Opcode
from typing_extensions import override

from host.boards.bricks.emulator import BrickEmulator, MakeProgram
from host.boards.bricks.program import BrickProgram
from host.boards.emulation.robot import EmulatedRobot
from host.boards.emulation.server import serving
from host.boards.nxt.emulator import EmulatedNxt, Failure, Refusal, pack_name, read_name
from host.boards.nxt.lego.link import REPLY_MAILBOX, REQUEST_MAILBOX

_MESSAGE_BYTES, _MAILBOX_PLACES = 59, 5


class LegoNxt(EmulatedNxt):
    versions = bytes([124, 1, 29, 1])
    storage_bytes = 100_000
    most_files = 63

    def __init__(self, robot: EmulatedRobot, make_program: MakeProgram) -> None:
        super().__init__(robot, make_program)
        self.commands |= {
            Opcode.DIRECT_START_PROGRAM: self._start,
            Opcode.DIRECT_STOP_PROGRAM: self._stop,
            Opcode.DIRECT_GET_CURR_PROGRAM: lambda arguments: pack_name(self._require_program()),
            Opcode.DIRECT_MESSAGE_WRITE: self._write_message,
            Opcode.DIRECT_MESSAGE_READ: self._read_message,
        }
        self._program_name = ""
        self._replies: deque[bytes] = deque(maxlen=_MAILBOX_PLACES)

    @override
    def serve_messages(self, messages: list[bytes]) -> list[bytes]:
        self._deliver(self.robot.to_robot(b""))
        # Every message ends with a zero, which is the firmware's and no part of the frame.
        frames = [b"", *(self.sent.popleft()[:-1] for _ in range(len(self.sent)))]
        self._replies.extend(frame[: _MESSAGE_BYTES - 1] + b"\0" for frame in map(self.robot.to_host, frames) if frame)
        return [reply for telegram in messages for reply in self.answer(telegram)]

    @override
    def open_write(self, arguments: bytes) -> bytes:
        if read_name(arguments) in self.files:
            raise Refusal(Failure.FILE_EXISTS)
        return super().open_write(arguments)

    def _require_program(self) -> str:
        if not self.program.running:
            raise Refusal(Failure.NO_PROGRAM)
        return self._program_name

    def _start(self, arguments: bytes) -> bytes:
        if (name := read_name(arguments)) not in self.files:
            raise Refusal(Failure.OUT_OF_RANGE)
        self._program_name = name
        self._replies.clear()
        self.program.start(self.files[name])
        return b""

    def _stop(self, arguments: bytes) -> bytes:
        self._require_program()
        self.program.stop()
        return b""

    def _write_message(self, arguments: bytes) -> bytes:
        self._require_program()
        mailbox, length = arguments[:2]
        if not 0 < length <= _MESSAGE_BYTES:
            raise Refusal(Failure.INSANE_PACKET)
        if mailbox == REQUEST_MAILBOX:
            self._deliver(self.robot.to_robot(arguments[2 : 1 + length]))
        return b""

    def _deliver(self, frame: bytes) -> None:
        if frame:
            self.program.deliver(frame + b"\0")

    def _read_message(self, arguments: bytes) -> bytes:
        mailbox, local_mailbox, remove = arguments
        if mailbox != REPLY_MAILBOX or not self._replies:
            self._require_program()
            raise Refusal(Failure.EMPTY_MAILBOX)
        message = self._replies.popleft() if remove else self._replies[0]
        return struct.pack(f"BB{_MESSAGE_BYTES}s", local_mailbox, len(message), message)


class LegoEmulator(BrickEmulator):
    @override
    def start(self, robot: EmulatedRobot) -> AbstractContextManager[LegoNxt]:
        return serving(LegoNxt(robot, lambda send: BrickProgram(robot, send)))
