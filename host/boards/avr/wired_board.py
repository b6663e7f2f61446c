"""An emulated AVR board wired to a plant, as the calibration says. Time passes only in `step`."""

import os
from pathlib import Path

from host.boards.avr.avr_helpers import board_of
from host.boards.avr.chip import Chip
from host.boards.emulation.robot import EmulatedRobot
from host.calibration import ActuatorSetup
from host.errors import GapwalkError
from host.files import Model, validate
from host.target import Target

STEP_SECONDS = 0.02  # one servo frame
BOOTLOADERS = "/usr/share/arduino/hardware/arduino/avr/bootloaders"
_BUTTON_STEPS = 3
_FULL_READING = 1023
_FRESH_BATTERY_MV = 7400


class Options(Model):
    bootloader: str


def find_bootloader(target: Target) -> Path:
    options = validate(Options, target.options("emulators"), f"Target {target.name}", within="emulator")
    path = Path(os.environ.get("GAPWALK_BOOTLOADERS", BOOTLOADERS)) / options.bootloader
    if not path.is_file():
        raise GapwalkError(
            f"The bootloader {path} was not found. Install it (on Debian: sudo apt-get install arduino-core-avr), "
            "or set GAPWALK_BOOTLOADERS to the Arduino core's bootloaders folder."
        )
    return path


class WiredBoard:
    def __init__(self, target: Target, robot: EmulatedRobot) -> None:
        self._robot = robot
        self._board = board = board_of(target)
        bootloader = find_bootloader(target)
        self.chip = Chip(board.mcu, board.clock_hz)
        self._bootloader_address = self.chip.load(bootloader)
        if board.pca9685_address is not None:
            self.chip.attach_pca9685(board.pca9685_address, board.pca9685_clock_hz)
        for setup in robot.calibration.actuators.values():
            if board.pca9685_address is None:
                self.chip.watch_pin(board.port_bit(setup.pin))
            else:
                self.chip.watch_channel(board.channel(setup.pin))
        self.battery_mv = max(_FRESH_BATTERY_MV, robot.calibration.low_battery_mv + 1000)
        self.is_driving = False
        self._button_steps = 0
        self.reset()

    def reset(self) -> None:
        self.chip.reset(self._bootloader_address)

    def press_button(self) -> None:
        self._button_steps = _BUTTON_STEPS

    def step(self, received: bytes = b"") -> bytes:
        """Let STEP_SECONDS pass for the board and the plant. Gives what the board sent."""
        self._set_inputs()
        sent = self.chip.run(STEP_SECONDS, received)
        widths, _ = self.chip.pulses()
        if any(widths) and not self.is_driving:
            self._robot.plant.put_back()
        self.is_driving = any(widths)
        self._robot.plant.move(list(map(_command, widths, self._robot.calibration.actuators.values())), STEP_SECONDS)
        return sent

    def _set_inputs(self) -> None:
        robot, board, chip = self._robot, self._board, self.chip
        chip.set_switch(board.port_bit(board.button_pin), self._button_steps > 0)
        self._button_steps = max(0, self._button_steps - 1)
        # First, since a sensor may have the battery's pin.
        chip.set_analog(board.channel(board.battery_pin), self.battery_mv / board.battery_full_scale_mv)
        for sensor, level in zip(robot.body.sensors, robot.plant.sense(), strict=True):
            setup = robot.calibration.sensors[sensor.name]
            if sensor.kind == "switch":
                chip.set_switch(board.port_bit(setup.pin), bool(level >= 0.5))
            else:
                reading = setup.zero + float(level) * (setup.full - setup.zero)
                chip.set_analog(board.channel(setup.pin), reading / _FULL_READING)


def _command(width_us: float, setup: ActuatorSetup) -> float | None:
    if not width_us:
        return None
    offset = (width_us - setup.centre_us) / (2 * setup.range_us) if setup.range_us else 0
    return min(1.0, max(0.0, 0.5 - offset if setup.reversed else 0.5 + offset))
