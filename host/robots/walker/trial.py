"""The circumstances of one simulated trial. A whole generation meets the same ones, so luck does not rank it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from host.network.arithmetic import ONE, STATE_ONE
from host.network.compiling import compiled, inner
from host.robots.walker import model
from host.robots.walker.model import SENSED

_FIXED_DRAWS = 20  # random numbers for each trial, beside one for each neuron


class TrialSetup(NamedTuple):
    """The random circumstances of one trial, in the form that compiled code takes."""

    order: NDArray[np.int64]  # of the scenarios
    ticks: NDArray[np.int64]  # for each scenario
    inputs: NDArray[np.int16]  # for each scenario
    speeds: NDArray[np.int16]  # of the swing and the lift servos; ONE is a whole range in a tick
    responses: NDArray[np.int16]  # likewise; 2 * ONE is no lag
    nudges: NDArray[np.int16]  # added to each neuron's start


def draw_trial(rng: np.random.Generator, neurons: int, ticks: int, noise: bool) -> TrialSetup:
    """Draw one trial's circumstances.

    `ticks` is the length of all four scenarios together. Without noise, only their order varies.
    """
    counts, servos = np.empty((2, 4), np.int64), np.empty((2, 2), np.int16)
    trial = TrialSetup(
        counts[0], counts[1], np.empty((4, 3), np.int16), servos[0], servos[1], np.empty(neurons, np.int16)
    )
    _fill(trial, rng.random(_FIXED_DRAWS + neurons), ticks, float(noise))
    return trial


@inner
def _deviation(draw: float, noise: float) -> float:
    return (2 * draw - 1) * noise


# Plain loops: NumPy's functions would take seconds to compile here, and too long to call from Python.
@compiled
def _fill(trial: TrialSetup, draws: NDArray[np.float64], ticks: int, noise: float) -> None:
    whole = 0.0
    for scenario in range(4):
        earlier = 0
        for other in range(4):
            earlier += draws[other] < draws[scenario] or (draws[other] == draws[scenario] and other < scenario)
        trial.order[earlier] = scenario
        whole += 1 + model.LENGTH_SPREAD * _deviation(draws[4 + scenario], noise)

    share, begun = 0.0, 0
    weakest, strongest = model.IR_LEVELS
    for scenario in range(4):
        share += 1 + model.LENGTH_SPREAD * _deviation(draws[4 + scenario], noise)
        trial.ticks[scenario] = np.rint(share * ticks / whole) - begun
        begun += trial.ticks[scenario]
        for side in range(2):
            draw = draws[8 + 2 * scenario + side] * noise
            seen = strongest - draw * (strongest - weakest)
            trial.inputs[scenario, side] = ONE * (seen if SENSED[scenario][side] else draw * model.IR_BACKGROUND)
        trial.inputs[scenario, 2] = ONE * SENSED[scenario][2]

    for joint in range(2):
        trial.speeds[joint] = ONE * (model.TOP_SPEED * model.SPEED_FACTOR ** _deviation(draws[16 + joint], noise))
        trial.responses[joint] = (
            2 * ONE * (model.RESPONSE + model.RESPONSE_SPREAD * _deviation(draws[18 + joint], noise))
        )
    for i in range(len(trial.nudges)):
        trial.nudges[i] = STATE_ONE * (model.START_NOISE * _deviation(draws[_FIXED_DRAWS + i], noise))
