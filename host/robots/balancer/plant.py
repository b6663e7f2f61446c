"""One balancer, as the report sees it: from the side."""

import math
from collections.abc import Sequence
from typing import cast

from host.robots.balancer.motion import WHEEL_RADIUS, Balancers
from host.robots.drawing import Line, Sketch, circle, placed
from host.robots.fleet import FleetPlant

_BODY = ((0, -0.02), (0.14, -0.02), (0.14, 0.02), (0, 0.02))  # along it from the axle, and across


class BalancerPlant(FleetPlant):
    def scenery(self) -> Sequence[Line]:
        """The floor, with a mark every 10 cm."""
        return [[(-5, 0), (5, 0)], *([(mark / 10, 0), (mark / 10, -0.01)] for mark in range(-50, 51))]

    def sketch(self) -> Sketch:
        balancers = cast(Balancers, self.fleet)
        place, tilt = float(balancers.place[0]), float(balancers.tilt[0])
        spoke = placed([(0, 0), (WHEEL_RADIUS, 0)], place, WHEEL_RADIUS, -place / WHEEL_RADIUS)
        body = placed(_BODY, place, WHEEL_RADIUS, math.pi / 2 - tilt)
        return Sketch((place, 0.08), body, [circle(place, WHEEL_RADIUS, WHEEL_RADIUS), spoke])
