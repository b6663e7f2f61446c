"""What evolution hands to a simulation, and what it gets back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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
