"""Whole rover trials on the batched kernel. They count as body.py does, and a test checks that."""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32 as single
from numpy.typing import NDArray

from host.network.arithmetic import ONE
from host.network.compiled_trials import Block, Wiring, start
from host.network.compiling import compiled, inner
from host.network.lanes import call
from host.network.layout import LANES
from host.robots.rover.body import UNREWARDED_TICKS
from host.robots.rover.chassis import Chassis
from host.robots.rover.motion import BUMPER, LIGHT_LEFT, POWER_LEFT, Fleet, Grid, advance, new_fleet, place
from host.simulation.population import Parameters

Counters = NDArray[np.int32]  # a flat array with a row of LANES numbers for each name below
_FORWARD, _BACKWARD, _BUMPS, _UNREWARDED = range(0, 4 * LANES, LANES)


class Terrain(NamedTuple):
    """What compiled code needs to know of the arena and of the rover's build."""

    grid: Grid
    chassis: Chassis
    steps: int  # how many times the chassis moves in a tick
    power_levels: int


def new_memory(wiring: Wiring) -> tuple[Block, Fleet, Counters]:
    """Make room for LANES rovers. Each thread needs its own."""
    return wiring.new_block(), new_fleet(), np.empty(4 * LANES, np.int32)


@inner
def _count(block: Block, left_row: int, right_row: int, fleet: Fleet, counts: Counters) -> None:
    for i in range(LANES):
        left, right = block[np.uint64(left_row * LANES + i)], block[np.uint64(right_row * LANES + i)]
        pace = np.int32(math.sqrt(max(np.float64(left) * np.float64(right), 0.0)))
        bumped, unrewarded = fleet[BUMPER + i] > 0, counts[_UNREWARDED + i]
        counts[_FORWARD + i] += pace * ((left > 0) & (unrewarded == 0))
        counts[_BACKWARD + i] += pace * (left < 0)
        counts[_BUMPS + i] += bumped
        counts[_UNREWARDED + i] = max(unrewarded - 1, UNREWARDED_TICKS * bumped)
        fleet[BUMPER + i] = 0


@inner
def _tick(wiring: Wiring, block: Block, terrain: Terrain, fleet: Fleet, lanes: int, counts: Counters) -> None:
    for side in range(2):
        dark = (wiring.inputs + side) * LANES
        for i in range(LANES):  # an index with no sign spares the check for a negative one, so that this vectorises
            block[np.uint64(dark + i)] = ONE - np.int32(fleet[LIGHT_LEFT + side * LANES + i] * single(ONE))
    call(wiring.step, block)
    _count(block, wiring.outputs[0], wiring.outputs[1], fleet, counts)
    levels = single(terrain.power_levels)
    for side in range(2):
        outputs = wiring.outputs[side] * LANES
        for i in range(LANES):
            power = single(block[np.uint64(outputs + i)]) * single(2 / ONE)
            level = single(np.int32(power * levels + np.copysign(single(0.5), power)))
            fleet[POWER_LEFT + side * LANES + i] = level / levels
    for _ in range(terrain.steps):
        advance(fleet, lanes, terrain.grid, terrain.chassis)


@compiled
def run_trials(
    first: int,
    last: int,
    wiring: Wiring,
    parameters: Parameters,
    terrain: Terrain,
    starts: NDArray[np.float64],
    ticks: int,
    counters: NDArray[np.int32],
    block: Block,
    fleet: Fleet,
    counts: Counters,
) -> None:
    """Run the individuals from `first` to `last`, and fill counters[counter, individual].

    `starts` has a row for each individual, or one for all.
    """
    for base in range(first, last, LANES):
        lanes = min(LANES, last - base)
        start(wiring, block, parameters, base)
        place(fleet, starts, base, terrain.grid, terrain.chassis)
        for i in range(len(counts)):
            counts[i] = 0
        for _ in range(ticks):
            _tick(wiring, block, terrain, fleet, lanes, counts)
        for counter in range(len(counters)):
            for i in range(lanes):
                counters[counter, base + i] = counts[counter * LANES + i]
