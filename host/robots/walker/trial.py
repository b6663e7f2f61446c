"""The circumstances of one simulated trial. A whole generation meets the same ones, so luck does not rank it."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from host.network.arithmetic import ONE, STATE_ONE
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
    return TrialSetup(*_draw(rng.random(_FIXED_DRAWS + neurons), ticks, noise))


@njit(cache=True)
def _draw(draws: NDArray[np.float64], ticks: int, noise: bool) -> tuple[NDArray[np.generic], ...]:
    order = np.argsort(draws[:4])
    deviations = (2 * draws - 1) * noise

    shares = np.cumsum(1 + model.LENGTH_SPREAD * deviations[4:8])
    lengths = np.rint(shares * ticks / shares[-1]).astype(np.int64)
    lengths[1:] -= lengths[:-1].copy()

    weakest, strongest = model.IR_LEVELS
    inputs = np.zeros((4, 3))
    for scenario in range(4):
        for side in range(2):
            draw = draws[8 + 2 * scenario + side] * noise
            seen = strongest - draw * (strongest - weakest)
            inputs[scenario, side] = seen if SENSED[scenario][side] else draw * model.IR_BACKGROUND
        inputs[scenario, 2] = SENSED[scenario][2]

    speeds = model.TOP_SPEED * model.SPEED_FACTOR ** deviations[16:18]
    responses = model.RESPONSE + model.RESPONSE_SPREAD * deviations[18:20]
    nudges = model.START_NOISE * deviations[_FIXED_DRAWS:]
    return (
        order,
        lengths,
        (inputs * ONE).astype(np.int16),
        (speeds * ONE).astype(np.int16),
        (responses * 2 * ONE).astype(np.int16),
        (nudges * STATE_ONE).astype(np.int16),
    )
