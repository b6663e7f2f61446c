"""An emulated AVR board wired to a plant, as the calibration says. Time passes only in `step`."""

from collections.abc import Mapping
from pathlib import Path

from host.boards.avr.avr_helpers import board_of, bus_usart
from host.boards.avr.chip import Chip
from host.boards.emulation.robot import EmulatedRobot
from host.boards.emulation.server import STEP_MS, STEP_SECONDS
from host.codegen.wiring import Wiring
from host.devices.base import FULL_READING
from host.hardware.pins import PCA9685_CHANNELS, driver_channel
from host.hardware.target import Target

_BUTTON_STEPS = 3


class WiredBoard:
    """A chip with its bootloader, and the pins through which the robot's devices reach it."""

    def __init__(self, target: Target, bootloader: Path, robot: EmulatedRobot) -> None:
        self._robot, self._board = robot, board_of(target)
        board, wiring = self._board, Wiring(robot.devices, target)
        self.chip = Chip(board.mcu, board.clock_hz)
        self._bootloader_address = self.chip.load(bootloader)
        digital = [each.pin for each in wiring.pins if each.job != "analog"]
        self._pins = {pin: self.chip.pin(board.port_bit(pin)) for pin in digital}
        self._drivers = {
            number: self.chip.add_pca9685(board.pca9685_address + number, board.pca9685_clock_hz)
            for number in wiring.drivers
        }
        if wiring.bus and robot.bus:
            self.chip.attach_bus(bus_usart(wiring.bus, target), robot.bus.transmit)
        self._i2c_chips: dict[int, memoryview] = {}
        self._parts_of_step = STEP_MS // min(part.emulation_step_ms for part in wiring.parts)
        self.battery_mv = robot.fresh_battery_mv
        self._button_steps = 0
        self.reset()

    @property
    def pulses_us(self) -> list[float]:
        """The width of each servo's pulses, or 0."""
        return [self._pulse_us(part.pin, 0) for part in self._robot.devices.actuators if part.is_pulsed]

    def reset(self) -> None:
        self.chip.reset(self._bootloader_address)

    def press_button(self) -> None:
        self._button_steps = _BUTTON_STEPS

    def step(self, received: bytes = b"") -> bytes:
        """Let STEP_SECONDS pass for the board and the plant, and return what the board sent."""
        board = self._board
        self.set_switch(board.button_pin, self._button_steps > 0)
        self._button_steps = max(0, self._button_steps - 1)
        # The battery goes before the sensors, since one may have its pin.
        self.chip.set_analog(board.channel(board.battery_pin), self.battery_mv / board.battery_full_scale_mv)
        return b"".join(self._advance(b"" if part else received) for part in range(self._parts_of_step))

    def set_reading(self, pin: str, reading: float) -> None:
        self.chip.set_analog(self._board.channel(pin), reading / FULL_READING)

    def set_switch(self, pin: str, closed: bool) -> None:
        self.chip.set_switch(self._pins[pin], closed)

    def pulse_us(self, pin: str) -> float:
        # Servos get their pulses in turn. Without the mean, one that is 3 ms behind another could lag by a whole step.
        return self._pulse_us(pin, STEP_SECONDS / self._parts_of_step)

    def duty(self, pin: str) -> float:
        return self.chip.duty(self._pins[pin])

    def send_counts(self, pin: str, other_pin: str | None, counts: float) -> None:
        second = self._pins[other_pin] if other_pin else None
        self.chip.turn_encoder(self._pins[pin], second, counts, STEP_SECONDS / self._parts_of_step)

    def set_echo(self, trigger_pin: str, echo_pin: str, microseconds: float) -> None:
        self.chip.set_echo(self._pins[trigger_pin], self._pins[echo_pin], microseconds / 1e6)

    def i2c_registers(self, address: int, at_power_on: Mapping[int, int]) -> memoryview:
        if address not in self._i2c_chips:
            self._i2c_chips[address] = self.chip.add_i2c_chip(address, at_power_on)
        return self._i2c_chips[address]

    def _pulse_us(self, pin: str, mean_seconds: float) -> float:
        if (number := driver_channel(pin)) is None:
            return self.chip.pulse_us(self._pins[pin], mean_seconds)
        driver, channel = divmod(number, PCA9685_CHANNELS)
        return self._drivers[driver](channel)

    def _advance(self, received: bytes) -> bytes:
        seconds = STEP_SECONDS / self._parts_of_step
        self._robot.sense(self)
        sent = self.chip.run(seconds, received)
        self._robot.move(self, seconds)
        return sent
