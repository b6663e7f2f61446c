"""A live picture for aiming the camera, with the robot's marker, its front and its path drawn in."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from host.camera.check import marker_pixels, marker_problem, outlined
from host.camera.markers import Finder, Frame, Sighting, cv2
from host.camera.scene import Pose, Scene
from host.camera.settings import CameraSettings
from host.camera.video import watching
from host.support.errors import GapwalkError

_FRAME_SECONDS, _RETRY_SECONDS = 0.15, 1.0
_LOST_SECONDS = 5.0  # with no frame
_PATH_FRAMES = 200
_EDGE_SHARE = 0.08  # of the picture's height
_SHOWN_WIDTH = 960
_BLUE = (255, 140, 0)

Frames = Generator[Frame, None, None]


class View(NamedTuple):
    jpeg: bytes  # empty if there is no picture
    advice: str
    is_good: bool = False  # trials could be measured so


def live_frames(settings: CameraSettings) -> Frames:
    """Yield the camera's newest frame whenever asked. Raise GapwalkError once it gives no more."""
    with watching(settings) as camera:
        opened_at = camera.now()
        while camera.now() - (camera.newest.seconds if camera.newest else opened_at) < _LOST_SECONDS:
            if camera.newest:
                yield camera.newest.frame
            else:
                time.sleep(_FRAME_SECONDS)
    raise GapwalkError("The camera gives no picture. Check its cable or Wi-Fi, and that no other program uses it.")


def emulated_frames(settings: CameraSettings, view_m: float, pose: Callable[[], Pose]) -> Frames:
    scene = Scene(settings.marker_mm, view_m=view_m)
    while True:
        yield scene.frame(pose())


class Viewfinder:
    """Keeps `view` up to date from a thread of its own, until it is closed. A camera that is lost is opened again."""

    def __init__(self, open_camera: Callable[[], Frames]) -> None:
        self.view = View(b"", "Switching the camera on...")
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(open_camera,), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()

    def join(self) -> None:
        """After `close`, wait until the camera can be opened again."""
        self._thread.join()

    def _run(self, open_camera: Callable[[], Frames]) -> None:
        while not self._closing.is_set():
            try:
                with closing(open_camera()) as frames:
                    self._follow(frames)
            except GapwalkError as error:
                self.view = View(b"", f"{error} Trying again...")
                self._closing.wait(_RETRY_SECONDS)

    def _follow(self, frames: Frames) -> None:
        path = deque[np.ndarray](maxlen=_PATH_FRAMES)
        for frame in frames:
            seen = Finder().look(frame, 0)  # a new one searches the whole frame, and so finds a spare at once
            if seen.robot is not None:
                path.append(seen.robot.mean(axis=0))
            self.view = view_of(frame, seen, np.array(path))
            if self._closing.wait(_FRAME_SECONDS):
                return


def view_of(frame: Frame, seen: Sighting, path: np.ndarray) -> View:
    picture = outlined(frame, seen)
    cv2.polylines(picture, [path.reshape(-1, 2).round().astype(np.int32)], False, _BLUE, 3)
    scale = _SHOWN_WIDTH / seen.size[0]
    shown = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    jpeg = cv2.imencode(".jpg", shown)[1].tobytes()
    if (problem := marker_problem(seen)) or seen.robot is None:
        return View(jpeg, problem)
    if min(seen.robot.min(), (seen.size - seen.robot).min()) < _EDGE_SHARE * seen.size[1]:
        return View(jpeg, "The marker is near the edge of the picture. Move the robot or the camera, to give it room.")
    return View(jpeg, f"The marker is {marker_pixels(seen.robot):.0f} pixels wide, which is enough.", is_good=True)
