"""What robots offer so that reports can draw them. Lengths are in metres."""

import math
from collections.abc import Sequence
from typing import NamedTuple

Point = tuple[float, float]
Line = Sequence[Point]
SIDE_VIEW_HEIGHT = 0.56  # as a share of its width


class Sketch(NamedTuple):
    """The robot at one moment. Give as many lines and points each time, and the animation is smooth."""

    position: Point
    body: Line  # filled
    limbs: Sequence[Line] = ()
    feet: Sequence[Point] = ()  # those on the floor
    parts: Sequence[Line] = ()  # more filled shapes, the farthest first


class Film(NamedTuple):
    """A robot in motion, in simulation."""

    caption: str
    sketches: Sequence[Sketch]
    frame_seconds: float
    scenery: Sequence[Line] = ()  # the outlines of walls and obstacles
    dark: Sequence[Line] = ()  # patches of black floor
    grid: Sequence[Line] = ()  # faint lines on the floor
    bumps: Sequence[int] = ()  # the sketches at which one began
    view_m: float = 0  # the width of a view that follows the robot; 0 shows the whole scene
    from_above: bool = True


def scenery_of(plant: object) -> Sequence[Line]:
    """Return the outlines of a plant's walls and obstacles, if it has the method `scenery`."""
    return plant.scenery() if hasattr(plant, "scenery") else []


def circle(x: float, y: float, radius: float, corners: int = 24) -> Line:
    angles = [math.tau * corner / corners for corner in range(corners + 1)]
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


def placed(line: Line, x: float, y: float, heading: float) -> Line:
    """Move a line from the robot's own frame, where x is ahead and y to the left, into the arena's."""
    cos, sin = math.cos(heading), math.sin(heading)
    return [(x + ahead * cos - left * sin, y + ahead * sin + left * cos) for ahead, left in line]
