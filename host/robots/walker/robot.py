"""The walker as the rest of gapwalk sees it."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from host.errors import import_extra
from host.files import validate
from host.robot import Conditions, Genomes, Parameters, Plant, Robot, Scores
from host.robots.walker.body import build_body, ideal_progress
from host.robots.walker.model import SCENARIOS
from host.robots.walker.network import build_network
from host.robots.walker.settings import Settings
from host.robots.walker.simple_plant import SimplePlant

if TYPE_CHECKING:
    from host.robots.walker.minimal import GaitRecord, MinimalWorld
    from host.robots.walker.physics.world import PhysicsWorld


PHYSICS = "physics"


class Walker(Robot):
    worlds = ("sim", PHYSICS)

    def __init__(self, **settings: Any) -> None:
        self.settings = chosen = validate(Settings, settings, "The experiment", within="robot")
        self.legs = chosen.legs
        self.sim_ticks, self.robot_ticks = chosen.sim_ticks, chosen.robot_ticks
        self.network = build_network(chosen.legs)
        self.body = build_body(chosen.legs, chosen.near, chosen.back_ticks, chosen.turn_ticks)

    @cached_property
    def _minimal(self) -> "MinimalWorld":
        from host.robots.walker.minimal import MinimalWorld

        return MinimalWorld(self.network, self.genes)

    @cached_property
    def _physics(self) -> "PhysicsWorld":
        from host.robots.walker.physics.world import PhysicsWorld

        return PhysicsWorld(self.network, self.legs, self.settings.physics)

    def check_world(self, world: str) -> None:
        if world == PHYSICS:
            import_extra("mujoco", "physics")

    def decode(self, genomes: Genomes) -> Parameters:
        return self._minimal.decode(genomes)

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        if conditions.world == PHYSICS:
            return self._physics.simulate(parameters, conditions, self.sim_ticks)
        chosen = self.settings
        return self._minimal.simulate(parameters, conditions, self.sim_ticks, chosen.noise, chosen.stride_shaping)

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        if conditions.world == PHYSICS:
            return self._physics.evaluate(parameters, conditions)
        return self._minimal.evaluate(parameters, conditions, self.settings.noise)

    def measure(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        return self._physics.measure(parameters, conditions) if conditions.world == PHYSICS else {}

    def trace(self, parameters: ArrayLike, seed: int = 0, ticks: int = 50) -> "GaitRecord":
        """One controller through the four scenarios in order, for `ticks` each, with nominal servos."""
        return self._minimal.trace(np.array([parameters], np.int16), seed, ticks)

    def plant(self, seed: int, physics: bool = False) -> Plant:
        if not physics:
            return SimplePlant(self.legs, seed)
        from host.robots.walker.physics.plant import PhysicsPlant, build_model

        return PhysicsPlant(build_model(self.legs, self.settings.physics, in_arena=True), seed)

    def fitness(self, counters: Mapping[str, int]) -> float:
        """Progress as a share of the ideal gait's, less a penalty for each bump."""
        progress = sum(counters[f"{scenario}_progress"] for scenario in SCENARIOS)
        ideal = ideal_progress(self.legs) * max(counters["ticks"], 1)
        return progress / ideal - self.settings.bump_penalty * counters["bumps"]


ROBOT = Walker
