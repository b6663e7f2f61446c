"""The world that runs plant, rules and network together, as a board that runs by itself does."""

from collections.abc import Callable, Sequence

import numpy as np

from host.body.batch import BodyBatch
from host.errors import BadInput
from host.network.arithmetic import ONE
from host.robot import Conditions, Parameters, Plant, Robot, Scores
from host.worlds.base import CLOSED_LOOP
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
        network = self._robot.network
        batch, (lowest, _) = BodyBatch(network, self._robot.body, parameters), network.output_range
        for _ in range(ticks):
            outputs = batch.step(np.array([plant.sense() for plant in plants]) * ONE)
            for plant, commands in zip(plants, ((outputs - lowest) / ONE).tolist(), strict=True):
                plant.move(commands, network.tick_ms / 1000)
            after_tick()
        counters = batch.counters
        return [{name: int(values[i]) for name, values in counters.items()} for i in range(len(plants))]

    def _plant(self, seed: int) -> Plant:
        plant = self._robot.plant(seed)
        if plant is None:
            raise BadInput(f"The world {CLOSED_LOOP} needs a plant, and this robot has none. Give it a `plant` method.")
        return plant
