"""The calibration file: which pins each sensor and actuator is on, and its levels. Every key is optional."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field, ValidationInfo, field_validator

from host.body.description import Actuator, Body, Sensor
from host.devices.base import ActuatorDevice, Device, Motion, SensorDevice, Setup
from host.devices.bus.bus import Bus, BusSetup, id_of
from host.devices.bus_servo import ON_BUS, BusServo
from host.devices.catalog import actuator_kinds, sensor_kinds
from host.devices.servo import Servo, ServoSetup
from host.hardware.bus_wiring import assign_ids, check_speed
from host.hardware.chips import SUPPLY_MV
from host.hardware.pins import assign_pins
from host.hardware.target import Target
from host.migrations.files import migrate_calibration
from host.support.errors import BadInput
from host.support.files import Model, check_format, read_toml, validate

FORMAT = 2
_NAME_A_FAMILY = 'name the servos\' family, as in family = "sts"'


class Devices(NamedTuple):
    """A body's parts on one board, each in the body's order."""

    sensors: list[SensorDevice[Any]]
    actuators: list[ActuatorDevice[Any]]

    @property
    def parts(self) -> list[Device[Any]]:
        return [*self.actuators, *self.sensors]

    @property
    def bus_servos(self) -> list[BusServo]:
        return [each for each in self.actuators if isinstance(each, BusServo)]

    @property
    def bus(self) -> Bus | None:
        return next((each.bus for each in self.bus_servos), None)


class Calibration(Model):
    format: Literal[2] = 2
    low_battery_mv: int = Field(default=0, ge=0, le=30_000)  # a trial under this is void
    emulated: bool = False  # it was made on an emulated robot
    bus: BusSetup | None = None  # with it, each servo that has no other pin is on the bus
    servos: ServoSetup = ServoSetup()  # for each servo whose own table leaves a key out
    actuators: dict[str, Setup] = {}
    sensors: dict[str, Setup] = {}

    def complete(self, body: Body, target: Target) -> "Calibration":
        """Fill in every part of the body, in its order, and give each its own pins if the target has any."""
        sensors, actuators = devices = self.devices(body, target)
        try:
            pins = assign_pins(devices.parts, target, bool(self.low_battery_mv)).pins | assign_ids(devices.bus_servos)
        except BadInput as error:
            numbers = [pin for each in actuators if (pin := each.setup.pin or "").isdecimal()]
            if self.bus and numbers:
                raise BadInput(f'{error} If {numbers[0]} is a bus servo\'s id, write "ID{numbers[0]}".') from error
            raise
        if devices.bus and target.runner:
            check_speed(devices.bus, len(devices.bus_servos))
        elif self.bus and not devices.bus:
            raise BadInput('The calibration has [bus], and no servo is on it. Give the servos pins such as "ID1".')
        self._check_battery(target)
        for part in devices.parts:
            part.check_beside(devices.parts)

        def setups(devices: Iterable[Device[Any]]) -> dict[str, Setup]:
            return {each.name: each.with_defaults().model_copy(update=pins.get(each.name)) for each in devices}

        tables = {"servos": ServoSetup(), "actuators": setups(actuators), "sensors": setups(sensors)}
        return self.model_copy(update=tables | ({"bus": devices.bus.setup} if devices.bus else {}))

    def devices(self, body: Body, target: Target) -> Devices:
        """The body's parts with their setups. Only those of a complete calibration are sure to have pins."""
        actuators = self._bind("actuators", self.actuators, body.actuators, target)
        bus = self._bus_of(body)
        for number, part in enumerate(body.actuators):
            if self._is_on_bus(part, setup := actuators[number].setup, bus):
                actuators[number] = ON_BUS[part.device](part.name, setup, target.values)
                actuators[number].bus = bus
            actuators[number].motion = Motion(part.travel_deg, part.speed_deg_s, part.us_per_deg)
        return Devices(self._bind("sensors", self.sensors, body.sensors, target), actuators)

    def warnings(self, body: Body, target: Target) -> list[str]:
        """Return a warning for each way in which it makes servos move otherwise than in evolution, and of its pins."""
        devices = self.devices(body, target)
        names: dict[str, list[str]] = {}
        for actuator in devices.actuators:
            for shortfall in actuator.shortfalls:
                names.setdefault(shortfall, []).append(actuator.name)
        of_servos = [f"In the calibration of {', '.join(each)}, {shortfall}" for shortfall, each in names.items()]
        if not target.chip:
            return of_servos
        return of_servos + assign_pins(devices.parts, target, bool(self.low_battery_mv)).warnings

    def measures_battery(self, battery_pin: str) -> bool:
        """Whether to read the battery's pin. Only if low_battery_mv is set: with no divider, the pin floats."""
        if not self.low_battery_mv:
            return False
        for name, setup in (self.sensors | self.actuators).items():
            if battery_pin in dict(setup).values():
                raise BadInput(
                    f"Pin {battery_pin} is used twice, for {name} and the battery. In the calibration file, move the "
                    "sensor or remove low_battery_mv."
                )
        return True

    def _bus_of(self, body: Body) -> Bus | None:
        """Return the bus that this file or the body asks for. The file's family goes first."""
        setup, evolved_for = self.bus or BusSetup(), {part.bus for part in body.actuators if part.bus}
        if family := setup.family or (evolved_for.pop() if len(evolved_for) == 1 else None):
            return Bus(setup.model_copy(update={"family": family}))
        if self.bus or evolved_for:
            raise BadInput(f"The bus needs one family. In the calibration's [bus], {_NAME_A_FAMILY}.")
        return None

    def _is_on_bus(self, part: Actuator, setup: Setup, bus: Bus | None) -> bool:
        if id_of(setup.pin) is None:
            return part.device in ON_BUS and not setup.pin and bool(self.bus or part.bus)
        if part.device not in ON_BUS:
            raise BadInput(f"{part.name} is of the kind {part.kind}, and only servos go on a bus. Give it another pin.")
        if bus is None:
            raise BadInput(f"{part.name} is on {setup.pin}. Add [bus] to the calibration, and {_NAME_A_FAMILY}.")
        return True

    def _check_battery(self, target: Target) -> None:
        """Raise BadInput if the chip can never read as much as low_battery_mv, which would void every trial."""
        pinout, full_scale_mv = target.pinout, target.values.get("battery_full_scale_mv")
        if pinout and isinstance(full_scale_mv, int) and self.low_battery_mv:
            most_mv = full_scale_mv * pinout.chip.analog_top_mv // SUPPLY_MV
            if self.low_battery_mv >= most_mv:
                raise BadInput(
                    f"low_battery_mv is {self.low_battery_mv}, and the {pinout.chip.title} reads at most {most_mv} mV "
                    "through its divider. Use a larger upper resistor, and set values.battery_full_scale_mv to match."
                )

    def _bind(
        self, table: str, setups: Mapping[str, Setup], parts: Sequence[Sensor | Actuator], target: Target
    ) -> list[Any]:
        """Make a device of each part, with its setup if it has one."""
        names = [part.name for part in parts]
        for name in setups.keys() - names:
            raise BadInput(f"The calibration has {table}.{name}, which this robot lacks. It has {', '.join(names)}.")
        devices = []
        for part in parts:
            layers = [self.servos] * (part.device is Servo) + [setups.get(part.name, Setup())]
            given = {key: value for each in layers for key, value in each.model_dump(exclude_unset=True).items()}
            setup = validate(part.device.setup_type, given, "The calibration", within=f"{table}.{part.name}")
            devices.append(part.device(part.name, setup, target.values))
        return devices

    @field_validator("actuators", "sensors", mode="before")
    @classmethod
    def _check_tables(cls, tables: Any, info: ValidationInfo) -> Any:
        """The file does not say what kind each part is, so check each table as the kind that has most of its keys."""
        if not isinstance(tables, dict):
            return tables
        kinds = (sensor_kinds() if info.field_name == "sensors" else actuator_kinds()).values()

        def as_setup(name: str, table: dict[str, Any]) -> Setup:
            fitting = max((kind.setup_type for kind in kinds), key=lambda setup: len(table.keys() & setup.model_fields))
            return validate(fitting, table, info.context or "The calibration", within=f"{info.field_name}.{name}")

        return {name: as_setup(name, table) if isinstance(table, dict) else table for name, table in tables.items()}


def load_calibration(path: Path | None) -> Calibration:
    """Read a calibration file. With no path, everything has its default."""
    if path is None:
        return Calibration()
    data = read_toml(path)
    if not data:  # the defaults would let calibrated servos run past their limits
        raise BadInput(f"{path} is empty. Restore it from a copy, or delete it and run gapwalk calibrate.")
    check_format(data.get("format"), FORMAT, path)
    return validate(Calibration, migrate_calibration(data), path)
