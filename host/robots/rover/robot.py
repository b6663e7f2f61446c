"""The rover as the rest of gapwalk sees it."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from host.errors import BadInput
from host.files import Model, validate
from host.link.protocol import MAX_TICKS
from host.network.arithmetic import SCALES
from host.robot import Conditions, Genes, Genomes, Parameters, Plant, Robot, Scores
from host.robots.rover.arena import RADIUS, Arena, Floor
from host.robots.rover.body import BODY, COUNTERS, fitness
from host.robots.rover.chassis import FLAWLESS, STEP_MS, Flaws, build_chassis
from host.robots.rover.network import GENE_LIMIT, GENES, build_network

if TYPE_CHECKING:
    from host.network.kernel import Wiring
    from host.robots.rover.simulation import Terrain

EMULATED = "emulated"
JUDGING_TRIALS = 32


class Settings(Model):
    sim_ticks: int = Field(default=500, ge=1, le=MAX_TICKS)
    robot_ticks: int = Field(default=300, ge=1, le=MAX_TICKS)
    tick_ms: int = Field(default=150, ge=20, le=400)  # a longer step could carry the rover out of the grid
    first_genes: float = Field(default=3, gt=0, le=GENE_LIMIT)
    input_gain: float = Field(default=8, ge=-60, le=60)
    arena: Arena = Arena()
    emulated: Flaws = Flaws()


class Rover(Robot):
    worlds = ("sim", EMULATED)
    emulated_worlds = (EMULATED,)
    body = BODY

    def __init__(self, **settings: Any) -> None:
        self.settings = chosen = validate(Settings, settings, "The experiment", within="robot")
        self.sim_ticks, self.robot_ticks, self.arena = chosen.sim_ticks, chosen.robot_ticks, chosen.arena
        self.network = build_network(chosen.tick_ms, chosen.input_gain)
        self._scales = np.array([SCALES[parameter.kind] for parameter in self.network.parameters[:GENES]])
        self._steps = math.ceil(chosen.tick_ms / STEP_MS)
        self._floor = Floor(chosen.arena)
        if not len(self._floor.starts):
            raise BadInput(
                f"The arena has no white spot of {2 * RADIUS} m across for the rover to start on. "
                "In robot.arena, make it larger, narrow the strip or remove a wall."
            )

    @property
    def genes(self) -> Genes:
        return Genes(GENES, -self.settings.first_genes, self.settings.first_genes, bounded=False)

    def decode(self, genomes: Genomes) -> Parameters:
        """A gene is its weight or bias itself. The last parameter is the inputs' constant gain."""
        parameters = np.full((len(genomes), GENES + 1), self.network.parameters[-1].low, np.int16)
        parameters[:, :GENES] = np.rint(genomes.clip(-GENE_LIMIT, GENE_LIMIT) * self._scales)
        return parameters

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        """In the simulation all start from one place. An operator puts each rover down somewhere else."""
        return self._trials(parameters, conditions, len(parameters) if conditions.world == EMULATED else 1)

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        return {"fitness": np.mean([self._trials(parameters, conditions, 1) for _ in range(JUDGING_TRIALS)], axis=0)}

    def fitness(self, counters: Mapping[str, int]) -> float:
        return float(fitness(*(counters[name] for name in COUNTERS)))

    def plant(self, seed: int, physics: bool = False) -> Plant:
        from host.robots.rover.plant import RoverPlant

        if physics:
            raise BadInput("The rover has no physics model. Leave that option out to drive the emulated rover.")
        return RoverPlant(self._floor, self._worlds[EMULATED], self.network.tick_ms / 1000 / self._steps, seed)

    def _ticks(self, world: str) -> int:
        return self.robot_ticks if world == EMULATED else self.sim_ticks

    def _trials(self, parameters: Parameters, conditions: Conditions, places: int) -> Scores:
        from host.network.kernel import run_parallel
        from host.robots.rover.motion import draw_starts
        from host.robots.rover.simulation import run_trials

        parameters = np.ascontiguousarray(parameters, np.int16)
        starts = draw_starts(self._floor, conditions.rng, places)
        counters = np.empty((len(COUNTERS), len(parameters)), np.int32)
        trial = (self._worlds[conditions.world], starts, self._ticks(conditions.world))
        run_parallel(run_trials, len(parameters), conditions.workers, self._wiring, parameters, *trial, counters)
        scores: Scores = fitness(*counters)
        return scores

    @cached_property
    def _wiring(self) -> "Wiring":
        from host.network.kernel import wire

        return wire(self.network)

    @cached_property
    def _worlds(self) -> dict[str, "Terrain"]:
        from host.robots.rover.simulation import Terrain

        def world(flaws: Flaws, steps: int) -> Terrain:
            chassis = build_chassis(flaws, self.arena.strip, self.network.tick_ms / 1000 / steps)
            return Terrain(self._floor.clearance, chassis, steps, flaws.power_levels)

        return {"sim": world(FLAWLESS, 1), EMULATED: world(self.settings.emulated, self._steps)}


ROBOT = Rover
