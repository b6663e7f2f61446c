"""An NXT with leJOS: its menu, which hangs where the real one does, or a program in the menu's place."""

import struct
from collections import deque
from contextlib import AbstractContextManager

from nxt.telegram import Opcode
from typing_extensions import override

from host.boards.bricks.emulator import BrickEmulator, MakeProgram
from host.boards.bricks.program import BrickProgram
from host.boards.emulation.robot import EmulatedRobot, Wire
from host.boards.emulation.server import serving
from host.boards.nxt.emulator import EmulatedNxt, read_name
from host.boards.nxt.framing import TELEGRAM_BYTES

_LONGEST_READ = TELEGRAM_BYTES - 6


class LejosNxt(EmulatedNxt):
    versions = bytes([2, 1, 3, 1])
    storage_bytes = 150_000
    most_files = 30
    # How long nobody listens.
    beep_seconds = 0.4  # after a file is closed or deleted
    program_start_seconds = 0.2
    menu_start_seconds = 0.6  # the real menu's tune and fading take over 2 s

    def __init__(self, robot: EmulatedRobot, make_program: MakeProgram) -> None:
        super().__init__(robot, make_program)
        self.commands[Opcode.DIRECT_START_PROGRAM] = self._start
        self.commands[Opcode.SYSTEM_CLOSE] = self._close
        self.hung = False
        self.in_menu = True
        self._deaf_until = 0.0
        self._telegrams: deque[bytes] = deque()

    @property
    def deaf(self) -> bool:
        """New connections are then turned away, and the telegrams of an open one have to wait."""
        return self.clock.now() < self._deaf_until

    @property
    @override
    def takes_connections(self) -> bool:
        return super().takes_connections and not self.deaf

    @override
    def reset(self) -> None:
        self.hung = False
        super().reset()

    @override
    def hang_up(self) -> None:
        if self.in_menu == self.program.running:
            self._stop_listening(self.program_start_seconds if self.in_menu else self.menu_start_seconds)
            self.in_menu = not self.in_menu
        self.sent.clear()
        self._telegrams.clear()
        super().hang_up()

    @override
    def serve_messages(self, messages: list[bytes]) -> list[bytes]:
        if not self.in_menu:
            return self._serve_program(messages)
        self._telegrams.extend(messages)
        replies = []
        while self._telegrams and not self.deaf:
            telegram = self._telegrams.popleft()
            self.hung |= len(telegram) > TELEGRAM_BYTES
            reply = [] if self.hung else self.answer(telegram)
            if not self.in_menu:
                return []
            replies += [] if self.hung else reply
        return replies

    @override
    def read(self, arguments: bytes) -> bytes:
        self.hung |= struct.unpack("<BH", arguments)[1] > _LONGEST_READ
        return super().read(arguments)

    @override
    def delete(self, arguments: bytes) -> bytes:
        name = read_name(arguments)
        self.hung |= name in list(self.files)[len(name) :]
        self._stop_listening(self.beep_seconds)
        return super().delete(arguments)

    def _close(self, arguments: bytes) -> bytes:
        self._stop_listening(self.beep_seconds)
        return arguments[:1]

    def _stop_listening(self, seconds: float) -> None:
        self._deaf_until = self.clock.now() + seconds

    def _start(self, arguments: bytes) -> bytes:
        if (name := read_name(arguments)) in self.files:
            self.program.start(self.files[name])
            self.hang_up()
        else:
            self.hung = True
        return b""

    def _serve_program(self, messages: list[bytes]) -> list[bytes]:
        if not self.program.running and not self.sent:
            self.hang_up()
            return []
        for packet in _carry(messages, self.robot.to_robot):
            self.program.deliver(packet)
        return _carry([self.sent.popleft() for _ in range(len(self.sent))], self.robot.to_host)


def _carry(packets: list[bytes], wire: Wire) -> list[bytes]:
    """An empty packet is a goodbye, which a wire can neither make nor lose."""
    arrived = [late] if (late := wire(b"")) else []
    for packet in packets:
        if not packet or (packet := wire(packet)):
            arrived.append(packet)
    return arrived


class NxtLejosEmulator(BrickEmulator):
    @override
    def start(self, robot: EmulatedRobot) -> AbstractContextManager[LejosNxt]:
        return serving(LejosNxt(robot, lambda send: BrickProgram(robot, send)))
