"""Drawing what a camera would see of a marker on the floor. It is as noisy, blurred and tilted as a cheap webcam."""

import math
from collections.abc import Mapping
from itertools import cycle

import numpy as np

from host.camera.markers import CELLS, ROBOT_ID, Frame, cv2, pattern
from host.camera.track import Floats

Pose = tuple[float, float, float]  # x and y in metres, and the heading in radians

_USUAL_SIZE, _FULL_HD, _WIDEST_USUAL_VIEW_M = (1280, 720), (1920, 1080), 2.5
_FOCAL_LENGTH = 1000 / 720  # in heights of the picture
_FLOOR_GREY, _INK, _PAPER, _NOISE = 120, 35, 215, 4
_PIXELS_A_CELL = 16
_OVERSAMPLING = 3


class Scene:
    """A floor under a camera that looks at `centre`, and shows about `view_m` from the picture's top to bottom."""

    def __init__(
        self,
        marker_mm: float,
        centre: tuple[float, float] = (0, 0),
        view_m: float = 1.8,
        tilt_degrees: float = 5,
        floor_markers: Mapping[int, Pose] = {},
    ) -> None:
        self._marker_m, distance, tilt = marker_mm / 1000, view_m * _FOCAL_LENGTH, math.radians(tilt_degrees)
        width, height = self._size = _USUAL_SIZE if view_m <= _WIDEST_USUAL_VIEW_M else _FULL_HD
        lens = np.array([[_FOCAL_LENGTH * height, 0, width / 2], [0, _FOCAL_LENGTH * height, height / 2], [0, 0, 1]])
        view = np.array([[1, 0, 0], [0, -math.cos(tilt), 0], [0, math.sin(tilt), distance]])
        self._floor_to_pixels = lens @ view @ _placing((-centre[0], -centre[1], 0))
        self._prints = {marker_id: _printed(marker_id) for marker_id in (ROBOT_ID, *floor_markers)}
        self._rng = np.random.default_rng(0)
        floors = [self._noisy(np.full((height, width), _FLOOR_GREY)) for _ in range(3)]
        for floor in floors:
            for marker_id, pose in floor_markers.items():
                self._draw(floor, marker_id, pose)
        self._floors = cycle(floors)

    def frame(self, robot: Pose | None) -> Frame:
        """Draw the robot's marker at this pose. With None it is hidden."""
        frame = next(self._floors).copy()
        frame[:, 0] = self._noisy(frame[:, 0])  # a live camera never repeats a picture
        if robot is not None:
            self._draw(frame, ROBOT_ID, robot)
        return frame

    def _draw(self, frame: Frame, marker_id: int, pose: Pose) -> None:
        sheet = self._prints[marker_id]
        side, step = len(sheet), self._marker_m / CELLS / _PIXELS_A_CELL
        middle = step * (side - 1) / 2
        # The sheet's top is the robot's front.
        to_pixels = self._floor_to_pixels @ _placing(pose) @ [[0, -step, middle], [-step, 0, middle], [0, 0, 1]]
        corners = to_pixels @ [[0, side, side, 0], [0, 0, side, side], [1, 1, 1, 1]]
        if corners[2].min() <= 0:
            return
        outline = (corners[:2] / corners[2]).T
        left, top = np.clip(outline.min(axis=0) - 3, 0, self._size).astype(int)
        right, bottom = np.clip(outline.max(axis=0) + 3, 0, self._size).astype(int)
        if left == right or top == bottom:
            return
        # Drawn large and then shrunk, so that each pixel is the mean of what falls on it.
        size, zoom = np.array([right - left, bottom - top]), _OVERSAMPLING
        enlarge = np.array([[zoom, 0, zoom // 2 - zoom * left], [0, zoom, zoom // 2 - zoom * top], [0, 0, 1]])
        large = cv2.warpPerspective(sheet, enlarge @ to_pixels, zoom * size, borderValue=_FLOOR_GREY)
        patch = cv2.resize(large, size, interpolation=cv2.INTER_AREA)
        frame[top:bottom, left:right] = self._noisy(cv2.GaussianBlur(patch, (0, 0), 0.7))

    def _noisy(self, picture: Frame) -> Frame:
        noisy: Frame = (picture + _NOISE * self._rng.standard_normal(picture.shape, np.float32)).astype(np.uint8)
        return noisy


def _placing(pose: Pose) -> Floats:
    x, y, heading = pose
    return np.array([[math.cos(heading), -math.sin(heading), x], [math.sin(heading), math.cos(heading), y], [0, 0, 1]])


def _printed(marker_id: int) -> Frame:
    """Return the marker with a white margin of one cell."""
    cells = np.where(np.pad(pattern(marker_id), 1, constant_values=255), _PAPER, _INK).astype(np.uint8)
    return cells.repeat(_PIXELS_A_CELL, axis=0).repeat(_PIXELS_A_CELL, axis=1)
