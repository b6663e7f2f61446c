"""Worlds that need no board. Each robot brings its own."""

from abc import abstractmethod

import numpy as np

from host.simulation.population import Conditions, Parameters, Scores
from host.simulation.world import Population, Scored, World


class SimulatedWorld(World):
    """A world whose scores follow from the parameters and the conditions alone."""

    simulated = True

    def __init__(self, name: str, ticks: int, *, emulated: bool = False) -> None:
        self.name, self.ticks, self.emulated = name, ticks, emulated

    @abstractmethod
    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        """Give every individual one trial of `ticks` ticks."""

    @abstractmethod
    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        """Score every individual thoroughly on fresh trials, with a row of scores for each scenario."""

    def measure(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        """Return figures in physical units, if this world has any. They are for people, and steer nothing."""
        return {}

    def forecast(self, parameters: Parameters, conditions: Conditions) -> Scores | None:
        """Score trials as long as the robot's, and summed up as those are. None if this world cannot."""
        return None

    def worst_scores(self, parameters: Parameters, conditions: Conditions) -> Scores:
        """Return each individual's score in its worst scenario, on fresh trials."""
        worst: Scores = np.min(list(self.evaluate(parameters, conditions).values()), axis=0)
        return worst

    def score(self, population: Population, conditions: Conditions) -> Scored:
        fitness = np.asarray(self.simulate(population.parameters, conditions), dtype=np.float64)
        return Scored(fitness, fitness, self.emulated, len(fitness) * self.ticks)
