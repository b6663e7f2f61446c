"""An MPU6050 on the I2C bus. Each of its two tilts and three rates is a kind of sensor, and they share the chip.

The robot's x is forward, y left and z up, and turns are right-handed: pitch is positive nose down, roll left side up,
and yaw to the left. ONE is a tilt of one radian, or a rate of 250 degrees a second.
"""

import math
import struct
from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from host.devices.base import Device, Levels, Pins, SensorDevice, Setup, chip_pins
from host.devices.dialogue import Dialogue
from host.network.arithmetic import ONE
from host.support.errors import BadInput

FULL_RATE_DEG_S = 250
ADDRESS = 0x68
_GYRO_CONFIG, _ACCEL_CONFIG, _ACCEL_OUT, _GYRO_OUT, _PWR_MGMT_1, _WHO_AM_I = 0x1B, 0x1C, 0x3B, 0x43, 0x6B, 0x75
_SLEEP = 0x40
_EMULATED_DRIFT_DEG_S = (2.0, -3.0, 1.5)  # no gyro reads 0 at rest
_MOST_OFFSET = ONE // 3
_CLEAR_TILT = ONE // 8

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]


class MpuSetup(Setup):
    """Which of the chip's axes point forward and up, and what a tilt reads when the robot is upright."""

    forward: Axis = "x"
    up: Axis = "z"
    offset: int = Field(default=0, ge=-_MOST_OFFSET, le=_MOST_OFFSET)

    @field_validator("forward", "up", mode="before")
    @classmethod
    def _any_case(cls, axis: object) -> object:
        return axis.strip().lower().removeprefix("+") if isinstance(axis, str) else axis

    @model_validator(mode="after")
    def _check_axes(self) -> Self:
        if self.forward[-1] == self.up[-1]:
            raise ValueError("forward and up must be different axes")
        return self


class MpuSensor(SensorDevice[MpuSetup]):
    """A rate of turn about one of the robot's axes."""

    setup_type = MpuSetup
    shared_template = "mpu6050"
    pin_lists: ClassVar[dict[str, str]] = {}
    uses_i2c = True
    emulation_step_ms = 5
    span = (-ONE, ONE)
    turns_about: ClassVar[int]  # the robot's x, y or z
    is_tilt: ClassVar[bool] = False

    @property
    def levels(self) -> Levels:
        return Levels(self.setup.offset, self.setup.offset + ONE)

    @cached_property
    def adjustments(self) -> dict[str, int]:
        """The chip's axes, numbered from 1 and signed: the one that it turns about, and the one that then rises."""
        about, up = self._axes[self.turns_about], self._axes[2]
        return {"gyro_axis": _numbered(about), "accel_axis": _numbered(np.cross(up, about))}

    def check_beside(self, others: Iterable[Device[Any]]) -> None:
        for other in others:
            if isinstance(other, MpuSensor) and not np.array_equal(other._axes, self._axes):
                raise BadInput(
                    f"{self.name} and {other.name} are on one MPU6050, so the calibration must give them the same "
                    "`forward` and `up`."
                )

    def calibrate(self, dialogue: Dialogue) -> MpuSetup:
        """A gyro's zero is measured at each start-up, so only its direction needs checking."""
        task = f"see that it rises while you turn the robot {_WAYS[self.turns_about]}"
        dialogue.show("check", task, lambda raw: f"{raw * FULL_RATE_DEG_S / ONE:.0f} degrees a second", measures=False)
        return self.setup

    def emulate(self, level: float, pins: Pins) -> None:
        self._write_gyro(pins, level * FULL_RATE_DEG_S)

    @property
    def _axes(self) -> NDArray[np.int64]:
        """The robot's x, y and z, along the chip's axes."""
        forward, up = (_UNIT[axis] for axis in (self.setup.forward, self.setup.up))
        return np.array([forward, np.cross(up, forward), up])

    def _write_gyro(self, pins: Pins, degrees_a_second: float) -> None:
        axis = self.adjustments["gyro_axis"]
        sensed = math.copysign(1, axis) * degrees_a_second + _EMULATED_DRIFT_DEG_S[abs(axis) - 1]
        _write_output(pins, _GYRO_OUT, _GYRO_CONFIG, abs(axis), 131 * sensed)


class MpuTilt(MpuSensor):
    """A tilt angle, which the firmware estimates from the gyro and the accelerometer with a complementary filter."""

    is_tilt = True
    _last_level: float | None = None

    @property
    def is_guessed(self) -> bool:
        return "offset" not in self.setup.model_fields_set

    def calibrate(self, dialogue: Dialogue) -> MpuSetup:
        """Find what it reads when upright, and check that the chip's axes are as the file says."""

        def tilt(step: str, task: str) -> int | None:
            return dialogue.measure(step, task, lambda reading: f"{math.degrees(reading / ONE):.1f} degrees")

        while (upright := tilt("upright", "hold the robot upright, or where it balances")) is not None:
            if (tipped := tilt("tipped", f"tip it {_WAYS[self.turns_about]} by about 20 degrees")) is None:
                break
            if abs(upright) <= _MOST_OFFSET and tipped - upright > _CLEAR_TILT:
                return self.setup.model_copy(update={"offset": upright})
            dialogue.tell(
                f"It did not rise from near 0. In the calibration file, set `forward` and `up` of {self.name} to the "
                'axes that are printed on the MPU6050\'s board, such as "-y", and calibrate again.'
            )
        return self.setup

    def emulate(self, level: float, pins: Pins) -> None:
        """Set the emulated gyro, and the accelerometer, which senses only gravity."""
        axis, angle = self.adjustments["accel_axis"], level + self.setup.offset / ONE
        _write_output(pins, _ACCEL_OUT, _ACCEL_CONFIG, abs(axis), math.copysign(16_384, axis) * math.sin(angle))
        change = 0 if self._last_level is None else level - self._last_level
        self._write_gyro(pins, math.degrees(change) * 1000 / self.emulation_step_ms)
        self._last_level = level


class Pitch(MpuTilt):
    kind, turns_about = "pitch", 1


class Roll(MpuTilt):
    kind, turns_about = "roll", 0


class PitchRate(MpuSensor):
    kind, turns_about = "pitch_rate", 1


class RollRate(MpuSensor):
    kind, turns_about = "roll_rate", 0


class YawRate(MpuSensor):
    kind, turns_about = "yaw_rate", 2


_WAYS = ("left side up", "nose down", "to the left")
_UNIT = {
    f"{sign}{name}": int(f"{sign}1") * np.eye(3, dtype=np.int64)[i]
    for i, name in enumerate("xyz")
    for sign in ("", "-")
}


def _numbered(axis: NDArray[np.int64]) -> int:
    return int(axis @ (1, 2, 3))


def _write_output(pins: Pins, first: int, config: int, axis: int, finest_counts: float) -> None:
    """Set an emulated chip's output for an axis, in the range that the firmware chose. Asleep, it measures nothing."""
    registers = chip_pins(pins).i2c_registers(ADDRESS, {_PWR_MGMT_1: _SLEEP, _WHO_AM_I: ADDRESS})
    if not registers[_PWR_MGMT_1] & _SLEEP:
        counts = round(finest_counts / 2 ** (registers[config] >> 3 & 3))
        struct.pack_into(">h", registers, first + 2 * (axis - 1), min(max(counts, -32_768), 32_767))
