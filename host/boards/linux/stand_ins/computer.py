"""A Raspberry Pi's devices, wired to a plant as the calibration says."""

from collections.abc import Mapping

from typing_extensions import override

from host.boards.emulation.robot import EmulatedRobot
from host.boards.linux import linux_helpers as linux
from host.boards.linux.stand_ins.gpio import GpioChip
from host.boards.linux.stand_ins.i2c import I2cAdapter, I2cChip, Pca9685
from host.boards.linux.stand_ins.kernel import File, Kernel
from host.boards.linux.stand_ins.serial import SerialAdapter
from host.codegen.wiring import Wiring
from host.devices.base import FULL_READING
from host.hardware.pins import PCA9685_CHANNELS, driver_channel
from host.hardware.target import Target

_PRESS_SECONDS = 0.06


class TextFile(File):
    """A file of /proc or /sys. It ends after its text, so a new value takes a read from its start."""

    def __init__(self, text: str) -> None:
        self.text = text

    @override
    def read(self, count: int, offset: int) -> bytes:
        return self.text.encode()[max(offset, 0) :][:count]


class Computer:
    """Puts the devices into a kernel, and is the pins through which the robot's parts reach them."""

    def __init__(self, kernel: Kernel, target: Target, robot: EmulatedRobot) -> None:
        self._robot, self._board = robot, linux.board_of(target)
        board, wiring = self._board, Wiring(robot.devices, target)
        self.i2c, self.gpio = I2cAdapter(kernel), GpioChip("pinctrl-rp1", max(54, *linux.gpio_lines(wiring)) + 1)
        self._drivers = {number: Pca9685(board.pca9685_clock_hz) for number in wiring.drivers}
        self.i2c.chips |= {board.pca9685_address + number: driver for number, driver in self._drivers.items()}
        analog = [board.battery_pin, *(each.pin for each in wiring.pins if each.job == "analog")]
        self._inputs = {pin: TextFile("0\n") for pin in analog}
        kernel.devices |= {linux.adc_path(board, linux.adc_channel(pin)): file for pin, file in self._inputs.items()}
        kernel.devices |= {
            linux.MODEL_FILE: TextFile("Raspberry Pi 5 Model B"),
            board.i2c_device: self.i2c,
            "/dev/gpiochip0": GpioChip("gpio-brcmstb", 32),  # as on a Pi 5 with an older kernel
            board.gpio_device or "/dev/gpiochip4": self.gpio,
        }
        if wiring.bus and robot.bus:
            kernel.devices[linux.bus_port(wiring.bus, target)] = SerialAdapter(kernel, robot.bus)
        self.step_ms = min(part.emulation_step_ms for part in wiring.parts)
        self.battery_mv = robot.fresh_battery_mv
        self._pressed_seconds = 0.0

    @property
    def pulses_us(self) -> list[float]:
        """The width of each servo's pulses, or 0."""
        return [self.pulse_us(part.pin) for part in self._robot.devices.actuators if part.is_pulsed]

    def press_button(self) -> None:
        self._pressed_seconds = _PRESS_SECONDS

    def dip_i2c_chips(self) -> None:
        for chip in self.i2c.chips.values():
            chip.power_on()

    def sense(self) -> None:
        """Put the button, the battery and what the plant senses on the pins."""
        board = self._board
        self.set_switch(board.button_pin, self._pressed_seconds > 0)
        self.set_reading(board.battery_pin, (FULL_READING + 1) * self.battery_mv / board.battery_full_scale_mv)
        self._robot.sense(self)

    def move(self, seconds: float) -> None:
        """Let the plant follow the servos."""
        self._pressed_seconds -= seconds
        self._robot.move(self, seconds)

    def set_reading(self, pin: str, reading: float) -> None:
        share = min(max(reading / FULL_READING, 0), 1)
        self._inputs[pin].text = f"{round(share * self._board.adc_full_reading)}\n"

    def set_switch(self, pin: str, closed: bool) -> None:
        self.gpio.set_switch(int(pin), closed)

    def pulse_us(self, pin: str) -> float:
        number = driver_channel(pin)
        assert number is not None  # Linux has no other pin for a servo
        return self._drivers[number // PCA9685_CHANNELS].pulse_us(number % PCA9685_CHANNELS)

    def i2c_registers(self, address: int, at_power_on: Mapping[int, int]) -> memoryview:
        if address not in self.i2c.chips:
            self.i2c.chips[address] = I2cChip(at_power_on)
        return memoryview(self.i2c.chips[address].registers)
