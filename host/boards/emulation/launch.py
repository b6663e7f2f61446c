"""Starting a target's emulator, and telling an emulated port from a real one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from host.boards.emulation.robot import EmulatedRobot, Emulator
from host.body.description import Body
from host.calibration import Calibration, SensorSetup
from host.robot import Plant
from host.target import Target

_MARK = ".emulated"


class RandomPlant:
    """Stands in for a robot that has no plant: its sensors drift, whatever it does."""

    def __init__(self, sensors: int, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._levels = self._rng.random(sensors)

    def move(self, actuators: Sequence[float | None], seconds: float) -> None:
        self._levels = (self._levels + self._rng.normal(0, 0.3 * seconds**0.5, len(self._levels))).clip(0, 1)

    def sense(self) -> Sequence[float]:
        return list(self._levels)

    def put_back(self) -> None:
        self._levels = self._rng.random(len(self._levels))


def emulated_robot(target: Target, body: Body, calibration: Calibration, plant: Plant | None) -> EmulatedRobot:
    """The emulated sensors give the calibration's levels, but a brick's light sensor never the whole range."""
    sensors = {
        name: SensorSetup(pin=setup.pin) if setup.levels == SensorSetup().levels else setup
        for name, setup in calibration.sensors.items()
    }
    wiring = calibration.model_copy(update={"sensors": sensors}).complete(body, target)
    return EmulatedRobot(body, wiring, plant or RandomPlant(len(body.sensors), seed=0))


@contextmanager
def launch(target: Target, robot: EmulatedRobot) -> Iterator[Emulator]:
    """A mark beside the port lets any gapwalk that is given its path label the results as emulated."""
    with target.module("emulators").emulate(target, robot) as emulator:
        mark = Path(emulator.port + _MARK)
        mark.write_text(str(emulator.speed))
        try:
            yield emulator
        finally:
            mark.unlink(missing_ok=True)


def emulated_speed(port: str) -> float | None:
    """How much faster than real time the robot on this port runs; None for a real one."""
    mark = Path(port + _MARK)
    return float(mark.read_text()) if mark.is_file() else None
