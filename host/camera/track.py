"""A robot's path over the floor."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Track:
    """Poses in time order, seen from above. The heading is in radians, grows anticlockwise, and never wraps."""

    seconds: Floats
    x_m: Floats
    y_m: Floats
    heading: Floats

    @property
    def duration(self) -> float:
        return float(self.seconds[-1] - self.seconds[0])

    @property
    def turn_degrees(self) -> float:
        return float(np.degrees(self.heading[-1] - self.heading[0]))

    def at(self, seconds: Floats) -> "Track":
        """Return the poses at these times. A gap in the track is bridged by a straight line."""
        return Track(seconds, *(np.interp(seconds, self.seconds, each) for each in (self.x_m, self.y_m, self.heading)))

    def between(self, start: float, end: float) -> "Track":
        inside = self.seconds[(start < self.seconds) & (self.seconds < end)]
        return self.at(np.concatenate([[start], inside, [end]]))

    def straightened(self) -> "Track":
        """Return the path with its turns taken out: each step as the robot saw it, with its front to +x."""
        steps = np.diff(self.x_m + 1j * self.y_m) * np.exp(-0.5j * (self.heading[:-1] + self.heading[1:]))
        places = np.concatenate([[0], np.cumsum(steps)])
        return Track(self.seconds, places.real, places.imag, np.zeros_like(self.heading))

    def headway_m(self, step_seconds: float) -> float:
        """Return how far the robot went forward. Each step counts along the heading that the robot began it with."""
        steps = max(round(self.duration / step_seconds), 1)
        poses = self.at(np.linspace(self.seconds[0], self.seconds[-1], steps + 1))
        ahead = poses.heading[:-1]
        return float(np.sum(np.diff(poses.x_m) * np.cos(ahead) + np.diff(poses.y_m) * np.sin(ahead)))
