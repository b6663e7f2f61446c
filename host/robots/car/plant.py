"""One car, as the report and the emulated camera see it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

from host.robots.car.motion import HALF_ROOM, POST_RADIUS, POSTS, RADIUS, Cars
from host.robots.drawing import Line, Sketch, circle, placed
from host.robots.fleet import FleetPlant


class CarPlant(FleetPlant):
    @property
    def pose(self) -> tuple[float, float, float]:
        cars = cast(Cars, self.fleet)
        return float(cars.places[0].real), float(cars.places[0].imag), float(cars.headings[0])

    def scenery(self) -> Sequence[Line]:
        corners = [(x * HALF_ROOM, y * HALF_ROOM) for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1))]
        return [*pairwise(corners), *(circle(post.real, post.imag, POST_RADIUS) for post in POSTS)]

    def sketch(self) -> Sketch:
        x, y, heading = self.pose
        return Sketch((x, y), circle(x, y, RADIUS), [placed([(0, 0), (RADIUS, 0)], x, y, heading)])
