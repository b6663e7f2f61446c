"""Worlds: all that the loop of evolution knows about scoring."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from host.operator.base import Operator
from host.simulation.population import Conditions, Genomes, Parameters, Scores

SIM, CLOSED_LOOP, ROBOT = "sim", "closed_loop", "robot"  # the worlds that every robot has


class Population(NamedTuple):
    """The individuals of one generation, a row each."""

    generation: int
    genomes: Genomes
    parameters: Parameters  # the genomes, decoded


class Scored(NamedTuple):
    """The scores that a world gave a population, and what they cost."""

    fitness: Scores  # NaN for an individual that had no trial
    ranking: Scores  # for the optimiser: the fitness itself, or ranks if some had no trial
    emulated: bool
    robot_steps: int


class GenomesChanged(Exception):
    """The optimiser asks for other genomes than those whose scores are stored for this generation."""

    def __init__(self, generation: int) -> None:
        self.generation = generation


class World(ABC):
    """A place where individuals are scored. Each world has its own scale, so two worlds' scores are never compared."""

    name: str
    emulated: bool  # it stands in for the robot, so its scores are labelled "emulated"
    simulated: bool  # a generation can be run again from the seed, and so need not be saved at once
    scale: str | None = None  # of its scores, if that does not follow from the robot alone

    @property
    def scored_by(self) -> str:
        """The measure, if it is one that trials on the robot can have."""
        return ""

    @abstractmethod
    def score(self, population: Population, conditions: Conditions) -> Scored:
        """Run one generation's trials."""

    def show_progress(self, operator: Operator) -> AbstractContextManager[Callable[[int, int], None]]:
        """Open the display for an epoch in this world. Its context yields a function to call with (done, total)."""
        return operator.progress(f"Evolving in {self.name}{' (emulated)' if self.emulated else ''}")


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


def best_first(scores: Scores) -> NDArray[np.intp]:
    """Return the individuals' indices, from the highest score down. Equal scores keep their order."""
    return np.argsort(-scores, kind="stable")
