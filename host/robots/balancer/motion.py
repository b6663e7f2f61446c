"""Pendulums on two wheels, seen from the side, with their motors and their tilt sensors."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from host.devices.mpu6050 import FULL_RATE_DEG_S
from host.files import Model
from host.robots.fleet import Encoders, Fleet, Floats, past_dead_band

_GRAVITY = 9.81
WHEEL_RADIUS = 0.033
_WHEELS_KG = 0.3  # with the motors' inertia
_LYING = 1.3  # radians
_LONGEST_STEP_S = 0.005
_FILTER_S = 1.024  # in which the firmware's tilt drifts to the accelerometer's
_START_LEAN = math.radians(4)


class Flaws(Model):
    """One balancer. The defaults are those of the emulated one."""

    mass_kg: float = Field(default=0.9, ge=0.2, le=3)
    height_m: float = Field(default=0.06, ge=0.02, le=0.3)  # of its centre of mass, above the axle
    torque_nm: float = Field(default=0.45, ge=0, le=1)  # of both motors, at stall; 0 is a robot that cannot move
    speed_m_s: float = Field(default=0.9, ge=0.5, le=3)  # at full power
    dead_band: float = Field(default=0.08, ge=0, le=0.6)  # the power that only overcomes friction
    lag_s: float = Field(default=0.01, ge=0.001, le=0.2)  # from a command to its torque
    off_centre_deg: float = Field(default=1.0, ge=-10, le=10)  # what the sensor says where the robot balances


def draw_flaws(rng: np.random.Generator) -> Flaws:
    drawn = rng.uniform((0.6, 0.04, 0.3, 0.7, 0, 0.005, -2), (1.2, 0.1, 0.7, 1.3, 0.15, 0.025, 2))
    return Flaws(**dict(zip(Flaws.model_fields, drawn.tolist(), strict=True)))


class Balancers(Fleet[Flaws]):
    """Both wheels turn together. With `for_board`, the sensors are exact, and the firmware adds its own errors."""

    def __init__(self, bodies: Sequence[Flaws], copies: int, rng: np.random.Generator, for_board: bool) -> None:
        super().__init__(bodies, copies)
        mass, height = self._flaw("mass_kg"), self._flaw("height_m")
        self._total_kg, self._moment, self._inertia = mass + _WHEELS_KG, mass * height, 1.7 * mass * height**2
        self._stall, self._top_speed = self._flaw("torque_nm"), self._flaw("speed_m_s")
        self._dead_band, self._lag_s = self._flaw("dead_band"), self._flaw("lag_s")
        self._off_centre = np.radians(self._flaw("off_centre_deg"))
        self.tilt = self._spread(rng.uniform(-_START_LEAN, _START_LEAN, len(bodies)))
        self._first_tilt = self.tilt.copy()
        self._rate, self.place, self._speed, self._power, self._tilt_error = np.zeros((5, self.count))
        self._encoders, self._is_fooled = Encoders(None if for_board else 660), not for_board

    def move(self, powers: Floats, seconds: float) -> None:
        wanted, steps = (
            past_dead_band(powers.mean(axis=0), self._dead_band),
            math.ceil(seconds / _LONGEST_STEP_S - 1e-6),
        )
        for _ in range(steps):
            self._step(wanted, seconds / steps)

    def sense(self) -> Floats:
        wheel = self._encoders.read((self.place / WHEEL_RADIUS - self.tilt + self._first_tilt) / math.tau)
        tilt = self.tilt + self._off_centre + self._is_fooled * self._tilt_error
        return np.array([tilt, np.degrees(self._rate) / FULL_RATE_DEG_S, wheel, wheel])

    def figures(self) -> dict[str, Floats]:
        return {"falls_percent": 100.0 * (np.abs(self.tilt) >= _LYING), "wandered_cm": 100 * np.abs(self.place)}

    def _step(self, wanted: Floats, seconds: float) -> None:
        self._power += (wanted - self._power) * (1 - np.exp(-seconds / self._lag_s))
        sine, coupling = np.sin(self.tilt), self._moment * np.cos(self.tilt)
        determinant = self._total_kg * self._inertia - coupling**2
        pull, weight = self._moment * sine * self._rate**2, self._moment * _GRAVITY * sine
        # What a newton metre between wheels and body adds to each acceleration.
        rolling = (self._inertia / WHEEL_RADIUS + coupling) / determinant
        tipping = -(self._total_kg + coupling / WHEEL_RADIUS) / determinant
        # The motor's torque falls with its speed. That is stiff, so the speed is taken at the end of the step.
        drag = self._stall / self._top_speed
        torque = (self._stall * self._power - drag * (self._speed - WHEEL_RADIUS * self._rate)) / (
            1 + drag * seconds * (rolling - WHEEL_RADIUS * tipping)
        )
        acceleration = (self._inertia * pull - coupling * weight) / determinant + rolling * torque
        tipping_faster = (self._total_kg * weight - coupling * pull) / determinant + tipping * torque
        is_up = np.abs(self.tilt) < _LYING
        self._speed = (self._speed + acceleration * seconds) * is_up
        self._rate = (self._rate + tipping_faster * seconds) * is_up
        self.place += self._speed * seconds
        self.tilt += self._rate * seconds
        # An accelerometer takes speeding up for leaning back.
        self._tilt_error += (-acceleration * is_up / _GRAVITY - self._tilt_error) * seconds / _FILTER_S
