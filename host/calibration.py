"""The calibration file: which pin each sensor and actuator is on, and its levels. Every key is optional."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from host.body.description import Body, Sensor
from host.errors import BadInput
from host.files import Model, check_format, read_toml, validate
from host.target import Pins, Target

FORMAT = 1
SHORTEST_PULSE_US, LONGEST_PULSE_US = 500, 2500


class Wired(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    pin: str | None = None


class ActuatorSetup(Wired):
    """A brick's motors use only `pin` and `reversed`."""

    centre_us: int = 1500
    range_us: int = Field(default=300, ge=0)  # to either side of the centre
    reversed: bool = False
    speed_us_per_s: int = Field(default=3000, ge=50, le=50_000)

    @model_validator(mode="after")
    def _check_pulses(self) -> Self:
        if self.centre_us - self.range_us < SHORTEST_PULSE_US or self.centre_us + self.range_us > LONGEST_PULSE_US:
            raise ValueError(f"centre_us +- range_us must stay within {SHORTEST_PULSE_US} to {LONGEST_PULSE_US}")
        return self


class SensorSetup(Wired):
    """The raw levels that read as 0 and as ONE; either may be the larger. A switch uses only `pin`."""

    zero: int = Field(default=0, ge=0, le=1023)
    full: int = Field(default=1023, ge=0, le=1023)

    @property
    def levels(self) -> tuple[int, int]:
        return self.zero, self.full

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        if abs(self.full - self.zero) < 16:
            raise ValueError("zero and full must be at least 16 apart, or the sensor reads mostly noise")
        return self


class Calibration(Model):
    format: Literal[1] = 1
    low_battery_mv: int = Field(default=0, ge=0, le=30_000)  # a trial under this is void
    actuators: dict[str, ActuatorSetup] = {}
    sensors: dict[str, SensorSetup] = {}

    def complete(self, body: Body, target: Target) -> "Calibration":
        """Every sensor and actuator of the body, in its order, each on a pin of its own if the target has pins."""
        for table, named, parts in (
            ("actuators", self.actuators, body.actuators),
            ("sensors", self.sensors, body.sensors),
        ):
            known = [part.name for part in parts]
            for name in named.keys() - set(known):
                raise BadInput(
                    f"The calibration has {table}.{name}, which this robot lacks. It has {', '.join(known)}."
                )
        actuators = {part.name: self.actuators.get(part.name, ActuatorSetup()) for part in body.actuators}
        sensors = {part.name: self._sensor_setup(part, target) for part in body.sensors}
        if target.pins is not None:
            pins = _assign(body, {**actuators, **sensors}, target.pins, target.name)
            actuators = {name: setup.model_copy(update={"pin": pins[name]}) for name, setup in actuators.items()}
            sensors = {name: setup.model_copy(update={"pin": pins[name]}) for name, setup in sensors.items()}
        return self.model_copy(update={"actuators": actuators, "sensors": sensors})

    def unmeasured(self, body: Body, target: Target) -> list[str]:
        """The sensors and servos of a complete calibration that still have their default levels."""
        defaults = Calibration()
        sensors = [
            part.name
            for part in body.sensors
            if part.kind != "switch"
            and self.sensors[part.name].levels in (SensorSetup().levels, defaults._sensor_setup(part, target).levels)
        ]
        given = any(setup.model_fields_set & {"centre_us", "range_us"} for setup in self.actuators.values())
        return sensors if given or target.values.get("brick_motors") else [*sensors, "the servos"]

    def ignored(self, target: Target) -> list[str]:
        """The actuators with a pulse range that the target cannot use, since it drives motors by power."""
        usual = ActuatorSetup()
        return [
            name
            for name, setup in self.actuators.items()
            if target.values.get("brick_motors")
            and (setup.centre_us, setup.range_us) != (usual.centre_us, usual.range_us)
        ]

    def _sensor_setup(self, sensor: Sensor, target: Target) -> SensorSetup:
        """A light sensor with no levels gets those that are usual on the target."""
        setup = self.sensors.get(sensor.name, SensorSetup())
        if sensor.kind != "light" or setup.model_fields_set & {"zero", "full"}:
            return setup
        usual = validate(SensorSetup, target.values.get("light_levels", {}), target.name, within="values.light_levels")
        return usual.model_copy(update={"pin": setup.pin})


def load_calibration(path: Path | None) -> Calibration:
    if path is None:
        return Calibration()
    data = read_toml(path)
    if not data:  # the defaults would let calibrated servos run past their limits
        raise BadInput(f"{path} is empty. Restore it from a copy, or delete it and run gapwalk calibrate.")
    check_format(data.get("format"), FORMAT, path)
    return validate(Calibration, data, path)


def _assign(body: Body, setups: dict[str, Wired], pins: Pins, board: str) -> dict[str, str]:
    choices: dict[str, Sequence[str]] = {actuator.name: pins.actuator for actuator in body.actuators}
    choices |= {sensor.name: pins.switch if sensor.kind == "switch" else pins.analog for sensor in body.sensors}
    users: dict[str, str] = {}
    # Pins that the file names go first, so that the rest are handed out around them.
    for name in sorted(choices, key=lambda name: setups[name].pin is None):
        free = [pin for pin in choices[name] if pin not in users]
        pin = (setups[name].pin or "").strip().upper()
        if pin in users:
            raise BadInput(f"Pin {pin} is used twice, for {users[pin]} and {name}. Move one in the calibration file.")
        if pin and pin not in free:
            raise BadInput(f"{name} cannot be on pin {pin} of {board}. Choose one of {', '.join(choices[name])}.")
        if not free:
            raise BadInput(
                f"{board} has no pin left for {name}: all {len(choices[name])} that could serve it are taken. "
                "Use a board with more pins."
            )
        users[pin or free[0]] = name
    return {name: pin for pin, name in users.items()}
