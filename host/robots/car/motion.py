"""Cars in a room with two posts: their motors, what blocks them, and what their sonars hear."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from host.robots.fleet import Encoders, Fleet, Floats, past_dead_band
from host.simulation.physical import PhysicalParameters, physical

HALF_ROOM, RADIUS, TRACK, WHEEL_TURN = 1.25, 0.1, 0.14, 0.21  # metres; the last is of a 67 mm wheel
POSTS, POST_RADIUS = np.array([-0.45 + 0.4j, 0.5 - 0.35j]), 0.14  # places are complex numbers
_SONAR_RANGE = 1.0
_BEAM = np.exp(1j * np.radians([[-12], [0], [12]]))
_LEAST_ECHO = math.cos(math.radians(45))  # a wall that is met at a flatter angle sends the sound elsewhere


class Flaws(PhysicalParameters):
    """How one car is built. The defaults are those of the emulated one."""

    speed_m_s: float = physical(0.5, "Its speed at full power", allowed=(0, 1.2), sampled=(0.35, 0.7))
    imbalance: float = physical(
        0.06, "The right motor is faster by this share", allowed=(-0.5, 0.5), sampled=(-0.1, 0.1)
    )
    dead_band: float = physical(0.15, "The power that only overcomes friction", allowed=(0, 0.6), sampled=(0, 0.3))
    lag_s: float = physical(0.15, "The motors' time constant", allowed=(0.01, 1), sampled=(0.08, 0.25))
    slip: float = physical(
        0.3, "The share of their speed that the wheels keep against an obstacle", allowed=(0, 1), sampled=(0.1, 0.5)
    )


def clearance(places: Floats) -> Floats:
    """Return how far each car's rim is from the nearest wall or post."""
    to_wall = HALF_ROOM - np.maximum(np.abs(places.real), np.abs(places.imag))
    gap: Floats = np.minimum(to_wall, np.abs(places - POSTS[:, None]).min(axis=0) - POST_RADIUS) - RADIUS
    return gap


def _pushed_out(places: Floats) -> Floats:
    """Return the nearest places that are clear, so that a car slides along what it meets."""
    for post in POSTS:
        away = places - post
        places = post + away * np.maximum((POST_RADIUS + RADIUS) / np.abs(away), 1)
    limit = HALF_ROOM - RADIUS
    return cast(Floats, places.real.clip(-limit, limit) + 1j * places.imag.clip(-limit, limit))


class Cars(Fleet[Flaws]):
    def __init__(
        self, variants: Sequence[Flaws], copies: int, rng: np.random.Generator, encoders: Encoders, signed: bool
    ) -> None:
        super().__init__(variants, copies)
        spots = rng.uniform(-HALF_ROOM, HALF_ROOM, (40 * len(variants), 2)) @ np.array([1, 1j])
        self.places = self._spread(spots[clearance(spots) > 0.15][: len(variants)])
        self.headings = self._spread(rng.uniform(-math.pi, math.pi, len(variants)))
        self._top_speeds = self._flaw("speed_m_s") * (1 + np.array([[-0.5], [0.5]]) * self._flaw("imbalance"))
        self._dead_band, self._lag_s, self._slip = map(self._flaw, ("dead_band", "lag_s", "slip"))
        self._encoders, self._signed = encoders, signed
        self._speeds, self._turns = np.zeros((2, 2, self.count))
        self._forward_m, self._touching_s = np.zeros((2, self.count))
        self._seconds = 0.0

    def move(self, powers: Floats, seconds: float) -> None:
        wanted = self._top_speeds * past_dead_band(powers, self._dead_band)
        self._speeds += (wanted - self._speeds) * (1 - np.exp(-seconds / self._lag_s))
        ahead, rolled = np.exp(1j * self.headings), self._speeds * seconds
        is_pushing = clearance(self.places + rolled.mean(axis=0) * ahead) < 0
        left, right = rolled = rolled * np.where(is_pushing, self._slip, 1)
        turn = (right - left) / TRACK
        places = _pushed_out(self.places + (left + right) / 2 * ahead * np.exp(0.5j * turn))
        self._forward_m += ((places - self.places) / ahead).real
        self.places, self.headings = places, self.headings + turn
        self._turns += (rolled if self._signed else np.abs(rolled)) / WHEEL_TURN
        self._touching_s += seconds * is_pushing
        self._seconds += seconds

    def sense(self) -> Floats:
        return np.vstack([1 - np.minimum(self._echo_m() / _SONAR_RANGE, 1), self._encoders.read(self._turns)])

    def figures(self) -> dict[str, Floats]:
        return {
            "speed_cm_s": 100 * self._forward_m / self._seconds,
            "touching_percent": 100 * self._touching_s / self._seconds,
        }

    def _echo_m(self) -> Floats:
        ahead = np.exp(1j * self.headings)
        nose, rays = self.places + RADIUS * ahead, _BEAM * ahead
        along = np.array([rays.real, rays.imag])  # by axis, ray and car
        gaps = HALF_ROOM - np.sign(along) * np.array([nose.real, nose.imag])[:, None]
        walls = np.where(np.abs(along) > _LEAST_ECHO, gaps / np.maximum(np.abs(along), _LEAST_ECHO), np.inf)
        seen = (POSTS[:, None, None] - nose) / rays  # by post, ray and car: ahead, and to the side
        depth = np.sqrt(np.maximum(POST_RADIUS**2 - seen.imag**2, 0))
        posts = np.where((depth > 0) & (seen.real > 0), seen.real - depth, np.inf)
        nearest: Floats = np.maximum(np.minimum(walls.min(axis=(0, 1)), posts.min(axis=(0, 1))), 0)
        return nearest
