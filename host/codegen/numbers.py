"""A calibration as the numbers that the C runner applies."""

from typing import Any, NamedTuple

from host.codegen.c import Table, sensor_gains
from host.devices.base import Device
from host.hardware.calibration import Devices
from host.hardware.target import Target


class RamTable(NamedTuple):
    """A part of the runner's `calibration_words`."""

    name: str
    first_word: int

    def at(self, index: object) -> str:
        return f"{self.name}[{index}]"


class CalibrationNumbers:
    """A calibration's tables, as constants in flash or as words `in_ram` that the host can change.

    Templates use it as `numbers`.
    """

    def __init__(self, devices: Devices, target: Target) -> None:
        self.in_ram = bool(target.runner and target.runner.takes_calibration)
        drives = [actuator.drive for actuator in devices.actuators]
        levels = [sensor.levels for sensor in devices.sensors]
        self._tables = {
            "centres_us": [drive.centre_us for drive in drives],
            "reaches_us": [drive.reach_us for drive in drives],
            "steps_us": [drive.step_us for drive in drives],
            "shortest_us": [drive.shortest_us for drive in drives],
            "longest_us": [drive.longest_us for drive in drives],
            "zero_levels": [level.zero for level in levels],
            "full_levels": [level.full for level in levels],
            "gains": [whole for whole, _ in sensor_gains(levels)],
            "gain_fractions": [fraction for _, fraction in sensor_gains(levels)],
        }
        self._tables |= {f"{key}_of_{part.name}": [n] for part in devices.parts for key, n in part.adjustments.items()}

    @property
    def words(self) -> list[int]:
        return [word for table in self._tables.values() for word in table]

    def table(self, name: str) -> Table | RamTable:
        return RamTable(name, self._first_word(name)) if self.in_ram else Table(name, self._tables[name])

    def adjustments(self, part: Device[Any]) -> dict[str, str]:
        """Return the C name and the C expression of each of a part's adjustments."""
        values = {f"{key}_of_{part.name}": value for key, value in part.adjustments.items()}
        return {
            name: f"calibration_words[{self._first_word(name)}]" if self.in_ram else f"({value})"
            for name, value in values.items()
        }

    def _first_word(self, name: str) -> int:
        names = list(self._tables)
        return sum(len(self._tables[before]) for before in names[: names.index(name)])
