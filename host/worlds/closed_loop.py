"""The world that runs plant, rules and network together, as a board that runs by itself does."""

from collections.abc import Callable, Sequence

import numpy as np

from host.body.batch import BodyBatch
from host.controller import Controller
from host.errors import BadInput
from host.network.arithmetic import ONE
from host.network.description import Network
from host.robot import Conditions, Parameters, Plant, Robot, Scores
from host.worlds.base import CLOSED_LOOP
from host.worlds.recording import Pose, Recording, Signals
from host.worlds.scales import COUNTERS
from host.worlds.simulated import SimulatedWorld

EVALUATION_TRIALS = 4


class ClosedLoopWorld(SimulatedWorld):
    """Each individual drives a plant of its own, and is scored from its counters like a trial on the robot."""

    scored_by = COUNTERS

    def __init__(self, robot: Robot) -> None:
        super().__init__(CLOSED_LOOP, robot.robot_ticks, emulated=True)
        self._robot = robot
        self._plant(0)  # a robot with no plant is refused before a run starts

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        seed = int(conditions.rng.integers(2**31))  # one for all, so that the luck of the start ranks nobody
        counters = self.drive([self._plant(seed) for _ in parameters], parameters, self.ticks)
        return np.array([self._robot.fitness(each) for each in counters], dtype=np.float64)

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        return {"fitness": np.mean([self.simulate(parameters, conditions) for _ in range(EVALUATION_TRIALS)], axis=0)}

    def drive(
        self, plants: Sequence[Plant], parameters: Parameters, ticks: int, after_tick: Callable[[], None] = lambda: None
    ) -> list[dict[str, int]]:
        """Let each row of parameters drive the plant of the same number, and return each one's counters."""
        batch = BodyBatch(self._robot.network, self._robot.body, parameters)
        for _ in range(ticks):
            _tick(self._robot.network, batch, plants)
            after_tick()
        counters = batch.counters
        return [{name: int(values[i]) for name, values in counters.items()} for i in range(len(plants))]

    def _plant(self, seed: int) -> Plant:
        plant = self._robot.plant(seed)
        if plant is None:
            raise BadInput(f"The world {CLOSED_LOOP} needs a plant, and this robot has none. Give it a `plant` method.")
        return plant


def record_trial(
    controller: Controller, plant: Plant, ticks: int, trial_ticks: int, watch: Callable[[], None] = lambda: None
) -> Recording:
    """Let a controller drive a plant, calling `watch` before each tick. With `trial_ticks` 0, it is as with no host."""
    network, body = controller.network, controller.body
    batch = BodyBatch(network, body, [controller.parameters], trial_ticks)
    rows, poses = list[Signals](), list[Pose]()
    for _ in range(ticks):
        if (pose := getattr(plant, "pose", None)) is not None:
            poses.append((pose[0], pose[1], pose[2]))
        watch()
        _tick(network, batch, [plant])
        rows.append(tuple(int(column[0]) for column in batch.signals.values()))
    if poses:
        x, y, heading = np.transpose(poses)
        poses = list(zip(x.tolist(), y.tolist(), np.unwrap(heading).tolist(), strict=True))  # as a camera's track
    return Recording(body.signals(network), rows, emulated=True, poses=poses)


def _tick(network: Network, batch: BodyBatch, plants: Sequence[Plant]) -> None:
    outputs = batch.step(np.array([plant.sense() for plant in plants]) * ONE)
    for plant, commands in zip(plants, ((outputs - network.output_range[0]) / ONE).tolist(), strict=True):
        plant.move(commands, network.tick_ms / 1000)
