"""What the built-in plants offer so that reports can draw them. All is seen from above, in metres."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

Point = tuple[float, float]
Line = Sequence[Point]


class Sketch(NamedTuple):
    """The robot at one moment. Give as many lines and points each time, and the animation is smooth."""

    position: Point
    body: Line  # filled
    limbs: Sequence[Line] = ()
    feet: Sequence[Point] = ()  # those on the floor


@runtime_checkable
class Drawable(Protocol):
    """A plant that a report can draw."""

    def scenery(self) -> Sequence[Line]:
        """The outlines of walls and obstacles."""

    def sketch(self) -> Sketch: ...


def circle(x: float, y: float, radius: float, corners: int = 24) -> Line:
    angles = [math.tau * corner / corners for corner in range(corners + 1)]
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


def placed(line: Line, x: float, y: float, heading: float) -> Line:
    """Move a line from the robot's own frame, where x is ahead and y to the left, into the arena's."""
    cos, sin = math.cos(heading), math.sin(heading)
    return [(x + ahead * cos - left * sin, y + ahead * sin + left * cos) for ahead, left in line]
