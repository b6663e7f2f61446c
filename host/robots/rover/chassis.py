"""How a rover is built: ideally in the simulation, and with a real one's flaws behind an emulated brick."""

import math
from typing import NamedTuple

import numpy as np

from host.simulation.physical import PhysicalParameters, physical

TOP_SPEED = 0.15  # m/s
TRACK_GAP = 0.12
SENSOR_AHEAD, SENSOR_ASIDE = 0.075, 0.04  # from the middle, and so within the rover's radius
SENSOR_SPOT = 0.02  # the width of floor that a light sensor sees
STEP_MS = 50  # the longest step of a rover with flaws


class Flaws(PhysicalParameters):
    """The experiment's [robot.emulated] table. The defaults are guesses at a LEGO rover, not measurements."""

    power_levels: int = physical(8, "Of a motor. An emulated brick has its own", allowed=(1, 8192))
    right_motor: float = physical(
        0.88, "Its speed as a share of the left one's", allowed=(0.5, 1.2), sampled=(0.7, 1.2)
    )
    motor_lag_s: float = physical(0.1, "The motors' time constant", allowed=(0, 5), sampled=(0, 0.3))
    slip: float = physical(0.15, "The most that a track loses in a step", allowed=(0, 1), sampled=(0, 0.3))
    turn_slip: float = physical(0.3, "The share of a turn that skidding loses", allowed=(0, 1), sampled=(0, 0.6))
    light_offset_left: float = physical(-0.1, "Added to the left sensor", allowed=(-1, 1), sampled=(-0.3, 0.3))
    light_offset_right: float = physical(0.15, "Added to the right sensor", allowed=(-1, 1), sampled=(-0.3, 0.3))
    light_lag_s: float = physical(0.1, "The sensors' time constant", allowed=(0, 5), sampled=(0, 0.3))
    battery_sag: float = physical(
        0.2, "The share of speed lost in a minute at full power", allowed=(0, 1), sampled=(0, 0.4)
    )


FLAWLESS = Flaws(
    power_levels=8192,
    right_motor=1,
    motor_lag_s=0,
    slip=0,
    turn_slip=0,
    light_offset_left=0,
    light_offset_right=0,
    light_lag_s=0,
    battery_sag=0,
)


class Chassis(NamedTuple):
    """A rover's flaws, converted to what compiled code needs for one step."""

    left_reach: np.float32  # metres at full power
    right_reach: np.float32
    motor_response: np.float32
    slip: np.float32
    turn: np.float32  # radians for each metre that one track gains on the other
    left_offset: np.float32
    right_offset: np.float32
    light_response: np.float32
    sag: np.float32
    strip: np.float32


def build_chassis(flaws: Flaws, strip: float, seconds: float) -> Chassis:
    """Convert flaws for a step of this many seconds. `strip` is the width of the arena's black strip."""

    def response(lag: float) -> float:
        return 1 - math.exp(-seconds / lag) if lag else 1.0

    return Chassis(
        left_reach=np.float32(TOP_SPEED * seconds),
        right_reach=np.float32(TOP_SPEED * seconds * flaws.right_motor),
        motor_response=np.float32(response(flaws.motor_lag_s)),
        slip=np.float32(flaws.slip),
        turn=np.float32((1 - flaws.turn_slip) / TRACK_GAP),
        left_offset=np.float32(flaws.light_offset_left),
        right_offset=np.float32(flaws.light_offset_right),
        light_response=np.float32(response(flaws.light_lag_s)),
        sag=np.float32(flaws.battery_sag * seconds / 60),
        strip=np.float32(strip),
    )
