"""A serial infrared tower on a pty, and in front of it an RCX: its ROM, and a firmware that is plugged in."""

import os
import struct
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from pathlib import Path

from typing_extensions import override

from host.boards.bricks.emulator import EmulatedBrick, MakeProgram, Program
from host.boards.emulation.robot import EmulatedRobot
from host.boards.emulation.server import STEP_MS
from host.boards.rcx import framing
from host.boards.rcx.framing import HEADER, KEY, TOGGLE, UNLOCK_KEY, UNLOCKED, BlockStatus, Decoder, Opcode, encode

# Names a file that keeps the brick's firmware. Without that file, the brick starts with none.
FIRMWARE_VARIABLE = "GAPWALK_RCX_FIRMWARE"
VERSIONS = bytes([0, 3, 0, 1, 0, 0, 0, 0])  # ROM 3.1, no firmware
TOWER_AWAKE_SECONDS = 5.0
_MESSAGE_GAP_MS = 100


class Receiver:
    """The ROM's serial driver, which leJOS uses too. A pause ends a message."""

    def __init__(self) -> None:
        self._decoder = Decoder(framing.request_length)
        self._quiet_ms = 0

    def feed(self, data: bytes) -> list[bytes]:
        """Take the bytes of one step, and return the messages that they complete."""
        self._quiet_ms = 0 if data else self._quiet_ms + STEP_MS
        if self._quiet_ms > _MESSAGE_GAP_MS:
            self._decoder.clear()
        return [message for message in self._decoder.feed(data) if message[0] not in HEADER]


def reply_to(request: bytes, results: bytes = b"") -> bytes:
    return encode(bytes([request[0] ^ 0xFF]) + results)


class Rom:
    """The RCX's ROM, which answers while there is no firmware and can download one."""

    def __init__(self, on_unlock: Callable[[bytes], None]) -> None:
        self._on_unlock = on_unlock
        self._receiver = Receiver()
        self._last_opcode, self._last_reply = 0, b""
        self._image: bytearray | None = None
        self._wanted_sum = self._next_block = 0

    def receive(self, data: bytes) -> bytes:
        replies = b""
        for request in self._receiver.feed(data):
            if request[0] != self._last_opcode:  # the same toggle marks a resend
                results = self._obey(request)
                self._last_opcode, self._last_reply = request[0], b"" if results is None else reply_to(request, results)
            replies += self._last_reply
        return replies

    def _obey(self, request: bytes) -> bytes | None:
        opcode, arguments = request[0] & ~TOGGLE, request[1:]
        if opcode == Opcode.PING:
            return b""
        if opcode == Opcode.VERSIONS and arguments == KEY:
            return VERSIONS
        if opcode == Opcode.DELETE_FIRMWARE and arguments == KEY:
            self._image = None
            return b""
        if opcode == Opcode.BEGIN_FIRMWARE:
            self._image, self._next_block = bytearray(), 1
            self._wanted_sum = struct.unpack("<HHB", arguments)[1]
            return b"\0"
        if opcode == Opcode.BLOCK:
            return bytes([self._store(*framing.open_block(request))])
        if opcode == Opcode.UNLOCK_FIRMWARE and arguments == UNLOCK_KEY and self._image and self._is_whole():
            self._on_unlock(bytes(self._image))
            self._image = None
            return UNLOCKED
        return None

    def _store(self, number: int, data: bytes | None) -> BlockStatus:
        if self._image is None or number not in (0, self._next_block):
            return BlockStatus.NO_DOWNLOAD
        if data is None:
            return BlockStatus.WRONG_BLOCK_SUM
        self._image += data
        self._next_block += 1
        return BlockStatus.OK if number or self._is_whole() else BlockStatus.WRONG_IMAGE_SUM

    def _is_whole(self) -> bool:
        return framing.firmware_sum(bytes(self._image or b"")) == self._wanted_sum


class RcxFirmware(ABC):
    """An emulated firmware, which takes over from the ROM and runs a program."""

    deleted = False  # it has handed the brick back to the ROM

    def __init__(self, make_program: MakeProgram) -> None:
        self.sent: deque[bytes] = deque()  # by the program
        self.program = make_program(self.sent.append)
        self.receiver = Receiver()

    @abstractmethod
    def receive(self, data: bytes) -> bytes:
        """Take the bytes that the brick has seen, often none, and return those that it sends now."""

    def reset(self) -> None:
        self.program.stop()

    def press_button(self) -> None:
        self.program.press_button()


# Returns the firmware that an unlocked image stands for. With None the image is kept and the ROM goes on answering.
Boot = Callable[[bytes], RcxFirmware | None]


class EmulatedRcx(EmulatedBrick):
    """A brick and its tower. Bytes go to the firmware, at first the one `installed`, or to the ROM if it has none."""

    def __init__(self, robot: EmulatedRobot, boot: Boot, installed: RcxFirmware | None) -> None:
        super().__init__()
        self.in_sight = True
        self.echoes = True  # the USB tower does not
        self.firmware = installed
        self.image: bytes | None = None  # the last firmware that was downloaded
        self.speed = installed.program.speed if installed else 1.0
        self._robot, self._boot = robot, boot
        self._rom = Rom(self._start)
        self._file = Path(name) if (name := os.environ.get(FIRMWARE_VARIABLE)) else None
        if self._file is not None:
            self._drop_firmware()
            if self._file.is_file():
                self._start(self._file.read_bytes())

    @property
    @override
    def running_program(self) -> Program | None:
        firmware = self.firmware
        return firmware.program if firmware and firmware.program.running else None

    def reset(self) -> None:
        self._tell_firmware(lambda firmware: firmware.reset())

    def press_button(self) -> None:
        self._tell_firmware(lambda firmware: firmware.press_button())

    def set_battery(self, millivolts: int) -> None:
        self._tell_firmware(lambda firmware: firmware.program.set_battery(millivolts))

    def remove_batteries(self) -> None:
        """Erase the firmware, which lives in RAM."""
        with self.lock:
            self._drop_firmware()

    @override
    def exchange(self, from_host: bytes) -> bytes:
        answer = (self.firmware or self._rom).receive(self._robot.to_robot(from_host if self.in_sight else b""))
        if self.firmware is not None and self.firmware.deleted:
            self._drop_firmware()
        answer = self._robot.to_host(answer if self.in_sight else b"")
        if not self.echoes:
            return answer
        return from_host + (answer if self.quiet_seconds < TOWER_AWAKE_SECONDS else b"")

    @override
    def switch_off(self) -> None:
        self.remove_batteries()

    def _tell_firmware(self, action: Callable[[RcxFirmware], None]) -> None:
        with self.lock:
            if self.firmware is not None:
                action(self.firmware)

    def _start(self, image: bytes) -> None:
        self.image = image
        if self._file is not None:
            self._file.write_bytes(image)
        self.firmware = self._boot(image)

    def _drop_firmware(self) -> None:
        if self.firmware is not None:
            self.firmware.program.close()
        self.firmware, self._rom = None, Rom(self._start)
