"""A camera that watches the robot's trials."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from host.camera.floor import to_track
from host.camera.freezes import FrozenPicture, Span, liveness, pauses_before_jumps
from host.camera.markers import Corners, Finder, Frame, Sighting
from host.camera.settings import CameraSettings
from host.camera.spares import find_spares
from host.camera.track import Track

LONGEST_GAP_SECONDS = 1.0  # a marker that is hidden for longer is lost
LONGEST_KEY_INTERVAL_SECONDS = 10.0
_LEAST_SHARE_SEEN = 0.5  # of a trial, which matters when that is short
_POLL_SECONDS, _POLLS = 0.1, 30
_EDGE_SECONDS = 0.1  # a frame this close to a trial's start or end counts as showing it


class Camera(ABC):
    """Looks for markers in each frame as it arrives, and notes when the frame was taken."""

    def __init__(self, settings: CameraSettings) -> None:
        self.settings = settings
        self.film_has_ended = False  # if it plays a file
        self._spares: list[Corners] = []  # remembered, so that none is mistaken for a robot that is out of view
        self._finder = Finder()
        self._sightings: list[Sighting] = []
        self._filming = False

    @abstractmethod
    def now(self) -> float:
        """Return the seconds on the clock by which frames are timed."""

    @abstractmethod
    def wait_until(self, moment: float) -> None:
        """Wait until that time, while frames keep arriving."""

    def begin(self) -> None:
        """Forget all frames so far, and look for markers in new ones until `track` is called."""
        self._finder, self._sightings, self._filming = Finder(self._spares), [], True

    def sees_robot(self) -> bool:
        """Whether the robot's marker is in view now, or within a few seconds."""
        self.begin()
        self.wait_until(self.now() + self.settings.delay_seconds)
        for _ in range(_POLLS):
            self.wait_until(self.now() + _POLL_SECONDS)
            if self._sightings and self._sightings[-1].prints:
                return True
        return False

    def track(self, start: float, end: float) -> Track | None:
        """Return the robot's path between two moments, or None if its marker was lost.

        Raise FrozenPicture or AmbiguousMarker if the film cannot be trusted.
        """
        try:
            # A marker that is hidden at the end is waited for, so that the gap can be bridged.
            while (path := self._path(start, end)) is None and self._shown_now() < end + LONGEST_GAP_SECONDS:
                self.wait_until(self.now() + _POLL_SECONDS)
            return path
        finally:
            self._filming = False

    def live_sightings(self, start: float, end: float) -> list[Sighting]:
        """Return the frames since `begin`, without repeats. Raise FrozenPicture if they froze in that interval."""
        self.wait_until(end + self.settings.delay_seconds + _POLL_SECONDS)
        while True:
            fresh, freezes, live_at = liveness(list(self._sightings))
            times = [each.seconds for each in fresh]
            if _is_too_long([*freezes, *_gaps(times)], start, end):
                raise FrozenPicture
            is_repeating = any(until > live_at for _, until in freezes)
            if live_at >= end - _EDGE_SECONDS or (self.film_has_ended and times[-1] >= end and not is_repeating):
                return fresh
            # If nothing moves, it takes two more key frames to tell a freeze from a still scene.
            is_arriving = not is_repeating and times[-1] > self._shown_now() - LONGEST_GAP_SECONDS
            if self._shown_now() > end + LONGEST_GAP_SECONDS + is_arriving * 2 * LONGEST_KEY_INTERVAL_SECONDS:
                raise FrozenPicture
            self.wait_until(self.now() + _POLL_SECONDS)

    def _path(self, start: float, end: float) -> Track | None:
        sightings = self.live_sightings(start, end)
        self._spares = [*self._spares, *find_spares([each.without(self._spares) for each in sightings])]
        sightings = [each.without(self._spares) for each in sightings]
        if _is_too_long(pauses_before_jumps(sightings), start, end):
            raise FrozenPicture
        seen = [each.seconds for each in sightings if each.robot is not None]
        if _is_too_long(_gaps(seen), start, end) or seen[-1] < end - _EDGE_SECONDS:
            return None
        path = to_track(sightings, self.settings.marker_mm)
        # The robot stands still outside its trial, so any movement during a gap at either end belongs to the trial.
        return replace(path, seconds=path.seconds.clip(start - _EDGE_SECONDS, end + _EDGE_SECONDS)).between(start, end)

    def _shown_now(self) -> float:
        """Return when a frame that arrives now was taken."""
        return self.now() - self.settings.delay_seconds

    def _take(self, frame: Frame, arrived: float, is_key: bool = True) -> None:
        if self._filming:
            self._sightings.append(self._finder.look(frame, arrived - self.settings.delay_seconds, is_key))


def _gaps(times: list[float]) -> Iterable[Span]:
    return pairwise([-np.inf, *times, np.inf])


def _is_too_long(gaps: Iterable[Span], start: float, end: float) -> bool:
    """Whether one of the gaps takes too much of the time between two moments to be bridged."""
    longest = min(LONGEST_GAP_SECONDS, _LEAST_SHARE_SEEN * (end - start))
    return any(min(until, end) - max(since, start) > longest for since, until in gaps)
