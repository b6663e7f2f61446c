"""The robot around an emulated board: a plant, the devices that wire it to the pins, and the link's two wires."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np

from host.boards.emulation.servo_bus import ServoBus
from host.body.description import Body
from host.body.plant import Plant
from host.devices.base import Pins
from host.devices.bus_servo import BusServo
from host.hardware.calibration import Calibration, Devices
from host.hardware.target import Target

_FRESH_BATTERY_MV = 7400
# Takes bytes on their way, and returns what arrives now. Emulators often call it with b"", to release delayed bytes.
Wire = Callable[[bytes], bytes]


def clean_wire(data: bytes) -> bytes:
    """The wire that damages and delays nothing."""
    return data


@dataclass
class EmulatedRobot:
    """The robot that an emulated board is built into. The wires and the plant may be replaced while it runs."""

    devices: Devices
    plant: Plant
    low_battery_mv: int = 0
    to_robot: Wire = clean_wire
    to_host: Wire = clean_wire
    bus: ServoBus | None = None

    def __post_init__(self) -> None:
        self.is_driving = False
        self._first_plant = self.plant  # a camera wraps it later, and would hide its joints

    @property
    def fresh_battery_mv(self) -> int:
        return max(_FRESH_BATTERY_MV, self.low_battery_mv + 1000)

    def sense(self, pins: Pins) -> None:
        """Put what the plant senses now on the board's pins."""
        for sensor, level in zip(self.devices.sensors, self.plant.sense(), strict=True):
            sensor.emulate(float(level), pins)

    def commands(self, pins: Pins) -> list[float | None]:
        """Return what the board's pins ask of each actuator, as `Plant.move` takes it."""
        return [
            part.command_of(self.bus.goal_us(part.name))
            if self.bus and isinstance(part, BusServo)
            else part.command(pins)
            for part in self.devices.actuators
            if part.follows_output
        ]

    def move(self, pins: Pins, seconds: float) -> None:
        """Let the plant follow the board's pins. It is put back whenever it sets off."""
        commands = self.commands(pins)
        was_driving, self.is_driving = self.is_driving, any(command is not None for command in commands)
        if self.is_driving and not was_driving:
            self.plant.put_back()
        self.plant.move(commands, seconds)
        if self.bus:
            self.bus.follow({} if None in commands else getattr(self._first_plant, "joints", {}))


class RandomPlant:
    """Stands in for a robot that has no plant: its sensors drift, whatever it does."""

    def __init__(self, top_levels: Sequence[float], seed: int) -> None:
        self._rng, self._top_levels = np.random.default_rng(seed), top_levels
        self._levels = self._rng.random(len(top_levels))

    def move(self, actuators: Sequence[float | None], seconds: float) -> None:
        self._levels = (self._levels + self._rng.normal(0, 0.3 * seconds**0.5, len(self._levels))).clip(0, 1)

    def sense(self) -> Sequence[float]:
        return list(self._levels * self._top_levels)

    def put_back(self) -> None:
        self._levels = self._rng.random(len(self._levels))


def emulated_robot(target: Target, body: Body, calibration: Calibration, plant: Plant | None) -> EmulatedRobot:
    """Wire the plant to the target's pins as the calibration says."""
    devices = calibration.complete(body, target).devices(body, target)
    plant = plant or RandomPlant([sensor.top_drift for sensor in devices.sensors], seed=0)
    bus = ServoBus(devices.bus_servos) if devices.bus else None
    return _rewire.get()(EmulatedRobot(devices, plant, calibration.low_battery_mv, bus=bus))


Rewire = Callable[[EmulatedRobot], EmulatedRobot]
_rewire: ContextVar[Rewire] = ContextVar("rewire", default=lambda robot: robot)


@contextmanager
def rewiring(rewire: Rewire) -> Iterator[None]:
    """Pass each new emulated robot through this function, so that it can differ from its calibration."""
    token = _rewire.set(rewire)
    try:
        yield
    finally:
        _rewire.reset(token)
