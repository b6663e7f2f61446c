"""The printed markers, and finding them in frames."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from host.camera.track import Floats
from host.errors import import_extra

cv2 = import_extra("cv2", "camera")

Frame = NDArray[np.uint8]  # grey, or in OpenCV's colours
Corners = Floats  # in pixels: a marker's front left, front right, rear right and rear left

ROBOT_ID = 0
FLOOR_IDS = (1, 2, 3, 4)
CELLS = 6  # along a marker's side, with its black border
_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
_FRAMES_BETWEEN_SCANS = 30


class Sighting(NamedTuple):
    """What one frame shows."""

    seconds: float
    size: tuple[int, int]  # of the frame: width and height
    robot: Corners | None
    floor: dict[int, Corners]  # by id; they are looked for in only some frames


def pattern(marker_id: int) -> Frame:
    """Return a marker with one pixel a cell. Its top edge is its front."""
    cells: Frame = cv2.aruco.generateImageMarker(_DICTIONARY, marker_id, CELLS)
    return cells


class Finder:
    """Finds the markers in one video's frames. For speed it looks first where the robot was last."""

    def __init__(self) -> None:
        parameters = cv2.aruco.DetectorParameters()
        parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        parameters.adaptiveThreshConstant = 12  # with the usual 7, a dim picture's noise gives thousands of outlines
        self._detector = cv2.aruco.ArucoDetector(_DICTIONARY, parameters)
        self._last: Corners | None = None
        self._frames = 0

    def look(self, frame: Frame, seconds: float) -> Sighting:
        scan_is_due, self._frames = self._frames % _FRAMES_BETWEEN_SCANS == 0, self._frames + 1
        found = [] if scan_is_due else self._near_last(frame)
        if all(marker_id != ROBOT_ID for marker_id, _ in found):
            found = self._detect(frame)
        robots = [corners for marker_id, corners in found if marker_id == ROBOT_ID]
        if (last := self._last) is not None:
            robots.sort(key=lambda corners: np.abs(corners - last).sum())  # a spare print may lie about
        if robots:
            self._last = robots[0]
        floor = {marker_id: corners for marker_id, corners in found if marker_id in FLOOR_IDS and scan_is_due}
        return Sighting(seconds, (frame.shape[1], frame.shape[0]), robots[0] if robots else None, floor)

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
