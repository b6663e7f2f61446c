"""Checking that the marker moves as the robot does, with its arrow to the front.

To the camera, a marker that is fixed on at an angle looks just like a robot that walks at that angle. A spare print,
or a frozen picture in a stream that keeps running, looks like a robot that stands. A simulation of the same
controller can confirm what the camera saw, and so can the operator.
"""

import cmath
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from host.camera.track import Track
from host.operator.base import Operator
from host.operator.events import Notice
from host.operator.questions import DidRobotStop, IsMarkerStraight, Question
from host.support.errors import NoOperator
from host.trials.monitor import VoidReason

ScoreTrack = Callable[[Track, int], dict[str, float]]  # is given a path and the trial's ticks
Simulate = Callable[[Sequence[int], int], Track | None]  # is given parameters and ticks, and returns the path if it can

_TOLERANCE_DEGREES = 20  # which costs 6% of a speed
_LEAST_M, _LEAST_M_S = 0.02, 0.005  # less motion than this has no direction
_LAST_SECONDS, _STILL_M, _STILL_DEGREES = 1.0, 0.003, 2


class MarkerCheck:
    """Compares trials with their simulation, and asks the operator once about each kind of difference."""

    def __init__(self, score_track: ScoreTrack, simulate: Simulate, operator: Operator) -> None:
        self._score_track, self._simulate, self._operator = score_track, simulate, operator
        self._may_stand = False
        self._is_straight = False
        self._is_likely_straight = False  # a trial went towards its goal, but there was no simulation to compare with

    def objection(self, track: Track, parameters: Sequence[int], ticks: int) -> VoidReason | None:
        """Return why this trial's score must not be kept, or None if it may."""
        if not self._may_stand and _ends_still(track) and self._stop_is_false(parameters, ticks):
            return VoidReason.MOTION_UNSEEN
        return None if self._is_straight else self._check_arrow(track, parameters, ticks)

    def _stop_is_false(self, parameters: Sequence[int], ticks: int) -> bool:
        if (simulated := self._simulate(parameters, ticks)) is None or _ends_still(simulated):
            return False
        finding = "The camera saw no motion in the trial's last second. In simulation, the robot is moving then."
        self._may_stand = self._ask(finding, DidRobotStop()) is not False
        return not self._may_stand

    def _check_arrow(self, track: Track, parameters: Sequence[int], ticks: int) -> VoidReason | None:
        if (seen := self._direction(track, ticks)) is None:
            return None
        simulated = self._simulate(parameters, ticks)
        expected = self._direction(simulated, ticks) if simulated else None
        degrees = math.degrees(math.remainder(seen - (expected or 0), math.tau))
        if abs(degrees) <= _TOLERANCE_DEGREES:
            self._is_straight, self._is_likely_straight = expected is not None, True
            return None
        finding = _finding(degrees, "its goal" if expected is None else "the way that it goes in simulation")
        answer = self._ask(finding, IsMarkerStraight(degrees))
        if answer is None:
            if not self._is_likely_straight:
                return VoidReason.MARKER_IN_DOUBT
            self._operator.tell(Notice("An earlier trial went the way of the arrow, so the score is kept."))
        self._is_straight = answer is not False
        return None if self._is_straight else VoidReason.MARKER_TURNED

    def _ask(self, finding: str, question: Question[bool]) -> bool | None:
        """Tell the operator a finding, and return their answer, or None if nobody is there."""
        self._operator.tell(Notice(finding))
        try:
            return bool(self._operator.ask(question))
        except NoOperator:
            return None

    def _direction(self, track: Track, ticks: int) -> float | None:
        """Return the radians from the robot's goal to the way that it moved, or None if it barely moved."""
        moved = self._progress(track.straightened(), ticks).sum()
        # A walk at 1 m/s gives the unit of the scores. Scores that ignore the arrow have none, and cannot be wrong.
        steady = Track(track.seconds, track.seconds - track.seconds[0], *np.zeros((2, len(track.seconds))))
        unit = np.abs(self._progress(steady, ticks)).sum()
        is_clear = unit > 0 and abs(moved) / unit > max(_LEAST_M_S, _LEAST_M / track.duration)
        return cmath.phase(moved) if is_clear else None

    def _progress(self, track: Track, ticks: int) -> np.ndarray:
        """Return each scenario's progress as a complex number: towards its goal, and to the left of that.

        Only the robot's scoring knows the goals, so the path is scored with the arrow turned each of four ways.
        """
        turned = (replace(track, heading=track.heading + quarter * math.pi / 2) for quarter in range(4))
        ahead, left, behind, right = np.array([list(self._score_track(each, ticks).values()) for each in turned])
        return np.asarray(ahead - behind + 1j * (left - right))


def _ends_still(track: Track) -> bool:
    ends = track.at(track.seconds[-1] - np.array([_LAST_SECONDS, 0]))
    return math.hypot(*np.diff(ends.x_m), *np.diff(ends.y_m)) < _STILL_M and abs(ends.turn_degrees) < _STILL_DEGREES


def _finding(degrees: float, reference: str) -> str:
    side, turn = ("left", "anticlockwise") if degrees > 0 else ("right", "clockwise")
    return (
        f"Going by the marker's arrow, the robot moved {abs(degrees):.0f} degrees to the {side} of {reference}. "
        f"Either it really walks like that, or the marker must be turned that far {turn}, seen from above."
    )
