"""The printed markers, and finding them in frames."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from host.camera.track import Floats
from host.support.errors import import_extra

cv2 = import_extra("cv2", "camera")

Frame = NDArray[np.uint8]  # grey, or in OpenCV's colours
Corners = Floats  # in pixels: a marker's front left, front right, rear right and rear left

ROBOT_ID = 0
FLOOR_IDS = (1, 2, 3, 4)
CELLS = 6  # along a marker's side, with its black border
_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_FRAMES_BETWEEN_SCANS = 30
_FRAMES_BETWEEN_EARLY_SCANS = 5  # until the marker moves, since it may be a spare print
_SAME_PLACE_SIDES = 0.1


class Sighting(NamedTuple):
    """What one frame shows."""

    seconds: float
    size: tuple[int, int]  # of the frame: width and height
    prints: list[Corners]  # each printed copy of the robot's marker: the one on the robot, and any spares
    floor: dict[int, Corners]  # by id; they are looked for in only some frames
    fingerprint: int  # the same for frames that show the very same picture
    is_key: bool  # the frame was coded on its own, and not as a change to others

    @property
    def robot(self) -> Corners | None:
        """The robot's marker, if just one print of it is in view."""
        return self.prints[0] if len(self.prints) == 1 else None

    def without(self, spares: Sequence[Corners]) -> "Sighting":
        return self._replace(prints=[each for each in self.prints if not is_among(each, spares)])


def sides_apart(one: Corners, other: Corners) -> float:
    """Return how far a marker's corners are from another's, on average, in lengths of its side."""
    return float(np.linalg.norm(one - other, axis=1).mean() / np.linalg.norm(one[0] - one[1]))


def is_among(marker: Corners, places: Sequence[Corners], within_sides: float = _SAME_PLACE_SIDES) -> bool:
    """Whether a marker lies at one of these places, facing the same way."""
    return any(sides_apart(marker, place) <= within_sides for place in places)


def pattern(marker_id: int) -> Frame:
    """Return a marker with one pixel a cell. Its top edge is its front."""
    cells: Frame = cv2.aruco.generateImageMarker(_DICTIONARY, marker_id, CELLS)
    return cells


class Finder:
    """Finds the markers in one video's frames. For speed it looks first where the robot was last.

    It ignores the prints of the robot's marker that lie at `spares`.
    """

    def __init__(self, spares: Sequence[Corners] = ()) -> None:
        parameters = cv2.aruco.DetectorParameters()
        parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        parameters.adaptiveThreshConstant = 12  # with the usual 7, a dim picture's noise gives thousands of outlines
        self._detector = cv2.aruco.ArucoDetector(_DICTIONARY, parameters)
        self._spares = spares
        self._first: Corners | None = None
        self._last: Corners | None = None
        self._has_moved = self._saw_several = False
        self._frames = 0

    def look(self, frame: Frame, seconds: float, is_key: bool = True) -> Sighting:
        interval = _FRAMES_BETWEEN_SCANS if self._has_moved else _FRAMES_BETWEEN_EARLY_SCANS
        scan_is_due, self._frames = self._frames % interval == 0, self._frames + 1
        found = [] if scan_is_due or self._saw_several else self._near_last(frame)
        if not (prints := self._prints(found)):
            prints = self._prints(found := self._detect(frame))
        if prints:
            self._first, self._last = prints[0] if self._first is None else self._first, prints[0]
            self._has_moved |= not is_among(self._last, [self._first])
            self._saw_several |= len(prints) > 1
        floor = {marker_id: corners for marker_id, corners in found if marker_id in FLOOR_IDS and scan_is_due}
        return Sighting(seconds, (frame.shape[1], frame.shape[0]), prints, floor, _fingerprint(frame, prints), is_key)

    def _prints(self, found: list[tuple[int, Corners]]) -> list[Corners]:
        return [each for marker_id, each in found if marker_id == ROBOT_ID and not is_among(each, self._spares)]

    def _near_last(self, frame: Frame) -> list[tuple[int, Corners]]:
        if self._last is None:
            return []
        centre, reach = self._last.mean(axis=0), 1.2 * np.ptp(self._last, axis=0).max()
        (left, top), (right, bottom) = np.maximum(centre - reach, 0).astype(int), (centre + reach).astype(int)
        window = frame[top:bottom, left:right]
        offset = np.array([left, top])
        return [(marker_id, corners + offset) for marker_id, corners in self._detect(window)] if window.size else []

    def _detect(self, picture: Frame) -> list[tuple[int, Corners]]:
        outlines: Any
        outlines, ids, _ = self._detector.detectMarkers(picture)
        return [(int(ids.flat[i]), outline.reshape(4, 2).astype(np.float64)) for i, outline in enumerate(outlines)]


def _fingerprint(frame: Frame, prints: Sequence[Corners]) -> int:
    """Hash the picture and where its markers are. The top and the bottom are left out, since a clock may run there."""
    edge = len(frame) // 5
    return zlib.crc32(frame[edge : len(frame) - edge : 4].tobytes() + np.array(prints).tobytes())
