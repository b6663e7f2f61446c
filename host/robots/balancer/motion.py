"""Pendulums on two wheels, seen from the side, with their motors and their tilt sensors."""

import math
from collections.abc import Sequence

import numpy as np

from host.devices.mpu6050 import FULL_RATE_DEG_S
from host.robots.fleet import Encoders, Fleet, Floats, past_dead_band
from host.simulation.physical import PhysicalParameters, physical

_GRAVITY = 9.81
WHEEL_RADIUS = 0.033
_WHEELS_KG = 0.3  # with the motors' inertia
_LYING = 1.3  # radians
_LONGEST_STEP_S = 0.005
_FILTER_S = 1.024  # in which the firmware's tilt drifts to the accelerometer's
_START_LEAN = math.radians(4)


class Flaws(PhysicalParameters):
    """How one balancer is built. The defaults are those of the emulated one."""

    mass_kg: float = physical(0.9, "Its mass, without the wheels", allowed=(0.2, 3), sampled=(0.6, 1.2))
    height_m: float = physical(0.06, "Of its centre of mass, above the axle", allowed=(0.02, 0.3), sampled=(0.04, 0.1))
    torque_nm: float = physical(0.45, "Of both motors, at stall", allowed=(0, 1), sampled=(0.3, 0.7))
    speed_m_s: float = physical(0.9, "Its speed at full power", allowed=(0.5, 3), sampled=(0.7, 1.3))
    dead_band: float = physical(0.08, "The power that only overcomes friction", allowed=(0, 0.6), sampled=(0, 0.15))
    lag_s: float = physical(0.01, "From a command to its torque", allowed=(0.001, 0.2), sampled=(0.005, 0.025))
    off_centre_deg: float = physical(
        1.0, "The tilt that its sensor reads where it balances", allowed=(-10, 10), sampled=(-2, 2)
    )


class Balancers(Fleet[Flaws]):
    """Both wheels turn together. With `for_board`, the sensors are exact, and the firmware adds its own errors."""

    def __init__(self, variants: Sequence[Flaws], copies: int, rng: np.random.Generator, for_board: bool) -> None:
        super().__init__(variants, copies)
        mass, height = self._flaw("mass_kg"), self._flaw("height_m")
        self._total_kg, self._moment, self._inertia = mass + _WHEELS_KG, mass * height, 1.7 * mass * height**2
        self._stall, self._top_speed = self._flaw("torque_nm"), self._flaw("speed_m_s")
        self._dead_band, self._lag_s = self._flaw("dead_band"), self._flaw("lag_s")
        self._off_centre = np.radians(self._flaw("off_centre_deg"))
        self.tilt = self._spread(rng.uniform(-_START_LEAN, _START_LEAN, len(variants)))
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
        # To an accelerometer, speeding up looks like leaning back.
        self._tilt_error += (-acceleration * is_up / _GRAVITY - self._tilt_error) * seconds / _FILTER_S
