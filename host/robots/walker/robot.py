"""The walker as the rest of gapwalk sees it."""

import importlib.util
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from host.files import validate
from host.robot import Genomes, Parameters, Plant
from host.robots.loaded import LoadedRobot
from host.robots.walker.body import build_body, ideal_progress
from host.robots.walker.model import SCENARIOS
from host.robots.walker.network import build_network
from host.robots.walker.settings import PHYSICS, WalkerSettings
from host.robots.walker.simple_plant import SimplePlant
from host.worlds.base import SIM
from host.worlds.simulated import SimulatedWorld

if TYPE_CHECKING:
    from host.plotting import Chart
    from host.robots.walker.minimal import GaitRecord, MinimalWorld


class Walker(LoadedRobot):
    fitness_note = "With stride shaping, simulated fitness falls as the early reward for long strides fades."

    def __init__(self, **settings: Any) -> None:
        super().__init__({SIM: lambda: self._minimal, PHYSICS: self._build_physics})
        self.settings = chosen = validate(WalkerSettings, settings, "The experiment", within="robot")
        self.legs = chosen.legs
        self.sim_ticks, self.robot_ticks = chosen.sim_ticks, chosen.robot_ticks
        self.network = build_network(chosen.legs)
        self.body = build_body(chosen.legs, chosen.near, chosen.back_ticks, chosen.turn_ticks)

    def decode(self, genomes: Genomes) -> Parameters:
        return self._minimal.decode(genomes)

    def fitness(self, counters: Mapping[str, int]) -> float:
        """Score a trial by its progress as a share of the ideal gait's, less a penalty for each bump."""
        progress = sum(counters[f"{scenario}_progress"] for scenario in SCENARIOS)
        ideal = ideal_progress(self.legs) * max(counters["ticks"], 1)
        return progress / ideal - self.settings.bump_penalty * counters["bumps"]

    def plant(self, seed: int, physics: bool = False) -> Plant:
        if not physics:
            return SimplePlant(self.legs, seed)
        from host.robots.walker.physics.plant import PhysicsPlant, build_model

        return PhysicsPlant(build_model(self.legs, self.settings.physics, in_arena=True), seed)

    def plant_to_draw(self) -> tuple[Plant | None, str]:
        if importlib.util.find_spec("mujoco") is None:
            return super().plant_to_draw()
        return self.plant(0, physics=True), "In MuJoCo."

    def trace(self, parameters: ArrayLike, seed: int = 0, ticks: int = 50) -> "GaitRecord":
        """Record one controller in the four scenarios in order, for `ticks` each, with nominal servos."""
        return self._minimal.trace(np.array([parameters], np.int16), seed, ticks)

    def charts(self, parameters: Sequence[int]) -> Iterator["Chart"]:
        from host.robots.walker.charts import gait_charts

        return gait_charts(self.trace(parameters), self.network.tick_ms / 1000)

    @cached_property
    def _minimal(self) -> "MinimalWorld":
        from host.robots.walker.minimal import MinimalWorld

        return MinimalWorld(self.network, self.genes, self.settings)

    def _build_physics(self) -> SimulatedWorld:
        from host.robots.walker.physics.world import PhysicsWorld

        return PhysicsWorld(self.network, self.settings)


ROBOT = Walker
