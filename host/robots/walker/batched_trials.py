"""The minimal simulation: servos that lag, legs that push as far as they are low, and a speed for each side."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from host.network.arithmetic import ONE
from host.network.kernel import Block, Wiring, activate, start, step
from host.network.lanes import LANES, Lanes, fill, high, load, maximum, minimum, store
from host.robot import Parameters
from host.robots.walker.model import DIRECTIONS, SAFE_LOW, TOP_SPEED
from host.robots.walker.trial import TrialSetup

# The rows of a leg, and of what is measured in a tick.
_SWING, _LOW, _MEAN_SWING, _MEAN_LOW = range(4)
PROGRESS, UNSUPPORTED, SWING_STRIDE, LIFT_STRIDE, SAG, LEFT, RIGHT = range(7)
TOTALS = 5
_SAFE_LOW = int(SAFE_LOW * ONE)


@njit(cache=True, _nrt=False)
def _servo(position: Lanes, command: Lanes, trial: TrialSetup, joint: int) -> Lanes:
    """Move a joint towards its command for one tick, with lag and a top speed."""
    travel = high(command - position, trial.responses[joint]) << 1
    return position + maximum(minimum(travel, trial.speeds[joint]), -trial.speeds[joint])


@njit(cache=True, _nrt=False)
def _deviation(legs: Block, row: int, position: Lanes) -> Lanes:
    """Update a joint's running mean, which is in `row`, and return an eighth of the joint's distance from it."""
    gap = (position - load(legs, row * LANES)) >> 3
    store(legs, row * LANES, load(legs, row * LANES) + gap)
    return maximum(gap, 0 - gap)


@njit(cache=True, _nrt=False)
def _lower_of(legs: Block, leg: int) -> Lanes:
    """How low the lower of this leg and the next is."""
    return maximum(load(legs, (4 * leg + _LOW) * LANES), load(legs, (4 * leg + 4 + _LOW) * LANES))


@njit(cache=True, _nrt=False, inline="always")
def _lower_command(wiring: Wiring, block: Block, leg: int, other: int) -> Lanes:
    """Return the lift command of whichever of two legs is told to be lower."""
    return maximum(load(block, wiring.outputs[2 * leg + 1] * LANES), load(block, wiring.outputs[2 * other + 1] * LANES))


@njit(cache=True, _nrt=False)
def _sag(wiring: Wiring, block: Block, per_side: int) -> Lanes:
    """Return how far the body may drop or tip.

    It goes by the commands, not the positions: a quick servo would follow a brief gap in support that lag hides.
    """
    held = fill(_SAFE_LOW)
    for end, inner in ((0, 1), (per_side - 1, per_side - 2)):
        held = minimum(held, _lower_command(wiring, block, end, inner))
        held = minimum(held, _lower_command(wiring, block, per_side + end, per_side + inner))
        held = minimum(held, _lower_command(wiring, block, end, per_side + end))
    return _SAFE_LOW - held


@njit(cache=True, _nrt=False)
def _tick(wiring: Wiring, block: Block, legs: Block, trial: TrialSetup, scenario: int, measured: Block) -> None:
    for i in range(3):
        store(block, (wiring.inputs + i) * LANES, fill(trial.inputs[scenario, i]))
    step(wiring, block)
    per_side = len(legs) // 2
    progress = swing_stride = lift_stride = fill(0)
    support = fill(ONE)
    for side in range(2):
        speed = fill(0)
        for leg in range(side * per_side, (side + 1) * per_side):
            was_at, was_low = load(legs, (4 * leg + _SWING) * LANES), load(legs, (4 * leg + _LOW) * LANES)
            at = _servo(was_at, load(block, wiring.outputs[2 * leg] * LANES), trial, 0)
            low = _servo(was_low, load(block, wiring.outputs[2 * leg + 1] * LANES), trial, 1)
            store(legs, (4 * leg + _SWING) * LANES, at)
            store(legs, (4 * leg + _LOW) * LANES, low)
            speed += high(was_at - at, was_low + ((low - was_low) >> 1))
            swing_stride += _deviation(legs, 4 * leg + _MEAN_SWING, at)
            lift_stride += _deviation(legs, 4 * leg + _MEAN_LOW, low)
        store(measured, (LEFT + side) * LANES, speed)
        progress += speed * DIRECTIONS[scenario][side]
        support = minimum(
            support, minimum(_lower_of(legs, side * per_side), _lower_of(legs, (side + 1) * per_side - 2))
        )
    store(measured, PROGRESS * LANES, minimum(high(progress, support) << 2, progress))
    store(measured, SAG * LANES, _sag(wiring, block, per_side))
    store(measured, UNSUPPORTED * LANES, progress)
    store(measured, SWING_STRIDE * LANES, swing_stride)
    store(measured, LIFT_STRIDE * LANES, lift_stride)


@njit(cache=True)
def _begin(wiring: Wiring, parameters: Parameters, first: int, trial: TrialSetup) -> tuple[Block, Block, Block]:
    """Reset LANES individuals. Return their network block, their legs, and room for one tick's measurements."""
    block = start(wiring, parameters, first)
    for i, nudge in enumerate(trial.nudges):
        store(block, (wiring.states + i) * LANES, fill(wiring.starts[i] + nudge))
    activate(wiring, block)
    return block, np.full((len(wiring.outputs) // 2, 4, LANES), ONE // 2, np.int16), np.empty((7, LANES), np.int16)


@njit(cache=True)
def _ideal(legs: int) -> float:
    """The progress of a tick with half the legs down, moving at the nominal top speed."""
    return legs / 2 * TOP_SPEED * ONE / 4


@njit(cache=True, nogil=True)
def run_trial(
    first: int, last: int, wiring: Wiring, parameters: Parameters, trial: TrialSetup, results: NDArray[np.float64]
) -> None:
    """Run the individuals from `first` to `last`, and fill results[total, scenario, individual].

    Progress is a share of the ideal gait's, and a stride is a share of the joint's range.
    """
    count = len(wiring.outputs) // 2
    units = (_ideal(count), _ideal(count), count * ONE / 8, count * ONE / 8, float(_SAFE_LOW))
    for base in range(first, last, LANES):
        block, legs, measured = _begin(wiring, parameters, base, trial)
        for scenario in trial.order:
            totals = np.zeros((TOTALS, LANES), np.int32)
            for _ in range(trial.ticks[scenario]):
                _tick(wiring, block, legs, trial, scenario, measured)
                for total in range(TOTALS):
                    for lane in range(LANES):
                        totals[total, lane] += measured[total, lane]
            for total in range(TOTALS):
                unit = units[total] * trial.ticks[scenario]
                for lane in range(min(LANES, last - base)):
                    results[total, scenario, base + lane] = totals[total, lane] / unit


@njit(cache=True)
def trace_trial(wiring: Wiring, parameters: Parameters, trial: TrialSetup) -> tuple[NDArray[np.generic], ...]:
    """Run the first individual, and return its scenario, outputs and side speeds at each tick."""
    block, legs, measured = _begin(wiring, parameters, 0, trial)
    scenarios = np.repeat(trial.order, trial.ticks[trial.order])
    outputs, speeds = np.empty((len(scenarios), len(wiring.outputs))), np.empty((len(scenarios), 2))
    for tick, scenario in enumerate(scenarios):
        _tick(wiring, block, legs, trial, scenario, measured)
        for i, row in enumerate(wiring.outputs):
            outputs[tick, i] = block[row, 0] / ONE
        for side in range(2):
            speeds[tick, side] = 2 * measured[LEFT + side, 0] / _ideal(len(legs))
    return scenarios, outputs, speeds
