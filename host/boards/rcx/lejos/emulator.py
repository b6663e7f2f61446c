"""An RCX with leJOS. Its side of a download follows leJOS 3's main.c, including where that falls silent."""

from contextlib import AbstractContextManager
from functools import partial

from typing_extensions import override

from host.boards.bricks.emulator import BrickEmulator, MakeProgram
from host.boards.bricks.program import BrickProgram
from host.boards.emulation.robot import EmulatedRobot
from host.boards.emulation.server import serving
from host.boards.rcx.emulator import VERSIONS, EmulatedRcx, RcxFirmware, reply_to
from host.boards.rcx.framing import LEJOS_MAGIC, PROGRAM_KEY, TOGGLE, BlockStatus, Opcode, encode, open_block


class Lejos(RcxFirmware):
    """The emulated firmware. It takes downloads while idle, and hands every request to the program while one runs."""

    def __init__(self, make_program: MakeProgram) -> None:
        super().__init__(make_program)
        self.stored: bytes | None = None
        self._download: bytearray | None = None
        self._last_opcode = self._next_block = 0

    @override
    def receive(self, data: bytes) -> bytes:
        replies = b""
        for request in self.receiver.feed(data):
            if self.program.running:
                self.program.deliver(request)
            elif (results := self._obey(request)) is not None:
                replies += reply_to(request, results)
        while self.sent:
            replies += encode(self.sent.popleft())
        return replies

    @override
    def reset(self) -> None:
        self.program.stop()
        self._download = None

    @override
    def press_button(self) -> None:
        if self.program.running:
            self.program.press_button()
        else:
            self._run()

    def _obey(self, request: bytes) -> bytes | None:
        opcode = request[0] & ~TOGGLE
        if opcode == Opcode.PING:
            return b""
        if opcode == Opcode.VERSIONS:
            return VERSIONS
        if opcode == Opcode.DELETE_FIRMWARE:
            self.deleted = True
            return b""
        if opcode == Opcode.BEGIN_PROGRAM and self._download is None:
            self.stored, self._download, self._last_opcode, self._next_block = None, bytearray(), 0, 1
            return LEJOS_MAGIC
        if opcode == Opcode.BLOCK and self._store(request):
            return bytes([BlockStatus.OK])
        if opcode == Opcode.REMOTE and request[1] & PROGRAM_KEY[0]:
            self._run()
        # leJOS restarts its serial driver here, which cuts off even the reply that refuses a block.
        self._download = None
        return None

    def _store(self, request: bytes) -> bool:
        number, data = open_block(request)
        if self._download is None or data is None:
            return False
        if request[0] == self._last_opcode:
            return True
        self._last_opcode = request[0]
        self._download += data
        if number == 0 and self._next_block > 1 and self._download.startswith(LEJOS_MAGIC):
            self.stored = bytes(self._download)
        if number != self._next_block:
            self._download = None
        self._next_block += 1
        return True

    def _run(self) -> None:
        if self.stored is not None:
            self.program.start(self.stored)


class RcxLejosEmulator(BrickEmulator):
    @override
    def start(self, robot: EmulatedRobot) -> AbstractContextManager[EmulatedRcx]:
        """Run a brick with leJOS and no program. Any downloaded firmware with leJOS's magic number counts as leJOS."""
        lejos = partial(Lejos, partial(BrickProgram, robot))
        return serving(EmulatedRcx(robot, lambda image: lejos() if LEJOS_MAGIC in image else None, lejos()))
