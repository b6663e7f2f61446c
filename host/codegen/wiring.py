"""How a robot is wired to a board that has pins and an I2C bus, for its templates and its emulator."""

from typing import NamedTuple

from pydantic import ConfigDict, Field

from host.hardware.bus_wiring import bus_pins
from host.hardware.calibration import Devices
from host.hardware.pins import PCA9685_CHANNELS, driver_channel
from host.hardware.target import Target
from host.support.files import Model, validate

ON_DRIVER = 0x80


class WiredPin(NamedTuple):
    """One pin of the board, and what is connected to it."""

    name: str  # in C, such as "echo_of_front"
    pin: str
    job: str  # a list of the target's [pins]
    user: str  # in words


class BoardValues(Model):
    """What the [values] table of every such board has."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)  # a user's templates may have more
    button_pin: str = Field(pattern=r"^\w+$")
    battery_pin: str = Field(pattern=r"^\w+$")
    battery_full_scale_mv: int = Field(gt=0, lt=65_536)
    sda_pin: str = Field(default="SDA", pattern=r"^\w+$")
    scl_pin: str = Field(default="SCL", pattern=r"^\w+$")
    pca9685_address: int = Field(default=0x40, ge=0x40, le=0x7F)  # of the first; each further one has the next
    pca9685_clock_hz: int = Field(default=25_000_000, ge=20_000_000, le=30_000_000)


class Wiring:
    """Which pin or PCA9685 channel each part is on."""

    def __init__(self, devices: Devices, target: Target) -> None:
        self.values = validate(BoardValues, target.values, f"Target {target.name}", within="values")
        self.parts = devices.parts
        self._actuators, self.bus = devices.actuators, devices.bus
        self.bus_pins = bus_pins(self.bus, target) if self.bus else []
        channels = {part.name: driver_channel(part.pin) for part in devices.actuators if part.is_pulsed}
        self.channels = {name: channel for name, channel in channels.items() if channel is not None}
        self.pin_servos = [part for part in devices.actuators if part.is_pulsed and part.name not in self.channels]

    @property
    def drivers(self) -> list[int]:
        """The PCA9685s in use, counted from 0."""
        return sorted({channel // PCA9685_CHANNELS for channel in self.channels.values()})

    @property
    def uses_i2c(self) -> bool:
        return bool(self.channels) or any(part.uses_i2c for part in self.parts)

    @property
    def pins(self) -> list[WiredPin]:
        """Every pin of the board that a part or the stop button is on."""
        own = [
            WiredPin(f"{key}_of_{part.name}", getattr(part.setup, key), job, f"{part.name} ({key})")
            for part in self.parts
            if part.name not in self.channels
            for key, job in part.pin_lists.items()
        ]
        return [*own, WiredPin("button_pin", self.values.button_pin, "switch", "the stop button")]

    @property
    def places(self) -> list[int]:
        """For each actuator, its number among `pin_servos`, or ON_DRIVER and its channel."""
        places = {part.name: number for number, part in enumerate(self.pin_servos)}
        places |= {name: ON_DRIVER | channel for name, channel in self.channels.items()}
        return [places.get(part.name, 0) for part in self._actuators]
