"""An Arduino behind a pty: libsimavr runs the stock bootloader and whatever is flashed through it."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from typing_extensions import override

from host.boards.avr.chip import Bus, harness
from host.boards.avr.wired_board import WiredBoard
from host.boards.base import Emulator
from host.boards.emulation.robot import EmulatedRobot, clean_wire
from host.boards.emulation.server import STEP_SECONDS, ServedBoard, serving
from host.link import protocol
from host.link.serial_framing import Decoder
from host.support.errors import GapwalkError
from host.support.files import Model

BOOTLOADERS = "/usr/share/arduino/hardware/arduino/avr/bootloaders"
# For a client that has no virtual clock: the emulated seconds after its last byte for which the board runs flat out.
# After that it keeps to real time, so that its time-outs fire only if the client is really silent.
_FULL_SPEED_DRIVING_SECONDS, _FULL_SPEED_STILL_SECONDS = 1.0, 0.04
# A host that records or drives must not be outrun. For this long after it last asked, the board waits for its bytes.
_PACED_COMMANDS = (protocol.OptionalCommand.RECORDING, protocol.OptionalCommand.DRIVE)
_PACED_SECONDS = 3.0
# Emulated seconds of no pulses and no traffic, past every time-out, after which time stops until something happens.
_REST_AFTER_SECONDS = 12.0


class Options(Model):
    """The keys of the target's [emulator] table."""

    bootloader: str  # its file, in the Arduino core's bootloaders folder


class Simavr(Emulator):
    """The emulator role for AVR boards."""

    @override
    def check_tools(self) -> None:
        self._find_bootloader()
        harness()

    @override
    def start(self, robot: EmulatedRobot) -> AbstractContextManager["EmulatedArduino"]:
        return serving(EmulatedArduino(WiredBoard(self.target, self._find_bootloader(), robot), robot))

    def _find_bootloader(self) -> Path:
        path = Path(os.environ.get("GAPWALK_BOOTLOADERS", BOOTLOADERS)) / self.checked_options(Options).bootloader
        if not path.is_file():
            raise GapwalkError(
                f"The bootloader {path} was not found. Install it (on Debian: sudo apt-get install arduino-core-avr), "
                "or set GAPWALK_BOOTLOADERS to the Arduino core's bootloaders folder."
            )
        return path


class EmulatedArduino(ServedBoard):
    """A running emulated Arduino. Opening its port resets it, as the DTR line resets a real one."""

    speed = 25.0

    def __init__(self, board: WiredBoard, robot: EmulatedRobot) -> None:
        super().__init__()
        self._board, self._robot = board, robot
        self._heard_at = self._paced_at = self._active_at = float("-inf")
        self._requests, self._is_runners_host = Decoder(), False
        self._step_began = 0.0

    @property
    def seconds(self) -> float:
        """Emulated time."""
        return self._board.chip.seconds

    @property
    def pulses_us(self) -> list[float]:
        """Each actuator's pulse width, or 0."""
        return self._board.pulses_us

    def reset(self) -> None:
        with self._changing():
            self._board.chip.dip_i2c_chips()
            self._restart()

    def dip_servo_power(self) -> None:
        """Restart the chips on the I2C bus alone."""
        with self._changing():
            self._board.chip.dip_i2c_chips()

    def set_servo_bus(self, state: Bus) -> None:
        with self._changing():
            self._board.chip.set_bus(state)

    def press_button(self) -> None:
        with self._changing():
            self._board.press_button()

    def set_battery(self, millivolts: int) -> None:
        self._board.battery_mv = millivolts

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Lock the board for a change from another thread, and wake it afterwards."""
        with self.lock:
            self._active_at = self.seconds
            yield
        self.pty.wake()

    def _restart(self) -> None:
        self._board.reset()
        self._heard_at, self._active_at = float("-inf"), self.seconds

    def _reopen(self) -> None:
        self._is_runners_host = False
        self._restart()

    @override
    def step(self) -> None:
        self._step_began = time.monotonic()
        # Read first: bytes of a new client must not reach the board before its reset.
        from_host = self.pty.read()
        if self.pty.was_opened():
            self._reopen()
        for _, command, _ in filter(None, map(protocol.unseal, self._requests.feed(from_host))):
            self._is_runners_host = True
            if command in _PACED_COMMANDS:
                self._paced_at = self.seconds
        # A faulty wire spares avrdude, which could never flash through it.
        wires = (self._robot.to_robot, self._robot.to_host) if self._is_runners_host else (clean_wire, clean_wire)
        received = wires[0](from_host)
        sent = wires[1](self._board.step(received))
        if from_host or received:
            self._heard_at = self.seconds
        if received or sent or self._robot.is_driving:
            self._active_at = self.seconds
        if self.pty.was_opened():
            self._reopen()
        else:
            self.pty.write(sent)

    @override
    def switch_off(self) -> None:
        self._board.chip.close()

    @override
    def wait(self) -> None:
        lead = _FULL_SPEED_DRIVING_SECONDS if self._robot.is_driving else _FULL_SPEED_STILL_SECONDS
        if self.seconds - self._heard_at < lead and self.seconds - self._paced_at > _PACED_SECONDS:
            return
        resting = self.seconds - self._active_at > _REST_AFTER_SECONDS
        self.pty.wait(None if resting else max(0, self._step_began + STEP_SECONDS - time.monotonic()))
