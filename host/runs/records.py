"""What a run stores about its generations."""

from typing import Any, NamedTuple

from host.simulation.population import Genomes, Scores
from host.simulation.scales import UNKNOWN


class Generation(NamedTuple):
    """The scores of one finished generation."""

    number: int
    world: str
    emulated: bool
    fitness: Scores  # NaN where an individual had no trial
    told: Scores  # what the optimiser was told: the fitness, or ranks if some had no trial
    digest: int | None  # a checksum of the genomes, for optimisers that resume by replaying the run
    scale: str = UNKNOWN
    genome_ids: tuple[int, ...] = ()  # a checksum of each genome, in a world that stands in for the robot


class Champion(NamedTuple):
    """The individual that ranked first in its generation."""

    generation: int
    individual: int
    genome: Genomes


class Checkpoint(NamedTuple):
    """The last finished generation, before the optimiser is told its scores."""

    generation: int
    population: Genomes
    state: dict[str, Any]  # the optimiser's own
