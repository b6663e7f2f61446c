"""Setting up what scores the robot's trials: its counters, the operator, a user's function or a camera."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from host.boards.board import Board
from host.camera.settings import CameraSettings
from host.camera.track import Track
from host.errors import BadInput
from host.files import validate
from host.robot import Plant
from host.robots.drawing import scenery_of
from host.robots.loaded import LoadedRobot
from host.usercode import anchor, is_reference
from host.worlds.robot.filming import CameraScorer
from host.worlds.robot.scoring import Scorer
from host.worlds.robot.settings import TrialSettings
from host.worlds.scales import CAMERA

_VIEW_MARGIN = 1.1


def checked_measure(text: str | None) -> str | None:
    """Return a --measure in the form that [trials] has."""
    choice = anchor(text, Path.cwd()) if text is None or is_reference(text) else text.lower()
    return validate(TrialSettings, {"measure": choice}, "The options").measure


@contextmanager
def open_scorer(
    measure: str | None, camera: CameraSettings, robot: LoadedRobot | None, ticks: int, board: Board
) -> Iterator[Scorer]:
    """Yield the scorer for trials of this many ticks on this board."""
    if measure != CAMERA:
        yield Scorer(measure, board.operator)
        return
    if robot is None:
        raise BadInput("The camera must know the robot. Name a controller, and have its robot's Python at hand.")
    tick_seconds = robot.network.tick_ms / 1000
    robot.score_track(Track(np.array([0, ticks * tick_seconds]), *np.zeros((3, 2))), ticks)  # a dry run
    if emulated := board.emulated_robot:
        from host.camera.emulated import EmulatedCamera
        from host.camera.scene import Scene

        emulated.plant = filming = EmulatedCamera(
            camera, emulated.plant, Scene(camera.marker_mm, *_view(emulated.plant, robot.camera_view_m))
        )
        yield CameraScorer(filming, robot.score_track, tick_seconds, None)
    elif board.emulated:
        raise BadInput("The camera cannot see a robot that another gapwalk emulates. Use --port emulated.")
    else:
        from host.camera.video import watching

        with watching(camera) as live:
            yield CameraScorer(live, robot.score_track, tick_seconds, board.operator)


def _view(plant: Plant, open_floor_m: float) -> tuple[tuple[float, float], float]:
    """Return the middle and the height in metres of a view of the whole arena, or of a patch of open floor."""
    lines = scenery_of(plant)
    if not lines:
        return (0, 0), open_floor_m
    points = np.concatenate(lines)
    (x, y), (width, height) = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
    return (x, y), _VIEW_MARGIN * max(height, width * 9 / 16)
