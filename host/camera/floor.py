"""From pixels to metres on the floor, with no calibration.

Markers are squares that lie level. So the camera's slant is the perspective that makes them square again, and the
robot's marker then gives the scale. Points are complex numbers, with x to the right of the picture and y up.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from host.camera.markers import FLOOR_IDS, Corners, Sighting
from host.camera.track import Floats, Track
from host.support.errors import import_extra

Squares = NDArray[np.complex128]  # a row of four corners for each

ENOUGH_FLOOR_MARKERS = 3
_SQUARE = np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) / 2  # with a side of 1 and its front to +x
_MOST_SQUARES = 60
_REGULARISATION = 0.005  # pulls the fit towards a view from straight above where the markers say little


def to_track(sightings: Sequence[Sighting], marker_mm: float) -> Track:
    """Return the robot's pose in each frame that shows it; at least one must. The origin is the picture's centre."""
    seen = [each for each in sightings if each.robot is not None]
    robot = _points([each.robot for each in seen if each.robot is not None], seen[0].size)
    floor = floor_markers(sightings)
    # The robot's own marker rocks as it walks, so it is the second choice.
    level = _points(floor, seen[0].size) if len(floor) >= ENOUGH_FLOOR_MARKERS else robot
    squares = _from_above(robot, _fit_slant(level[:: len(level) // _MOST_SQUARES + 1]))
    sides = _sides(squares)
    places = squares.mean(axis=1) * marker_mm / 1000 / np.median(np.abs(sides))
    return Track(np.array([each.seconds for each in seen]), places.real, places.imag, np.unwrap(np.angle(sides)))


def floor_markers(sightings: Sequence[Sighting]) -> list[Corners]:
    """Return the median position of each floor marker that was seen."""
    views = [[each.floor[marker_id] for each in sightings if marker_id in each.floor] for marker_id in FLOOR_IDS]
    return [np.median(view, axis=0) for view in views if view]


def _points(markers: Sequence[Corners], size: tuple[int, int]) -> Squares:
    x, y = np.moveaxis((np.array(markers) - np.array(size) / 2) / max(size), -1, 0)
    points: Squares = x - 1j * y
    return points


def _from_above(points: Squares, slant: Floats) -> Squares:
    """Undo a slant, whose four numbers are those of a homography without its translation, rotation and scale."""
    far_x, far_y, stretch, shear = slant
    flat = points / (1 + far_x * points.real + far_y * points.imag)
    upright: Squares = flat + complex(stretch, shear) * flat.conj()
    return upright


def _sides(squares: Squares) -> NDArray[np.complex128]:
    """Return the side of the true square that fits each best, pointing from its rear to its front."""
    sides: NDArray[np.complex128] = squares @ _SQUARE.conj() / 2
    return sides


def _fit_slant(markers: Squares) -> Floats:
    """Find the slant that, once undone, leaves the markers as squares of one size."""

    def errors(slant: Floats) -> Floats:
        squares = _from_above(markers, slant)
        sides = _sides(squares)
        ideal = np.outer(sides / np.abs(sides), _SQUARE)
        misses = (squares - squares.mean(axis=1, keepdims=True)) / np.abs(sides).mean() - ideal
        return np.concatenate([misses.view(np.float64).ravel() / len(markers) ** 0.5, _REGULARISATION * slant])

    slant: Floats = import_extra("scipy.optimize", "camera").least_squares(errors, np.zeros(4)).x
    return slant
