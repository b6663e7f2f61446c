"""Whole rover trials on the batched kernel. They count as body.py does, and a test checks that."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy import float32 as single
from numpy.typing import NDArray

from host.network.arithmetic import ONE
from host.network.kernel import Block, Wiring, start, step
from host.network.lanes import LANES
from host.robot import Parameters
from host.robots.rover.body import UNREWARDED_TICKS
from host.robots.rover.chassis import Chassis
from host.robots.rover.motion import BUMPER, LIGHT_LEFT, POWER_LEFT, Fleet, Grid, advance, place

Counters = NDArray[np.int32]  # a flat array with a row of LANES numbers for each name below
_FORWARD, _BACKWARD, _BUMPS, _UNREWARDED = range(0, 4 * LANES, LANES)


class Terrain(NamedTuple):
    """What compiled code needs to know of the arena and of the rover's build."""

    grid: Grid
    chassis: Chassis
    steps: int  # how many times the chassis moves in a tick
    power_levels: int


@njit(cache=True, _nrt=False)
def _count(left: NDArray[np.int16], right: NDArray[np.int16], fleet: Fleet, counts: Counters) -> None:
    for i in range(LANES):
        pace = np.int32(math.sqrt(max(np.float64(left[i]) * np.float64(right[i]), 0.0)))
        bumped, unrewarded = fleet[BUMPER + i] > 0, counts[_UNREWARDED + i]
        counts[_FORWARD + i] += pace * ((left[i] > 0) & (unrewarded == 0))
        counts[_BACKWARD + i] += pace * (left[i] < 0)
        counts[_BUMPS + i] += bumped
        counts[_UNREWARDED + i] = max(unrewarded - 1, UNREWARDED_TICKS * bumped)
        fleet[BUMPER + i] = 0


@njit(cache=True, _nrt=False, error_model="numpy")
def _tick(wiring: Wiring, block: Block, terrain: Terrain, fleet: Fleet, lanes: int, counts: Counters) -> None:
    for side in range(2):
        dark = block[wiring.inputs + side]
        for i in range(LANES):
            dark[i] = ONE - np.int32(fleet[LIGHT_LEFT + side * LANES + i] * single(ONE))
    step(wiring, block)
    _count(block[wiring.outputs[0]], block[wiring.outputs[1]], fleet, counts)
    levels = single(terrain.power_levels)
    for side in range(2):
        outputs = block[wiring.outputs[side]]
        for i in range(LANES):
            power = single(outputs[i]) * single(2 / ONE)
            level = single(np.int32(power * levels + np.copysign(single(0.5), power)))
            fleet[POWER_LEFT + side * LANES + i] = level / levels
    for _ in range(terrain.steps):
        advance(fleet, lanes, terrain.grid, terrain.chassis)


@njit(cache=True, nogil=True)
def run_trials(
    first: int,
    last: int,
    wiring: Wiring,
    parameters: Parameters,
    terrain: Terrain,
    starts: NDArray[np.float64],
    ticks: int,
    counters: NDArray[np.int32],
) -> None:
    """Run the individuals from `first` to `last`, and fill counters[counter, individual].

    `starts` has a row for each individual, or one for all.
    """
    for base in range(first, last, LANES):
        lanes = min(LANES, last - base)
        block, fleet = start(wiring, parameters, base), place(starts, base, terrain.grid, terrain.chassis)
        counts = np.zeros(4 * LANES, np.int32)
        for _ in range(ticks):
            _tick(wiring, block, terrain, fleet, lanes, counts)
        for counter in range(len(counters)):
            for i in range(lanes):
                counters[counter, base + i] = counts[counter * LANES + i]
