"""What sensors on one analogue pin share: two levels that are measured on the robot."""

from typing import ClassVar, Self

from pydantic import Field, model_validator

from host.devices.base import FULL_READING, Levels, Pins, SensorDevice, Setup
from host.devices.dialogue import Dialogue
from host.support.errors import BadInput
from host.support.files import validate

_WHOLE_SCALE = Levels(0, FULL_READING)


class AnalogSetup(Setup):
    """The raw readings that count as 0 and as ONE. Either may be the larger."""

    zero: int = Field(default=0, ge=0, le=FULL_READING)
    full: int = Field(default=FULL_READING, ge=0, le=FULL_READING)

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        if abs(self.full - self.zero) < 16:
            raise ValueError("zero and full must be at least 16 apart, or the sensor reads mostly noise")
        return self


class AnalogSensor(SensorDevice[AnalogSetup]):
    setup_type = AnalogSetup
    pin_lists = {"pin": "analog"}
    places: ClassVar[tuple[str, str]]  # where to hold it for each of its two levels

    @property
    def levels(self) -> Levels:
        return Levels(self.setup.zero, self.setup.full)

    @property
    def usual_levels(self) -> Levels:
        """The levels to expect on this board before any are measured: the target's KIND_levels, or the whole scale."""
        key = f"{self.kind}_levels"
        usual = validate(AnalogSetup, self._board_values.get(key, {}), "The target", within=f"values.{key}")
        return Levels(usual.zero, usual.full)

    @property
    def is_guessed(self) -> bool:
        return self.levels in (_WHOLE_SCALE, self.usual_levels)

    def with_defaults(self) -> AnalogSetup:
        if self.setup.model_fields_set & {"zero", "full"}:
            return self.setup
        return self.setup.model_copy(update=self.usual_levels._asdict())

    def calibrate(self, dialogue: Dialogue) -> AnalogSetup:
        while True:
            levels = {}
            for key, place in zip(Levels._fields, self.places, strict=True):
                if (level := dialogue.measure(key, f"hold it {place}")) is None:
                    return self.setup
                levels[key] = level
            try:
                return validate(AnalogSetup, {"pin": self.setup.pin, **levels}, f"{self.name} {levels}")
            except BadInput as error:
                dialogue.tell(str(error))

    def emulate(self, level: float, pins: Pins) -> None:
        """Set a reading between the calibrated levels, or between the board's usual ones if it is uncalibrated."""
        zero, full = self.usual_levels if self.levels == _WHOLE_SCALE else self.levels
        pins.set_reading(self.pin, zero + level * (full - zero))
