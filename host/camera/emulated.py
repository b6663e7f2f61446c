"""A camera that films an emulated robot, in emulated time."""

import threading
from collections.abc import Sequence
from typing import Any

from host.body.plant import Plant
from host.camera.base import Camera
from host.camera.scene import Pose, Scene
from host.camera.settings import CameraSettings
from host.support.errors import BadInput

FRAME_SECONDS = 1 / 30
_DELAY_SECONDS = 0.1


class EmulatedCamera(Camera):
    """Wraps an emulator's plant, and draws a frame whenever one is due.

    Its clock runs while the robot is driven and while the host waits for frames. They arrive late, as a webcam's do.
    """

    def __init__(self, settings: CameraSettings, plant: Any, scene: Scene) -> None:
        if not hasattr(plant, "pose"):
            raise BadInput(
                "The emulated camera needs to know where the robot is. Give the robot a plant whose `pose` is "
                "(x, y, heading), in metres and radians, or choose another --measure."
            )
        super().__init__(settings)
        self._plant: Plant = plant
        self._scene = scene
        self._lock = threading.RLock()  # the emulator's thread moves the plant, and the host's asks for frames
        self._seconds = self._next_frame = 0.0
        self._pose = self._true_pose()

    def now(self) -> float:
        return self._seconds

    def wait_until(self, moment: float) -> None:
        with self._lock:
            self._film_until(moment)

    def begin(self) -> None:
        with self._lock:
            self._plant.put_back()  # as the operator would
            self._pose = self._true_pose()
            super().begin()

    def move(self, actuators: Sequence[float | None], seconds: float) -> None:
        with self._lock:
            self._plant.move(actuators, seconds)
            if any(command is not None for command in actuators):
                self._pose = self._true_pose()
                self._film_until(self._seconds + seconds)

    def sense(self) -> Sequence[float]:
        with self._lock:
            return self._plant.sense()

    def put_back(self) -> None:
        """Leave the robot where it is. Under a camera, it is moved only before the filming begins."""

    def draw(self) -> Any:
        """Return the frame that shows the present moment."""
        return self._scene.frame(self._pose)

    def _true_pose(self) -> Pose:
        x, y, heading = self._plant.pose  # type: ignore[attr-defined]
        return x, y, heading

    def _film_until(self, moment: float) -> None:
        while self._next_frame <= moment:
            self._take(self.draw(), self._next_frame + _DELAY_SECONDS)
            self._next_frame += FRAME_SECONDS
        self._seconds = max(self._seconds, moment)
