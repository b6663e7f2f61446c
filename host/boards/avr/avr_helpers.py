"""What an AVR target's [values] table says about its board, for the templates, the tools and the emulator."""

from typing import Annotated, NamedTuple

from pydantic import ConfigDict, Field

from host.calibration import Calibration
from host.errors import BadInput
from host.files import Model, validate
from host.link import serial_framing as framing
from host.target import Target

__all__ = ["AvrBoard", "PortBit", "board_of", "framing"]


class PortBit(NamedTuple):
    """A pin as the chip names it, such as port "B", bit 5."""

    port: str
    bit: int


class AvrBoard(Model):
    """The [values] table of an AVR target: its chip, its pins and its servo driver, if it has one."""

    model_config = ConfigDict(extra="ignore")  # a user's templates may have values of their own
    mcu: str = Field(pattern=r"^\w+$")
    clock_hz: int = Field(gt=0)
    button_pin: str
    battery_pin: str
    battery_full_scale_mv: int = Field(gt=0, lt=65_536)
    ports: dict[str, Annotated[str, Field(pattern=r"^P[A-L][0-7]$")]]  # digital pin to the chip's name for it
    channels: dict[str, Annotated[int, Field(ge=0, le=15)]]  # analogue pin, or servo driver output, to its number
    pca9685_address: int | None = Field(default=None, ge=0x40, le=0x7F)
    pca9685_clock_hz: int = Field(default=25_000_000, ge=20_000_000, le=30_000_000)

    def port_bit(self, pin: str | None) -> PortBit:
        if pin not in self.ports:
            raise BadInput(f"The target uses pin {pin}, which its values.ports lacks. Add it to target.toml.")
        return PortBit(self.ports[pin][1], int(self.ports[pin][2]))

    def channel(self, pin: str | None) -> int:
        if pin not in self.channels:
            raise BadInput(f"The target uses pin {pin}, which its values.channels lacks. Add it to target.toml.")
        return self.channels[pin]

    def measures_battery(self, calibration: Calibration) -> bool:
        """Whether to read the battery pin.

        Only if low_battery_mv is set, since with no divider on it the pin floats.
        """
        if not calibration.low_battery_mv:
            return False
        for name, setup in calibration.sensors.items():
            if setup.pin == self.battery_pin:
                raise BadInput(
                    f"Pin {setup.pin} is used twice, for {name} and the battery. In the calibration file, move the "
                    "sensor or remove low_battery_mv."
                )
        return True


def board_of(target: Target) -> AvrBoard:
    """Check the target's [values] table, and return it as an AvrBoard."""
    return validate(AvrBoard, target.values, f"Target {target.name}", within="values")
