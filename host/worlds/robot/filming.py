"""Scoring a trial from a camera's track of it."""

import math
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import TYPE_CHECKING

from host.camera.track import Track
from host.errors import GapwalkError
from host.operator import Operator, OperatorCommand
from host.worlds.robot.monitor import VoidReason
from host.worlds.robot.scoring import FinishedTrial, Measurement, Outcome, Scorer

if TYPE_CHECKING:
    from host.camera.base import Camera

_PUT_BACK = "Put the robot back in the middle of the camera's view, with its marker uncovered, and press Enter."


class CameraScorer(Scorer):
    """Works out when a trial ran by the camera's clock, and has the robot score its path between those times.

    `score_track` takes the path and the trial's ticks. With no operator, as for an emulated robot, nobody is asked.
    """

    def __init__(
        self,
        camera: "Camera",
        score_track: Callable[[Track, int], dict[str, float]],
        tick_seconds: float,
        operator: Operator | None,
    ) -> None:
        self._camera, self._score_track, self._tick_seconds = camera, score_track, tick_seconds
        self._attendant = operator
        self._lost = False
        self._start_sent: float | None = None
        self._first_tick = math.inf

    def prepare(self) -> None:
        if self._lost and self._attendant:
            self._attendant.answer(_PUT_BACK)
        self._lost = False
        while not self._camera.sees_robot():
            unseen = "The camera does not see the robot's marker."
            if self._attendant is None:
                raise GapwalkError(f"{unseen} Try a larger --marker-mm.")
            self._attendant.answer(f"{unseen} `gapwalk doctor --camera` shows its view. {_PUT_BACK}")

    def note_start(self) -> None:
        self._start_sent, self._first_tick = self._camera.now(), math.inf

    def note_progress(self, counters: Mapping[str, int]) -> None:
        # Servos take a second to start, so START is too early. Each reply is somewhat late, so trust the earliest.
        if ticks := counters.get("ticks"):
            self._first_tick = min(self._first_tick, self._camera.now() - (ticks - 1) * self._tick_seconds)

    def __call__(self, trial: FinishedTrial) -> Outcome:
        start_sent, self._start_sent = self._start_sent, None
        if start_sent is None:
            return OperatorCommand.REPEAT  # an earlier host started it, and nobody filmed
        # An untethered brick is not asked while it runs, and sets off at once.
        start, ticks = self._first_tick if self._first_tick < math.inf else start_sent, trial.counters["ticks"]
        track = self._camera.track(start, start + ticks * self._tick_seconds)
        if track is None:
            self._lost = True
            return VoidReason.MARKER_LOST
        scenarios = self._score_track(track, ticks)
        return Measurement(fmean(scenarios.values()), scenarios if len(scenarios) > 1 else {}, track)
