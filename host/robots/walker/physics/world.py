"""MuJoCo as a world: each controller meets the four sensory situations in turn, on an empty floor."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from host.network.arithmetic import ONE
from host.network.description import Network
from host.network.kernel import Batch
from host.robots.walker.physics.plant import PhysicsPlant, build_model
from host.robots.walker.settings import PHYSICS, WalkerSettings
from host.robots.walker.situations import HEADWAY_SECONDS, SITUATIONS, Situation
from host.simulation.population import Conditions, Parameters, Scores
from host.simulation.world import SimulatedWorld

JUDGING_TICKS = 300  # of each situation


class PhysicsWorld(SimulatedWorld):
    def __init__(self, network: Network, settings: WalkerSettings) -> None:
        super().__init__(PHYSICS, settings.sim_ticks)
        self._network = network
        self._model = build_model(settings.legs, settings.physics, in_arena=False)

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        scores = _scores(*self._run(parameters, conditions, self.ticks // len(SITUATIONS)))
        fitness: Scores = (scores.mean(axis=0) + scores.min(axis=0)) / 2
        return fitness

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        scores = _scores(*self._run(parameters, conditions, JUDGING_TICKS))
        return {situation.name: row for situation, row in zip(SITUATIONS, scores, strict=True)}

    def measure(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        speeds, belly = self._run(parameters, conditions, JUDGING_TICKS)
        figures = {situation.figure: row for situation, row in zip(SITUATIONS, speeds, strict=True)}
        return figures | {"belly_down_percent": 100 * belly.max(axis=0)}

    def _run(self, parameters: Parameters, conditions: Conditions, ticks: int) -> NDArray[np.float64]:
        """Run one trial each. Return the speeds and the shares of time belly down, each by situation and individual."""
        order = conditions.rng.permutation(len(SITUATIONS))
        infrared = conditions.rng.uniform(0.5, 1.0)  # the reflex passes on nothing weaker than a half
        inputs = np.array([situation.sensed for situation in SITUATIONS]) * (infrared, infrared, 1) * ONE
        # The inputs do not depend on the body here, so all commands can be worked out first.
        batch = Batch(self._network, parameters)
        outputs = np.array([[batch.step(inputs[number]) for _ in range(ticks)] for number in order])

        def trial(individual: int) -> NDArray[np.float64]:
            plant, results = PhysicsPlant(self._model, seed=0), np.empty((2, len(SITUATIONS)))
            for number, commands in zip(order, outputs[:, :, individual] / ONE, strict=True):
                results[:, number] = self._walk(plant, SITUATIONS[number], commands.tolist())
            return results

        with ThreadPoolExecutor(conditions.workers) as threads:
            return np.stack(list(threads.map(trial, range(len(parameters)))), axis=-1)

    def _walk(self, plant: PhysicsPlant, situation: Situation, commands: list[list[float]]) -> tuple[float, float]:
        tick_seconds = self._network.tick_ms / 1000
        belly_before, poses = plant.belly_seconds, [plant.pose]
        for command in commands:
            plant.move(command, tick_seconds)
            poses.append(plant.pose)
        x, y, heading = np.array(poses).T
        if situation.is_turn:
            progress = math.degrees(np.unwrap(heading)[-1] - heading[0])
        else:
            stretch = round(HEADWAY_SECONDS / tick_seconds)
            ahead = heading[np.arange(len(commands)) // stretch * stretch]
            progress = 100 * np.sum(np.diff(x) * np.cos(ahead) + np.diff(y) * np.sin(ahead))
        seconds = len(commands) * tick_seconds
        return situation.sign * progress / seconds, (plant.belly_seconds - belly_before) / seconds


def _scores(speeds: NDArray[np.float64], belly: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turn speeds into scores. Progress counts only for the share of time that the belly is off the floor."""
    shares = speeds / [[situation.full_marks] for situation in SITUATIONS]
    return np.minimum(shares, shares * (1 - belly))
