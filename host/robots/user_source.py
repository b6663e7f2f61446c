"""The Python file that a user's robot comes from: running it, explaining its errors, and watching its data files."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from host.body.description import Body
from host.body.plant import Plant
from host.network.arithmetic import ONE
from host.robots.data_files import DataFiles
from host.robots.drawing import Line, scenery_of
from host.support.usercode import code_of, forget_modules, load_object, require_numbers, split, user_code_errors

_last_loads: dict[str, "UserSource"] = {}  # by reference


class UserSource:
    """Runs the file, and notes its code as it is now. A later edit does not reach a robot that is already loaded."""

    def __init__(self, reference: str, settings: Mapping[str, Any]) -> None:
        self._reference, self.data = reference, DataFiles(reference)
        self.code = code_of(reference) if split(reference)[0].is_file() else []
        last = _last_loads.get(reference)
        # Modules that the user's own program had imported before the first load are left alone.
        self._modules_before: set[str] = last._modules_before if last else set(sys.modules)
        if last and self.code and (last.code != self.code or last.data.were_read):
            forget_modules(reference, self._modules_before)  # they would keep their old code and data
        _last_loads[reference] = self
        with self.data.watching():
            self.robot_class = load_object(reference)
        self.data.add_named(settings)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run some of the user's code."""
        with self.data.watching(), user_code_errors(self._reference):
            yield

    def explaining(self) -> Any:
        """As `running`, without the look at each data file, which would be too slow for every tick."""
        return user_code_errors(self._reference)


def checked_plant(source: UserSource | None, body: Body, make: Callable[[], Plant | None]) -> Plant | None:
    """Make a plant. If it is a user's own, its readings are checked and its errors explained."""
    if source is None:
        return make()
    with source.running():
        plant = make()
    return plant if plant is None or type(plant).__module__.startswith("host.") else _CheckedPlant(plant, source, body)


class _CheckedPlant:
    def __init__(self, plant: Plant, source: UserSource, body: Body) -> None:
        self._plant, self._source, self._name = plant, source, type(plant).__name__
        self._lowest = np.array([sensor.device.span[0] / ONE for sensor in body.sensors])
        self.sense()  # a first mistake shows here, and not in an emulator's thread

    def move(self, actuators: Sequence[float | None], seconds: float) -> None:
        with self._source.explaining():
            self._plant.move(actuators, seconds)

    def sense(self) -> Sequence[float]:
        with self._source.explaining():
            readings = self._plant.sense()
        return require_numbers(readings, self._lowest.shape, f"{self._name}.sense").clip(self._lowest, 1).tolist()

    def put_back(self) -> None:
        with self._source.explaining():
            self._plant.put_back()

    def scenery(self) -> Sequence[Line]:
        with self._source.explaining():
            lines = [list(line) for line in scenery_of(self._plant)]
        return [require_numbers(line, (len(line), 2), f"{self._name}.scenery").tolist() for line in lines]

    @property
    def pose(self) -> Sequence[float]:
        """Where the plant is, for the report and the emulated camera. Like the user's plant, this one may lack it."""
        pose = self._plant.pose  # type: ignore[attr-defined]
        return require_numbers(pose, (3,), f"{self._name}.pose").tolist()
