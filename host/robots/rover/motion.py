"""Moving LANES rovers at once. A fleet is a flat array with a row of LANES numbers for each of the names below.

The loops have a fixed length and single precision throughout, so that they become vector instructions.
"""

import math

import numpy as np
from numpy import float32 as single
from numpy.typing import NDArray

from host.network.compiling import compiled, inner
from host.network.layout import LANES
from host.robots.rover.arena import CELL, RADIUS, Floor
from host.robots.rover.chassis import SENSOR_AHEAD, SENSOR_ASIDE, SENSOR_SPOT, Chassis

Fleet = NDArray[np.float32]
Grid = NDArray[np.float32]

_ROWS = 18
(
    X, Y, COS, SIN, CHARGE, RANDOM_STATE,
    POWER_LEFT, POWER_RIGHT,  # the commands, from -1 to 1
    LIGHT_LEFT, LIGHT_RIGHT, BUMPER,  # the sensors, from 0 to 1; whoever reads the bumper clears it
    _SPEED_LEFT, _SPEED_RIGHT, _TRAVEL, _NEXT_X, _NEXT_Y, _CLEAR_LEFT, _CLEAR_RIGHT,
) = range(0, _ROWS * LANES, LANES)  # fmt: skip
_RANDOM_MODULUS = 1 << 24  # single precision holds every whole number below this


def draw_starts(floor: Floor, rng: np.random.Generator, count: int) -> NDArray[np.float64]:
    """Draw random starts, a row each: x, y, heading, and a seed from 0 to 1 for how the tracks will slip."""
    draws = rng.random((count, 4))
    draws[:, :2] = floor.starts[(draws[:, 0] * len(floor.starts)).astype(np.intp)]
    draws[:, 2] *= 2 * math.pi
    return draws


@inner
def _clearance(grid: Grid, x: single, y: single) -> single:
    clear: single = grid[np.uint32(x * single(1 / CELL)), np.uint32(y * single(1 / CELL))]
    return clear


@inner
def _light(clear: single, offset: single, chassis: Chassis) -> single:
    white = min(max((clear - chassis.strip) * single(1 / SENSOR_SPOT) + single(0.5), single(0)), single(1))
    return min(max(white + offset, single(0)), single(1))


@inner
def _sense_light(fleet: Fleet, lanes: int, grid: Grid, chassis: Chassis, response: single) -> None:
    """Update the light sensors from the floor beneath them."""
    for i in range(lanes):
        cos, sin = fleet[COS + i], fleet[SIN + i]
        x, y = fleet[X + i] + single(SENSOR_AHEAD) * cos, fleet[Y + i] + single(SENSOR_AHEAD) * sin
        west, north = single(SENSOR_ASIDE) * sin, single(SENSOR_ASIDE) * cos
        fleet[_CLEAR_LEFT + i] = _clearance(grid, x - west, y + north)
        fleet[_CLEAR_RIGHT + i] = _clearance(grid, x + west, y - north)
    for i in range(LANES):
        left = _light(fleet[_CLEAR_LEFT + i], chassis.left_offset, chassis)
        right = _light(fleet[_CLEAR_RIGHT + i], chassis.right_offset, chassis)
        fleet[LIGHT_LEFT + i] += response * (left - fleet[LIGHT_LEFT + i])
        fleet[LIGHT_RIGHT + i] += response * (right - fleet[LIGHT_RIGHT + i])


def new_fleet() -> Fleet:
    return np.zeros(_ROWS * LANES, single)


@inner
def place(fleet: Fleet, starts: NDArray[np.float64], first: int, grid: Grid, chassis: Chassis) -> None:
    """Put a fleet at rest at the starts from `first` on. Spare lanes repeat the last."""
    for i in range(len(fleet)):
        fleet[i] = 0
    for i in range(LANES):
        row = min(first + i, len(starts) - 1)
        x, y, heading, seed = starts[row, 0], starts[row, 1], starts[row, 2], starts[row, 3]
        fleet[X + i], fleet[Y + i], fleet[COS + i], fleet[SIN + i] = x, y, math.cos(heading), math.sin(heading)
        fleet[CHARGE + i], fleet[RANDOM_STATE + i] = 1, int(seed * _RANDOM_MODULUS)
    _sense_light(fleet, LANES, grid, chassis, single(1))


@inner
def _next_random(draw: single) -> single:
    """Step a linear congruential generator, which every lane can run by itself."""
    return single(np.int32((np.int32(draw) * 0x43FD + 0xC39EC3) & (_RANDOM_MODULUS - 1)))


@inner
def _drive(fleet: Fleet, chassis: Chassis) -> None:
    """Turn each rover, and work out where it would move to if no wall were in the way."""
    one, half, slip = single(1), single(0.5), chassis.slip * single(1 / _RANDOM_MODULUS)
    for i in range(LANES):
        power_left, power_right, charge = fleet[POWER_LEFT + i], fleet[POWER_RIGHT + i], fleet[CHARGE + i]
        fleet[CHARGE + i] = charge * (one - chassis.sag * half * (abs(power_left) + abs(power_right)))
        fleet[_SPEED_LEFT + i] += chassis.motor_response * (power_left * charge - fleet[_SPEED_LEFT + i])
        fleet[_SPEED_RIGHT + i] += chassis.motor_response * (power_right * charge - fleet[_SPEED_RIGHT + i])
        draw = _next_random(fleet[RANDOM_STATE + i])
        fleet[RANDOM_STATE + i] = _next_random(draw)
        left = fleet[_SPEED_LEFT + i] * chassis.left_reach * (one - slip * draw)
        right = fleet[_SPEED_RIGHT + i] * chassis.right_reach * (one - slip * fleet[RANDOM_STATE + i])

        # A rotation from the tangent of half its angle needs no sine. The last factor undoes drift in the length.
        angle = half * chassis.turn * (right - left)
        tangent = angle + angle * angle * angle * single(1 / 3)
        cos, sin = fleet[COS + i], fleet[SIN + i]
        scale = (single(1.5) - half * (cos * cos + sin * sin)) / (one + tangent * tangent)
        along, across = (one - tangent * tangent) * scale, (tangent + tangent) * scale
        fleet[COS + i], fleet[SIN + i] = cos * along - sin * across, sin * along + cos * across

        travel = fleet[_TRAVEL + i] = half * (left + right)
        fleet[_NEXT_X + i] = fleet[X + i] + half * travel * (cos + fleet[COS + i])
        fleet[_NEXT_Y + i] = fleet[Y + i] + half * travel * (sin + fleet[SIN + i])


@inner
def advance(fleet: Fleet, lanes: int, grid: Grid, chassis: Chassis) -> None:
    """Move the first `lanes` rovers by one step. One that would hit a wall only turns; going forward, it bumps."""
    _drive(fleet, chassis)
    for i in range(lanes):
        if _clearance(grid, fleet[_NEXT_X + i], fleet[_NEXT_Y + i]) > single(RADIUS):
            fleet[X + i], fleet[Y + i] = fleet[_NEXT_X + i], fleet[_NEXT_Y + i]
        elif fleet[_TRAVEL + i] > 0:
            fleet[BUMPER + i] = 1
    _sense_light(fleet, lanes, grid, chassis, chassis.light_response)


@compiled
def place_one(fleet: Fleet, start: NDArray[np.float64], grid: Grid, chassis: Chassis) -> None:
    place(fleet, start, 0, grid, chassis)


@compiled
def advance_one(fleet: Fleet, grid: Grid, chassis: Chassis) -> None:
    advance(fleet, 1, grid, chassis)
