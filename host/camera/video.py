"""Looking for the markers in a video file, or in what a real camera sees."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from host.camera.base import LONGEST_KEY_INTERVAL_SECONDS, Camera
from host.camera.capture import connect, is_key_frame, opened, read_frame, timed_frames
from host.camera.markers import Finder, Frame, Sighting
from host.camera.settings import CameraSettings
from host.camera.spares import find_spares
from host.support.errors import BadInput

_REOPEN_SECONDS = 0.5
_GIVE_FPS = "Give the frame rate at which it was filmed, as in --fps 30."
_SAVE_WITH_TIMES = (
    "To use it as --camera, save it with its frame rate, as in `ffmpeg -r 30 -i FILM film.mp4`. "
    "`gapwalk track FILM --fps 30` reads it as it is."
)


def read_video(path: Path, fps: float | None = None) -> list[Sighting]:
    """Look for the robot's marker in every frame of a file. `fps` replaces the file's own times."""
    if not path.is_file():
        raise BadInput(f"There is no video file {path}. Check the path.")
    if fps is not None and not 0 < fps < math.inf:
        raise BadInput(f"--fps is {fps:g}. Give the frame rate at which the film was taken, such as 30.")
    finder = Finder()
    with opened(str(path)) as capture:
        sightings = [finder.look(frame, seconds) for frame, seconds in timed_frames(capture, path, _GIVE_FPS, fps)]
    spares = find_spares(sightings)
    return [each.without(spares) for each in sightings]


class Arrival(NamedTuple):
    """A frame, and when it arrived."""

    frame: Frame
    seconds: float
    is_key: bool


class LiveCamera(Camera):
    """A real camera. `watching` runs it.

    A driver buffers unread frames, and delivers them seconds late. So one thread only reads and timestamps frames, and
    another looks for markers in the newest.
    """

    def __init__(self, settings: CameraSettings) -> None:
        super().__init__(settings)
        self.newest: Arrival | None = None
        self.closing = threading.Event()
        self._newest_key: Arrival | None = None
        self._arrived = threading.Event()
        self._bad_film: BadInput | None = None

    def now(self) -> float:
        return time.monotonic()

    def wait_until(self, moment: float) -> None:
        time.sleep(max(moment - self.now(), 0))
        if self._bad_film:
            raise self._bad_film

    def read_frames(self, capture: Any) -> None:
        """Read a webcam or a stream until the camera is closed, and open it again whenever it fails."""
        while not self.closing.is_set():
            if (frame := read_frame(capture)) is not None:
                self._hand_over(frame, is_key_frame(capture))
            elif not self.closing.wait(_REOPEN_SECONDS):
                connect(capture, self.settings.source)

    def play_film(self, capture: Any, frames: Iterator[tuple[Frame, float]]) -> None:
        """Play a file once, in real time."""
        began = self.now()
        try:
            for frame, seconds in frames:
                if self.closing.wait(began + seconds - self.now()):
                    break
                self._hand_over(frame, is_key_frame(capture))
        except BadInput as error:
            self._bad_film = error
        self.film_has_ended = True

    def find_markers(self) -> None:
        looked_at = -math.inf
        while not self.closing.is_set():
            self._arrived.wait(0.1)
            self._arrived.clear()
            for arrival in (self._newest_key, self.newest):  # only key frames can show a freeze, so none is skipped
                if arrival is not None and arrival.seconds > looked_at:
                    self._take(*arrival)
                    looked_at = arrival.seconds

    def _hand_over(self, frame: Frame, is_key: bool) -> None:
        now, last_key = self.now(), self._newest_key
        # Some streams have no key frames, and renew their picture bit by bit.
        is_key = is_key or last_key is None or now - last_key.seconds > LONGEST_KEY_INTERVAL_SECONDS
        arrival = Arrival(frame, now, is_key)
        self._newest_key, self.newest = arrival if is_key else last_key, arrival
        self._arrived.set()


@contextmanager
def watching(settings: CameraSettings) -> Iterator[LiveCamera]:
    """Open the camera, and read from it until the context ends."""
    camera, path = LiveCamera(settings), Path(settings.source)
    with opened(settings.source) as capture:
        if path.is_file():
            read = partial(camera.play_film, capture, timed_frames(capture, path, _SAVE_WITH_TIMES))
        else:
            read = partial(camera.read_frames, capture)
        threads = [threading.Thread(target=work, daemon=True) for work in (read, camera.find_markers)]
        for thread in threads:
            thread.start()
        try:
            yield camera
        finally:
            camera.closing.set()
            for thread in threads:
                thread.join()
