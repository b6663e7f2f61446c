"""How a rover is built: ideally in the simulation, and with a real one's flaws behind an emulated brick."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from host.files import Model

TOP_SPEED = 0.15  # m/s
TRACK_GAP = 0.12
SENSOR_AHEAD, SENSOR_ASIDE = 0.075, 0.04  # from the middle, and so within the rover's radius
SENSOR_SPOT = 0.02  # the width of floor that a light sensor sees
STEP_MS = 50  # the longest step of a rover with flaws


class Flaws(Model):
    """The experiment's [robot.emulated] table. The defaults are guesses at a LEGO rover, not measurements."""

    power_levels: int = Field(default=8, ge=1, le=8192)  # of the world "emulated"; a brick's program has its own
    right_motor: float = Field(default=0.88, ge=0.5, le=1.2)  # its speed as a share of the left one's
    motor_lag_s: float = Field(default=0.1, ge=0, le=5)
    slip: float = Field(default=0.15, ge=0, le=1)  # the most that a track loses in a step, at random
    turn_slip: float = Field(default=0.3, ge=0, le=1)  # the share of a turn that skidding tracks lose
    light_offset_left: float = Field(default=-0.1, ge=-1, le=1)
    light_offset_right: float = Field(default=0.15, ge=-1, le=1)
    light_lag_s: float = Field(default=0.1, ge=0, le=5)
    battery_sag: float = Field(default=0.2, ge=0, le=1)  # the share of its speed that a minute at full power costs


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


def draw_flaws(rng: np.random.Generator) -> Flaws:
    """Draw a rover that someone might have built."""
    return Flaws(
        right_motor=rng.uniform(0.7, 1.2),
        motor_lag_s=rng.uniform(0, 0.3),
        slip=rng.uniform(0, 0.3),
        turn_slip=rng.uniform(0, 0.6),
        light_offset_left=rng.uniform(-0.3, 0.3),
        light_offset_right=rng.uniform(-0.3, 0.3),
        light_lag_s=rng.uniform(0, 0.3),
        battery_sag=rng.uniform(0, 0.4),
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
