"""A quick walker for emulated boards: a disc in the arena, whose two sides move as their legs push."""

import math
import random
from collections.abc import Iterator, Sequence

from host.robots.drawing import Line, Sketch, placed
from host.robots.walker import arena, model
from host.robots.walker.arena import HALF_WIDTH, POSTS, Pose

RADIUS = 0.17  # metres, as are the next four
TRACK = 0.3  # between the left and the right feet
STRIDE = 0.09
IR_RANGE = 0.4  # from the rim
TOUCH_RANGE = 0.005
IR_BEARINGS = tuple(map(math.radians, (15, 60, -15, -60)))  # in the order of the body's sensors
_TICK_SECONDS = 0.1
_OUTLINE = ((-0.13, -0.05), (0.12, -0.05), (RADIUS, 0.0), (0.12, 0.05), (-0.13, 0.05))


class SimplePlant:
    def __init__(self, legs: int, seed: int, in_arena: bool = True, has_sensors: bool = True) -> None:
        self._rng, self._in_arena, self._has_sensors = random.Random(seed), in_arena, has_sensors
        self._joints = [0.5] * (2 * legs)  # each leg's swing, then its lift
        self.put_back()

    def put_back(self) -> None:
        self.pose = Pose(0.0, 0.0, self._rng.uniform(-math.pi, math.pi))

    def move(self, actuators: Sequence[float | None], seconds: float) -> None:
        ticks = seconds / _TICK_SECONDS
        share, most = 1 - (1 - model.RESPONSE) ** ticks, model.TOP_SPEED * ticks
        before = self._joints
        self._joints = after = [
            at if goal is None else at + max(-most, min((goal - at) * share, most))
            for at, goal in zip(before, actuators, strict=True)
        ]
        lows, per_side = after[1::2], len(after) // 4
        pushes = [(was - at) * low for was, at, low in zip(before[::2], after[::2], lows, strict=True)]
        support = min(max(lows[leg : leg + 2]) for leg in (0, per_side - 2, per_side, 2 * per_side - 2))
        # Half the legs of a side are down at a time.
        scale = STRIDE * support / (per_side / 2)
        self._travel(scale * sum(pushes[:per_side]), scale * sum(pushes[per_side:]))

    def sense(self) -> Sequence[float]:
        if not self._has_sensors:
            return []
        if not self._in_arena:
            return [0.0] * 8
        levels = [max(0.0, 1 - (self._ray_distance(bearing) - RADIUS) / IR_RANGE) for bearing in IR_BEARINGS]
        switches = [0.0] * 4  # left bumper and whisker, then right
        for gap, direction in self._surfaces(self.pose.x, self.pose.y):
            bearing = math.remainder(direction - self.pose.heading, math.tau)
            if gap < TOUCH_RANGE and abs(bearing) < math.pi / 2:
                switches[2 * (bearing < 0) + (abs(bearing) > math.pi / 4)] = 1.0
        return [*(min(level, 1.0) for level in levels), *switches]

    def scenery(self) -> Sequence[Line]:
        return arena.scenery() if self._in_arena else []

    def sketch(self) -> Sketch:
        per_side = len(self._joints) // 4
        legs, feet = [], []
        for leg, (swing, low) in enumerate(zip(self._joints[::2], self._joints[1::2], strict=True)):
            side, hip = 1 if leg < per_side else -1, 0.1 - 0.2 * (leg % per_side) / (per_side - 1)
            legs.append(placed([(hip, 0.05 * side), (hip + (swing - 0.5) * STRIDE, 0.12 * side)], *self.pose))
            if low > 0.5:
                feet.append(legs[-1][-1])
        return Sketch(self.pose[:2], placed(_OUTLINE, *self.pose), legs, feet)

    def _travel(self, left: float, right: float) -> None:
        x, y, heading = self.pose
        heading += (right - left) / TRACK
        x, y = x + math.cos(heading) * (left + right) / 2, y + math.sin(heading) * (left + right) / 2
        for gap, direction in self._surfaces(x, y) if self._in_arena else ():
            if gap < 0:
                x, y = x + gap * math.cos(direction), y + gap * math.sin(direction)
        self.pose = Pose(x, y, heading)

    def _surfaces(self, x: float, y: float) -> Iterator[tuple[float, float]]:
        """The gap from the rim to each wall and post, and the direction in which it lies."""
        for quarter, outward in enumerate((x, y, -x, -y)):
            yield HALF_WIDTH - outward - RADIUS, quarter * math.pi / 2
        for post in POSTS:
            yield math.hypot(post.x - x, post.y - y) - post.radius - RADIUS, math.atan2(post.y - y, post.x - x)

    def _ray_distance(self, bearing: float) -> float:
        """Return the distance from the robot's middle to the first wall or tall post on this bearing."""
        x, y, heading = self.pose
        dx, dy = math.cos(heading + bearing), math.sin(heading + bearing)
        nearest = min((math.copysign(HALF_WIDTH, step) - at) / step for at, step in ((x, dx), (y, dy)) if step)
        for post in POSTS:
            along, aside = (post.x - x) * dx + (post.y - y) * dy, (post.y - y) * dx - (post.x - x) * dy
            if not post.is_low and along > 0 and abs(aside) < post.radius:
                nearest = min(nearest, along - math.sqrt(post.radius**2 - aside**2))
        return nearest
