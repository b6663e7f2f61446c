"""The walker as the rest of gapwalk sees it."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from host.files import Model, validate
from host.robots.base import Conditions, Parameters, Robot, Scores
from host.robots.walker.body import build_body, ideal_progress
from host.robots.walker.model import SCENARIOS
from host.robots.walker.network import build_network


class Settings(Model):
    legs: int = Field(default=8, ge=4, le=12, multiple_of=2)
    stride_shaping: bool = True
    noise: bool = True
    sim_ticks: int = Field(default=200, ge=40, le=3000)
    robot_ticks: int = Field(default=200, ge=1, le=30_000)
    near: float = Field(default=0.25, ge=0.01, le=0.99)
    back_ticks: int = Field(default=20, ge=1, le=600)
    turn_ticks: int = Field(default=20, ge=0, le=600)
    bump_penalty: float = Field(default=0.01, ge=0)


class Walker(Robot):
    worlds = ("sim", "physics")

    def __init__(self, **settings: Any) -> None:
        self.settings = chosen = validate(Settings, settings, "The experiment", within="robot")
        self.legs = chosen.legs
        self.sim_ticks, self.robot_ticks = chosen.sim_ticks, chosen.robot_ticks
        self.network = build_network(chosen.legs)
        self.body = build_body(chosen.legs, chosen.near, chosen.back_ticks, chosen.turn_ticks)

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        raise NotImplementedError

    def fitness(self, counters: Mapping[str, int]) -> float:
        """Progress as a share of the ideal gait's, less a penalty for each bump."""
        progress = sum(counters[f"{scenario}_progress"] for scenario in SCENARIOS)
        ideal = ideal_progress(self.legs) * max(counters["ticks"], 1)
        return progress / ideal - self.settings.bump_penalty * counters["bumps"]


ROBOT = Walker
