"""The rover's two simulated worlds: a flawless rover, and the flawed one that an emulated brick drives."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from host.network.compiled_trials import checked_parameters, wire
from host.network.description import Network
from host.network.kernel import kernel_of
from host.network.sharing import run_parallel
from host.robots.rover.arena import Floor
from host.robots.rover.batched_trials import Terrain, new_memory, run_trials
from host.robots.rover.body import COUNTERS
from host.robots.rover.motion import draw_starts
from host.simulation.population import Conditions, Parameters, Scores
from host.simulation.world import SimulatedWorld

JUDGING_TRIALS = 32


class RoverWorld(SimulatedWorld):
    def __init__(
        self,
        name: str,
        ticks: int,
        robot_ticks: int,
        network: Network,
        floor: Floor,
        terrain: Terrain,
        fitness: Callable[[dict[str, NDArray[np.int32]]], Scores],
        *,
        emulated: bool = False,
    ) -> None:
        super().__init__(name, ticks, emulated=emulated)
        self._robot_ticks, self._fitness = robot_ticks, fitness
        self._kernel, self._floor, self._terrain = kernel_of(network), floor, terrain

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        """Give every individual one trial.

        In the flawless world all start from one place. In the emulated one each starts elsewhere, as when an operator
        puts it down.
        """
        return self._trials(parameters, conditions, len(parameters) if self.emulated else 1, self.ticks)

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        return {"fitness": self._mean(parameters, conditions, self.ticks)}

    def forecast(self, parameters: Parameters, conditions: Conditions) -> Scores:
        return self._mean(parameters, conditions, self._robot_ticks)

    def _mean(self, parameters: Parameters, conditions: Conditions, ticks: int) -> Scores:
        mean: Scores = np.mean([self._trials(parameters, conditions, 1, ticks) for _ in range(JUDGING_TRIALS)], axis=0)
        return mean

    def _trials(self, parameters: Parameters, conditions: Conditions, places: int, ticks: int) -> Scores:
        parameters = checked_parameters(wiring := wire(self._kernel), parameters)
        starts = draw_starts(self._floor, conditions.rng, places)
        counters = np.empty((len(COUNTERS), len(parameters)), np.int32)

        def work(first: int, last: int) -> None:
            run_trials(first, last, wiring, parameters, self._terrain, starts, ticks, counters, *new_memory(wiring))

        run_parallel(work, len(parameters), conditions.workers)
        own = {"ticks": np.full_like(counters[0], ticks), "missed_deadlines": np.zeros_like(counters[0])}
        return self._fitness(own | dict(zip(COUNTERS, counters, strict=True)))
