"""A camera that watches the robot's trials."""

from abc import ABC, abstractmethod

import numpy as np

from host.camera.floor import to_track
from host.camera.markers import Finder, Frame, Sighting
from host.camera.settings import CameraSettings
from host.camera.track import Track

LONGEST_GAP_SECONDS = 1.0  # a marker that is hidden for longer is lost
_LEAST_SHARE_SEEN = 0.5  # of a trial, which matters when that is short
_LOOK_SECONDS, _LOOKS = 0.1, 30


class Camera(ABC):
    """Looks for markers in each frame as it arrives, and notes the time of the moment that the frame shows."""

    def __init__(self, settings: CameraSettings) -> None:
        self.settings = settings
        self._finder = Finder()
        self._sightings: list[Sighting] = []
        self._filming = False

    @abstractmethod
    def now(self) -> float:
        """Return the seconds on the clock by which frames are timed."""

    @abstractmethod
    def wait_until(self, moment: float) -> None:
        """Let frames arrive until then."""

    def begin(self) -> None:
        """Forget all frames so far, and look at those that come, until `track` is asked for."""
        self._finder, self._sightings, self._filming = Finder(), [], True

    def sees_robot(self) -> bool:
        """Whether the robot's marker is in view now, or within a few seconds."""
        self.begin()
        self.wait_until(self.now() + self.settings.delay_seconds)
        for _ in range(_LOOKS):
            self.wait_until(self.now() + _LOOK_SECONDS)
            if self._sightings and self._sightings[-1].robot is not None:
                return True
        return False

    def track(self, start: float, end: float) -> Track | None:
        """Return the robot's path between two moments, or None if its marker was lost."""
        self.wait_until(end + self.settings.delay_seconds + _LOOK_SECONDS)
        sightings, self._filming = list(self._sightings), False
        seen = [each.seconds for each in sightings if each.robot is not None and start <= each.seconds <= end]
        if np.diff([start, *seen, end]).max() > min(LONGEST_GAP_SECONDS, _LEAST_SHARE_SEEN * (end - start)):
            return None
        return to_track(sightings, self.settings.marker_mm).between(start, end)

    def _take(self, frame: Frame, arrived: float) -> None:
        if self._filming:
            self._sightings.append(self._finder.look(frame, arrived - self.settings.delay_seconds))
