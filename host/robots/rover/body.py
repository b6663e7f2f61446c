"""The rover's sensors and motors, and the three counters that make up the paper's fitness."""

from typing import Any

import numpy as np

from host.body.description import Actuator, Body, Sensor, Variable
from host.network.arithmetic import MAX_TICKS, ONE
from host.robots.rover.network import SIDES

COUNTERS = ("forward", "backward", "bumps")
POWER = 100 / ONE  # an output times this is the paper's power, from -50 to 50
BUMP_PENALTY = 50
UNREWARDED_TICKS = 100  # after a bump

BODY = Body(
    sensors=(*(Sensor(name=f"light_{side}", kind="light") for side in SIDES), Sensor(name="bumper", kind="switch")),
    actuators=tuple(Actuator(name=side, kind="motor") for side in SIDES),
    before=tuple(Variable(name=f"dark_{side}", rule=f"ONE - light_{side}", low=0, high=ONE) for side in SIDES),
    after=(
        Variable(name="pace", rule="isqrt(left * right)", low=0, high=ONE // 2),
        Variable(name="forward", rule="forward + (pace if left > 0 and unrewarded == 0 else 0)", low=0),
        Variable(name="backward", rule="backward + (pace if left < 0 else 0)", low=0),
        Variable(name="bumps", rule="bumps + (bumper > 0)", low=0, high=MAX_TICKS),
        Variable(
            name="unrewarded", rule=f"{UNREWARDED_TICKS} if bumper else unrewarded - 1", low=0, high=UNREWARDED_TICKS
        ),
    ),
    counters=COUNTERS,
)


def fitness(forward: Any, backward: Any, bumps: Any) -> Any:
    """Return the paper's fitness, from one trial's counters or from arrays of them."""
    return np.maximum(POWER * (forward - backward) - BUMP_PENALTY * bumps, 0.0)
