"""The minimal simulation: servos that lag, legs that push as far as they are low, and a speed for each side."""

import numpy as np
from numpy.typing import NDArray

from host.network.arithmetic import ONE
from host.network.compiled_trials import Block, Wiring, start
from host.network.compiling import compiled, inner
from host.network.kernel import aligned_zeros
from host.network.lanes import Lanes, accumulate, call, fill, high, load, maximum, minimum, store
from host.network.layout import LANES
from host.robots.walker.model import DIRECTIONS, SAFE_LOW, TOP_SPEED
from host.robots.walker.trial import TrialSetup
from host.simulation.population import Parameters

# A walker's rows come after its network's: the speed of each side, and then four for each leg.
_SWING, _LOW, _MEAN_SWING, _MEAN_LOW = range(4)
_FIRST_LEG = 2
PROGRESS, UNSUPPORTED, SWING_STRIDE, LIFT_STRIDE, SAG = range(5)  # what a trial adds up
TOTALS = 5
_SAFE_LOW = int(SAFE_LOW * ONE)

Totals = NDArray[np.int32]  # flat, with a row for each


def new_memory(wiring: Wiring) -> tuple[Block, Totals]:
    """Make room for LANES walkers. Each thread needs its own."""
    rows = _FIRST_LEG + 2 * len(wiring.outputs)
    return aligned_zeros(wiring.size + rows * LANES), np.empty(TOTALS * LANES, np.int32)


def ideal_tick(legs: int) -> float:
    """The progress of a tick with half the legs down, moving at the nominal top speed."""
    return legs / 2 * TOP_SPEED * ONE / 4


def units(legs: int) -> NDArray[np.float64]:
    """What each total adds in a tick to score 1: the ideal gait's progress, and a stride of the joint's whole range."""
    return np.array([ideal_tick(legs), ideal_tick(legs), legs * ONE / 8, legs * ONE / 8, _SAFE_LOW])


@inner
def _servo(position: Lanes, command: Lanes, response: int, speed: int) -> Lanes:
    """Move a joint towards its command for one tick, with lag and a top speed."""
    return position + maximum(minimum(high(command - position, response) << 1, speed), -speed)


@inner
def _deviation(block: Block, row: int, position: Lanes) -> Lanes:
    """Update a joint's running mean, which is in `row`, and return an eighth of the joint's distance from it."""
    gap = (position - load(block, row)) >> 3
    store(block, row, load(block, row) + gap)
    return maximum(gap, 0 - gap)


@inner
def _lower_of(block: Block, row: int, other: int) -> Lanes:
    return maximum(load(block, row), load(block, other))


@inner
def _sag(block: Block, outputs: NDArray[np.int64]) -> Lanes:
    """Return how far the body may drop or tip.

    It uses the commands, not the positions: a quick servo would follow a brief gap in support that lag hides.
    """
    held, right = fill(_SAFE_LOW), len(outputs) // 2  # a leg's lift is its second output
    for end, inner_leg in ((1, 3), (right - 1, right - 3)):
        held = minimum(held, _lower_of(block, outputs[end], outputs[inner_leg]))
        held = minimum(held, _lower_of(block, outputs[right + end], outputs[right + inner_leg]))
        held = minimum(held, _lower_of(block, outputs[end], outputs[right + end]))
    return _SAFE_LOW - held


@inner
def _tick(wiring: Wiring, block: Block, trial: TrialSetup, scenario: int, totals: Totals) -> None:
    call(wiring.step, block)
    outputs, sides = wiring.outputs, wiring.size // LANES
    per_side, legs = len(outputs) // 4, sides + _FIRST_LEG
    swing_response, lift_response = trial.responses[0], trial.responses[1]
    swing_speed, lift_speed = trial.speeds[0], trial.speeds[1]
    progress = swing_stride = lift_stride = fill(0)
    support = fill(ONE)
    for side in range(2):
        speed = fill(0)
        for leg in range(side * per_side, (side + 1) * per_side):
            rows = legs + 4 * leg
            was_at, was_low = load(block, rows + _SWING), load(block, rows + _LOW)
            at = _servo(was_at, load(block, outputs[2 * leg]), swing_response, swing_speed)
            low = _servo(was_low, load(block, outputs[2 * leg + 1]), lift_response, lift_speed)
            store(block, rows + _SWING, at)
            store(block, rows + _LOW, low)
            speed += high(was_at - at, was_low + ((low - was_low) >> 1))
            swing_stride += _deviation(block, rows + _MEAN_SWING, at)
            lift_stride += _deviation(block, rows + _MEAN_LOW, low)
        store(block, sides + side, speed)
        progress += speed * DIRECTIONS[scenario][side]
        front, rear = legs + 4 * side * per_side + _LOW, legs + 4 * ((side + 1) * per_side - 1) + _LOW
        support = minimum(support, minimum(_lower_of(block, front, front + 4), _lower_of(block, rear - 4, rear)))
    accumulate(totals, PROGRESS, minimum(high(progress, support) << 2, progress))
    accumulate(totals, UNSUPPORTED, progress)
    accumulate(totals, SWING_STRIDE, swing_stride)
    accumulate(totals, LIFT_STRIDE, lift_stride)
    accumulate(totals, SAG, _sag(block, outputs))


@inner
def _begin(wiring: Wiring, block: Block, parameters: Parameters, first: int, trial: TrialSetup) -> None:
    """Reset LANES individuals, with their legs in the middle."""
    start(wiring, block, parameters, first)
    for i in range(len(wiring.starts)):
        store(block, wiring.states + i, fill(wiring.starts[i] + trial.nudges[i]))
    call(wiring.activate, block)
    for row in range(wiring.size // LANES, len(block) // LANES):
        store(block, row, fill(ONE // 2))


@inner
def _sense(wiring: Wiring, block: Block, trial: TrialSetup, scenario: int) -> None:
    for i in range(3):
        store(block, wiring.inputs + i, fill(trial.inputs[scenario, i]))


@compiled
def run_trial(
    first: int,
    last: int,
    wiring: Wiring,
    parameters: Parameters,
    trial: TrialSetup,
    block: Block,
    totals: Totals,
    results: NDArray[np.float64],
    units: NDArray[np.float64],
) -> None:
    """Run the individuals from `first` to `last`, and fill results[total, scenario, individual] in these units."""
    for base in range(first, last, LANES):
        _begin(wiring, block, parameters, base, trial)
        for turn in range(4):
            scenario = trial.order[turn]
            _sense(wiring, block, trial, scenario)
            for i in range(len(totals)):
                totals[i] = 0
            for _ in range(trial.ticks[scenario]):
                _tick(wiring, block, trial, scenario, totals)
            for total in range(TOTALS):
                unit = units[total] * trial.ticks[scenario]
                for lane in range(min(LANES, last - base)):
                    results[total, scenario, base + lane] = totals[total * LANES + lane] / unit


@compiled
def trace_trial(
    wiring: Wiring, parameters: Parameters, trial: TrialSetup, block: Block, totals: Totals, trace: NDArray[np.int64]
) -> None:
    """Run the first individual. `trace` has a row for each tick, with its scenario, and gets its speeds and outputs."""
    _begin(wiring, block, parameters, 0, trial)
    for tick in range(len(trace)):
        _sense(wiring, block, trial, trace[tick, 0])
        _tick(wiring, block, trial, trace[tick, 0], totals)
        trace[tick, 1], trace[tick, 2] = block[wiring.size], block[wiring.size + LANES]
        for i in range(len(wiring.outputs)):
            trace[tick, 3 + i] = block[wiring.outputs[i] * LANES]
