"""The walled arena with its posts, in metres and radians. The origin is its middle, where the robot starts."""

from typing import NamedTuple

from host.robots.drawing import Line, circle

HALF_WIDTH = 1.5


class Post(NamedTuple):
    x: float
    y: float
    radius: float
    is_low: bool  # the infrared passes over it, so only a bumper or a whisker finds it


class Pose(NamedTuple):
    x: float
    y: float
    heading: float  # anticlockwise from the x axis


POSTS = (
    Post(0.75, 0.35, 0.12, is_low=False),
    Post(-0.35, 0.75, 0.10, is_low=True),
    Post(-0.70, -0.45, 0.15, is_low=False),
    Post(0.40, -0.75, 0.10, is_low=True),
)


def scenery() -> list[Line]:
    """Return the outlines of the walls and the posts."""
    walls = [(HALF_WIDTH * x, HALF_WIDTH * y) for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1))]
    return [walls, *(circle(post.x, post.y, post.radius) for post in POSTS)]
