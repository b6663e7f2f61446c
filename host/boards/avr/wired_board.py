"""An emulated AVR board wired to a plant, as the calibration says. Time passes only in `step`."""

from pathlib import Path

from host.boards.avr.avr_helpers import AvrBoard
from host.boards.avr.chip import Chip
from host.boards.emulation.robot import EmulatedRobot
from host.devices.base import FULL_READING

STEP_SECONDS = 0.02  # one servo frame
_BUTTON_STEPS = 3
_FRESH_BATTERY_MV = 7400


class WiredBoard:
    """A chip with its bootloader, and the pins through which the robot's devices reach it."""

    def __init__(self, board: AvrBoard, bootloader: Path, robot: EmulatedRobot) -> None:
        self._robot, self._board = robot, board
        self.chip = Chip(board.mcu, board.clock_hz)
        self._bootloader_address = self.chip.load(bootloader)
        if board.pca9685_address is not None:
            self.chip.attach_pca9685(board.pca9685_address, board.pca9685_clock_hz)
        self._pulse_pins = [actuator.pin for actuator in robot.devices.actuators if actuator.is_pulsed]
        self._widths_us: dict[str, float] = {}
        for pin in self._pulse_pins:
            if board.pca9685_address is None:
                self.chip.watch_pin(board.port_bit(pin))
            else:
                self.chip.watch_channel(board.channel(pin))
        self.battery_mv = max(_FRESH_BATTERY_MV, robot.low_battery_mv + 1000)
        self.is_driving = False
        self._button_steps = 0
        self.reset()

    def reset(self) -> None:
        self.chip.reset(self._bootloader_address)

    def press_button(self) -> None:
        self._button_steps = _BUTTON_STEPS

    def step(self, received: bytes = b"") -> bytes:
        """Let STEP_SECONDS pass for the board and the plant, and return what the board sent."""
        self._set_inputs()
        sent = self.chip.run(STEP_SECONDS, received)
        self._widths_us = dict(zip(self._pulse_pins, self.chip.pulses()[0], strict=True))
        commands = self._robot.commands(self)
        was_driving, self.is_driving = self.is_driving, any(command is not None for command in commands)
        if self.is_driving and not was_driving:
            self._robot.plant.put_back()
        self._robot.plant.move(commands, STEP_SECONDS)
        return sent

    def set_reading(self, pin: str, reading: float) -> None:
        self.chip.set_analog(self._board.channel(pin), reading / FULL_READING)

    def set_switch(self, pin: str, closed: bool) -> None:
        self.chip.set_switch(self._board.port_bit(pin), closed)

    def pulse_us(self, pin: str) -> float:
        return self._widths_us[pin]

    def _set_inputs(self) -> None:
        board = self._board
        self.set_switch(board.button_pin, self._button_steps > 0)
        self._button_steps = max(0, self._button_steps - 1)
        # The battery goes first, since a sensor may have its pin.
        self.chip.set_analog(board.channel(board.battery_pin), self.battery_mv / board.battery_full_scale_mv)
        self._robot.sense(self)
