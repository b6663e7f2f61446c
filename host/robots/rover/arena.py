"""The arena: a white floor, walls, and a black strip along each wall. Lengths are in metres, from a corner."""

import math
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from host.robots.drawing import Line
from host.support.files import Model

CELL = 0.005  # the side of one square of a Floor's grid
RADIUS = 0.09  # of the rover, which is taken as round
Segment = tuple[float, float, float, float]  # x1, y1, x2, y2


class Arena(Model):
    """The experiment's [robot.arena] table."""

    width: float = Field(default=2.0, ge=0.5, le=6)
    height: float = Field(default=1.4, ge=0.5, le=6)
    strip: float = Field(default=0.15, ge=0, le=1)
    walls: tuple[Segment, ...] = Field(default=((0.7, 0.7, 1.3, 0.7),), max_length=100)

    @property
    def segments(self) -> tuple[Segment, ...]:
        """The outer walls and the inner ones."""
        right, top = self.width, self.height
        return ((0, 0, right, 0), (right, 0, right, top), (right, top, 0, top), (0, top, 0, 0), *self.walls)

    def strips(self) -> list[Line]:
        """Return the outline of the black floor along each wall."""
        outlines = []
        for x1, y1, x2, y2 in self.segments if self.strip else ():
            half_turn = np.exp(1j * (math.atan2(y2 - y1, x2 - x1) + np.linspace(-math.pi / 2, math.pi / 2, 13)))
            rim = np.concatenate([complex(x2, y2) + self.strip * half_turn, complex(x1, y1) - self.strip * half_turn])
            outlines.append(np.transpose([rim.real.clip(0, self.width), rim.imag.clip(0, self.height)]).tolist())
        return outlines

    @model_validator(mode="after")
    def _check(self) -> Self:
        for wall in self.walls:
            if not all(0 <= x <= self.width and 0 <= y <= self.height for x, y in (wall[:2], wall[2:])):
                raise ValueError(f"the wall {list(wall)} leaves the arena of {self.width} by {self.height} metres")
        return self


class Floor:
    """An arena as a grid, so that a simulated step costs the same however many walls there are."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena

    @cached_property
    def clearance(self) -> NDArray[np.float32]:
        """The distance from the middle of each cell to the nearest wall, as [column, row]."""
        x, y = ((np.arange(math.ceil(side / CELL) + 1) + 0.5) * CELL for side in (self.arena.width, self.arena.height))
        nearest = np.full((len(x), len(y)), np.inf)
        for x1, y1, x2, y2 in self.arena.segments:
            east, north, dx, dy = x[:, None] - x1, y - y1, x2 - x1, y2 - y1
            along = np.clip((east * dx + north * dy) / (dx * dx + dy * dy or 1), 0, 1)
            nearest = np.minimum(nearest, np.hypot(east - along * dx, north - along * dy))
        return nearest.astype(np.float32)

    @cached_property
    def starts(self) -> NDArray[np.float64]:
        """The places where the whole rover is on white."""
        return (np.argwhere(self.clearance > self.arena.strip + RADIUS + CELL) + 0.5) * CELL
