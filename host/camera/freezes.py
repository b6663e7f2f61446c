"""Telling a frozen picture from a robot that stands still.

A sensor's noise makes each picture differ from all before it. Video compression hides that noise, so a still scene may
give the same picture for seconds. But a key frame is encoded anew, and two of those match only if the picture froze.
Every frame of a webcam or a JPEG stream is a key frame.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from host.camera.markers import Corners, Sighting, is_among, sides_apart
from host.support.errors import GapwalkError

Span = tuple[float, float]  # from and until, in seconds

_STILL_SIDES = 0.04  # a marker that has shifted by less than this fraction of its side has not moved
_JUMP_SIDES, _AFTER_JUMP_SECONDS = 0.5, 0.25


class FrozenPicture(GapwalkError):
    """The camera kept sending the same picture, or sent none."""

    def __init__(self) -> None:
        super().__init__(
            "The camera's picture is frozen, or has stopped arriving. Restart the camera or its app, and check its "
            "cable or Wi-Fi."
        )


class Liveness(NamedTuple):
    """What a film shows about the camera that took it."""

    fresh: list[Sighting]  # all but the key frames that repeat an earlier one
    freezes: list[Span]
    live_at: float  # the last moment at which the camera is known to have worked


def liveness(sightings: Sequence[Sighting]) -> Liveness:
    """Find when the picture was live. A moving marker proves that, and so does a key frame that is new."""
    fresh, freezes, known = list[Sighting](), list[Span](), set[int]()
    live_at = last_key = -math.inf
    places: Sequence[Corners] = ()
    for each in sightings:
        if each.is_key and each.fingerprint in known:
            freezes.append((live_at, each.seconds))
        else:
            if not fresh or not all(is_among(corners, places, _STILL_SIDES) for corners in each.prints):
                live_at, places = each.seconds, each.prints
            if each.is_key:  # the picture changed at some time since the last one, and may have frozen after that
                live_at = max(live_at, last_key)
                known.add(each.fingerprint)
            fresh.append(each)
        last_key = each.seconds if each.is_key else last_key
    return Liveness(fresh, freezes, live_at)


def pauses_before_jumps(sightings: Sequence[Sighting]) -> Iterator[Span]:
    """Yield each interval in which the robot seemed to stand still, and then was somewhere else one frame later.

    That is how a freeze ends, even one in which an encoder made every frame look new.
    """
    since, place = 0.0, None
    for number, (before, after) in enumerate(pairwise(sightings), start=1):
        if before.robot is None:
            continue
        if place is None or sides_apart(before.robot, place) > _STILL_SIDES:
            since, place = before.seconds, before.robot
        if after.robot is not None and (step := sides_apart(before.robot, after.robot)) > _JUMP_SIDES:
            # A robot that really sets off so fast keeps going.
            soon = after.seconds + max(_AFTER_JUMP_SECONDS, after.seconds - before.seconds)
            later = (each.robot for each in sightings[number:] if each.seconds >= soon and each.robot is not None)
            if sides_apart(after.robot, next(later, after.robot)) < step / 2:
                yield since, after.seconds
