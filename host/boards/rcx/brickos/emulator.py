"""An RCX with brickOS. Its loader follows brickOS 0.9's kernel/program.c, which refuses by staying silent."""

import struct
import zlib
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial

from typing_extensions import override

from host.boards.bricks.emulator import BrickEmulator, MakeProgram
from host.boards.bricks.program import BrickProgram
from host.boards.emulation.robot import EmulatedRobot
from host.boards.emulation.server import STEP_MS, serving
from host.boards.rcx import framing
from host.boards.rcx.brickos import lnp
from host.boards.rcx.brickos.lnp import Loader, Packet
from host.boards.rcx.brickos.toolchain import KERNEL, find_brickos
from host.boards.rcx.download import read_firmware
from host.boards.rcx.emulator import EmulatedRcx, RcxFirmware

LOAD_ADDRESS = 0xB8D2
_ACKNOWLEDGE = bytes([Loader.ACKNOWLEDGE])
_CREATE = struct.Struct(">BBHH7x")  # command, program, bytes of code, bytes of data
_DATA = struct.Struct(">BBH")  # command, program, offset
_PACKET_GAP_MS = 50


@dataclass
class StoredProgram:
    """A program in the brick's memory, perhaps only partly downloaded."""

    size: int
    content: bytes = b""

    @property
    def is_whole(self) -> bool:
        return len(self.content) == self.size


class Brickos(RcxFirmware):
    """The emulated kernel: its program loader, the remote control's keys, and packets to and from the program."""

    def __init__(self, make_program: MakeProgram) -> None:
        super().__init__(make_program)
        self.stored: dict[int, StoredProgram] = {}  # by the number on the display
        self._packets = lnp.Decoder(lnp.LOADER)
        self._quiet_ms = 0

    @override
    def receive(self, data: bytes) -> bytes:
        for message in self.receiver.feed(data):
            self._obey_key(framing.encode(message))
        self._quiet_ms = 0 if data else self._quiet_ms + STEP_MS
        if self._quiet_ms > _PACKET_GAP_MS:
            self._packets.clear()
        replies = []
        for packet in self._packets.feed(data):
            if packet.destination == lnp.LOADER:
                if answer := self._load(packet.data):
                    replies.append(Packet(packet.source, lnp.LOADER, answer))
            elif self.program.running:
                self.program.deliver(bytes(packet[:2]) + packet.data)
        while self.sent:
            destination, source, *frame = self.sent.popleft()
            replies.append(Packet(destination, source, bytes(frame)))
        return b"".join(map(lnp.encode, replies))

    def _obey_key(self, key: bytes) -> None:
        if key == lnp.STOP_KEY:
            self.program.stop()
        elif key == lnp.START_KEY and not self.program.running:
            self._run(lnp.PROGRAM)

    def _load(self, request: bytes) -> bytes | None:
        if len(request) < 2:
            return None
        command, number = request[0], request[1] + 1
        stored = self.stored.get(number)
        if command == Loader.RANGE:
            return _ACKNOWLEDGE
        if command == Loader.DELETE and not self.program.running:
            self.stored.pop(number, None)
            return _ACKNOWLEDGE
        if command == Loader.CREATE and stored is None and len(request) >= _CREATE.size:
            code, data = _CREATE.unpack_from(request)[2:]
            self.stored[number] = StoredProgram(code + data)
            places = (LOAD_ADDRESS, LOAD_ADDRESS + code, LOAD_ADDRESS + code + data)
            return _ACKNOWLEDGE + request[1:2] + struct.pack(">3H", *(place & 0xFFFF for place in places))
        if command == Loader.DATA and stored and not stored.is_whole and len(request) >= _DATA.size:
            offset = _DATA.unpack_from(request)[2]
            if offset == len(stored.content):
                stored.content += request[_DATA.size :]
            return _ACKNOWLEDGE if offset <= len(stored.content) else None
        return _ACKNOWLEDGE if command == Loader.RUN and self._run(number) else None

    def _run(self, number: int) -> bool:
        stored = self.stored.get(number)
        if stored is None or not stored.is_whole:
            return False
        self.program.stop()
        with suppress(zlib.error):  # H8/300 code is stored, but cannot run here
            self.program.start(zlib.decompress(stored.content))
        return True


class BrickosEmulator(BrickEmulator):
    @override
    def start(self, robot: EmulatedRobot) -> AbstractContextManager[EmulatedRcx]:
        """Run a brick with brickOS and no program. If it is sent a firmware, only the real brickOS kernel starts."""
        brickos = partial(Brickos, partial(BrickProgram, robot))

        def boot(image: bytes) -> Brickos | None:
            return brickos() if image == read_firmware(find_brickos() / KERNEL).data else None

        return serving(EmulatedRcx(robot, boot, brickos()))
