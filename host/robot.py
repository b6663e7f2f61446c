"""What gapwalk needs to know about a robot. Built-in robots and users' robots both subclass Robot."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from host.body.description import Body
from host.network.description import Network

Genomes = NDArray[np.float64]  # a row for each individual
Parameters = NDArray[np.int16]  # a row for each individual
Scores = NDArray[np.float64]  # one for each individual; higher is better


@dataclass(frozen=True)
class Genes:
    """How many genes a genome has, and their range.

    The first generation is uniform from `low` to `high`. Optimisers keep bounded genes within that range.
    """

    count: int
    low: float = 0.0
    high: float = 99.0
    bounded: bool = True


@dataclass(frozen=True)
class Conditions:
    """The circumstances of one round of simulated trials."""

    rng: np.random.Generator  # the only source of randomness
    world: str = "sim"
    progress: float = 1.0  # from 0 to 1 over the run, for shaping; at 1 a score is the true score
    workers: int = 1  # must not change the result


class Plant(Protocol):
    """One robot in its surroundings, as an emulated board meets it through its pins."""

    def move(self, actuators: Sequence[float | None], seconds: float) -> None:
        """Let time pass. Each command runs from 0 to 1, in the body's order; None is an actuator with no signal."""

    def sense(self) -> Sequence[float]:
        """Return each sensor's level, in the body's order: from 0 to 1, or from -1 if it has a sign.

        An encoder's is the turns during the last move.
        """

    def put_back(self) -> None:
        """Place the robot at a start, as an operator would."""


class Robot(ABC):
    """A robot's network, body, simulation and fitness.

    The constructor takes the settings of the experiment's [robot] table as keywords.
    """

    network: Network
    body: Body
    sim_ticks: int = 200  # the length of one simulated trial
    robot_ticks: int = 200  # the length of one trial on the robot
    worlds: tuple[str, ...] = ("sim",)  # what `simulate` and `evaluate` accept
    emulated_worlds: tuple[str, ...] = ()  # those of them that stand in for the robot, and are labelled emulated

    @property
    def genes(self) -> Genes:
        return Genes(len(self.network.parameters))

    def decode(self, genomes: Genomes) -> Parameters:
        """Turn genomes into network parameters, by mapping each gene's range onto its parameter's."""
        low, high = np.array([(parameter.low, parameter.high) for parameter in self.network.parameters]).T
        share = np.clip((genomes - self.genes.low) / (self.genes.high - self.genes.low), 0, 1)
        return np.rint(low + share * (high - low)).astype(np.int16)

    @abstractmethod
    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        """Give every individual one trial, and return their scores."""

    @abstractmethod
    def fitness(self, counters: Mapping[str, int]) -> float:
        """Score a trial on the robot from the body's counters, `ticks` and `missed_deadlines`."""

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        """Judge individuals thoroughly, on fresh trials. An individual is as good as the lowest of its scores."""
        return {"fitness": np.mean([self.simulate(parameters, conditions) for _ in range(10)], axis=0)}

    def measure(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        """Return figures in physical units, if this world has any.

        They are for people and studies, and steer nothing.
        """
        return {}

    def check_world(self, world: str) -> None:
        """Raise GapwalkError if one of `worlds` cannot run here, so that a run fails at its start."""
        return None

    def vary(self, rng: np.random.Generator) -> Mapping[str, Any] | None:
        """Draw a body that the real robot might have, as keywords for the constructor. `gapwalk adapt` needs this."""
        return None

    def plant(self, seed: int, physics: bool = False) -> Plant | None:
        """Make the plant that an emulated board drives. With None, the board's sensors wander at random."""
        return None
