"""The one path of a tick in simulation: sensors, the body's rules, the network, the servos' limits, and the plant.

It is the path that the firmware takes, for a whole population at once.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from host.body.batch import BodyBatch
from host.body.controller import Controller
from host.body.description import Body
from host.body.plant import Plant
from host.network.arithmetic import ONE
from host.network.description import Network
from host.recordings.recording import Pose, Recording, Signals

Floats = NDArray[np.float64]


class PlantBatch(Protocol):
    """A simulated robot for each individual of a population. Each array has a row for each individual."""

    def read_sensors(self) -> Floats:
        """Return each sensor's level, in the body's order: from 0 to 1, or from -1 if it has a sign."""

    def follow(self, commands: Floats, seconds: float) -> None:
        """Let time pass, with each output's command from 0 to 1."""


class Plants:
    """Separate plants, as one batch."""

    def __init__(self, plants: Sequence[Plant]) -> None:
        self._plants = plants

    def read_sensors(self) -> Floats:
        return np.array([plant.sense() for plant in self._plants])

    def follow(self, commands: Floats, seconds: float) -> None:
        for plant, own in zip(self._plants, commands.tolist(), strict=True):
            plant.move(own, seconds)


class Controllers(BodyBatch):
    """A population of controllers that drives plants, as each would from a board."""

    def __init__(self, network: Network, body: Body, parameters: ArrayLike, trial_ticks: int = 0) -> None:
        super().__init__(network, body, parameters, trial_ticks)
        self._most_change = most_changes(network, body)
        self._commands = np.full((self._count, len(network.outputs)), 0.5)

    def drive(self, plants: PlantBatch, ticks: int, after_tick: Callable[[], None] = lambda: None) -> None:
        """Run this many ticks."""
        lowest, seconds, most = self._network.output_range[0], self._network.tick_ms / 1000, self._most_change
        for _ in range(ticks):
            wanted = (self.step(plants.read_sensors() * ONE) - lowest) / ONE
            self._commands = np.minimum(np.maximum(wanted, self._commands - most), self._commands + most)
            plants.follow(self._commands, seconds)
            after_tick()


def record_trial(
    controller: Controller, plant: Plant, ticks: int, trial_ticks: int, watch: Callable[[], None] = lambda: None
) -> Recording:
    """Let a controller drive a plant, calling `watch` before each tick. With `trial_ticks` 0, it is as with no host."""
    network, body = controller.network, controller.body
    controllers = Controllers(network, body, [controller.parameters], trial_ticks)
    rows, poses = list[Signals](), list[Pose]()
    for _ in range(ticks):
        if (pose := getattr(plant, "pose", None)) is not None:
            poses.append((pose[0], pose[1], pose[2]))
        watch()
        controllers.drive(Plants([plant]), 1)
        rows.append(tuple(int(column[0]) for column in controllers.signals.values()))
    if poses:
        x, y, heading = np.transpose(poses)
        poses = list(zip(x.tolist(), y.tolist(), np.unwrap(heading).tolist(), strict=True))  # as a camera's track
    return Recording(
        body.signals(network), rows, emulated=True, poses=poses, controller=controller.label(), tick_ms=network.tick_ms
    )


def most_changes(network: Network, body: Body) -> Floats:
    """Return the share of its range by which each output's command may change in a tick."""
    return np.array(
        [
            part.speed_deg_s * network.tick_ms / 1000 / (2 * part.travel_deg)
            if part.travel_deg and part.speed_deg_s
            else np.inf
            for part in body.actuators[: len(network.outputs)]
        ]
    )
