"""Frames from a webcam, a phone's stream or a video file."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from host.camera.base import Camera
from host.camera.markers import Finder, Frame, Sighting, cv2
from host.camera.settings import CameraSettings, without_password
from host.errors import BadInput, GapwalkError

_WEBCAM_SIZE = (1280, 720)
_STREAM_PATIENCE_MS = 5000
_REOPEN_SECONDS = 0.5


def read_video(path: Path) -> Iterator[Sighting]:
    """Look for the markers in every frame of a file. Times are the file's own, since a phone's frames are uneven."""
    if not path.is_file():
        raise BadInput(f"There is no video file {path}. Check the path.")
    finder = Finder()
    with _opened(str(path)) as capture:
        while (frame := _read(capture)) is not None:
            yield finder.look(frame, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)


class LiveCamera(Camera):
    """A real camera. `watching` runs it.

    A driver keeps the frames that nobody reads, and hands them over seconds late. So one thread does nothing but read
    and time them, and another looks for markers in the newest.
    """

    def __init__(self, settings: CameraSettings) -> None:
        super().__init__(settings)
        self.newest: tuple[Frame, float] | None = None  # with its time of arrival
        self.closing = threading.Event()
        self._arrived = threading.Event()

    def now(self) -> float:
        return time.monotonic()

    def wait_until(self, moment: float) -> None:
        time.sleep(max(moment - self.now(), 0))

    def read_frames(self, capture: Any) -> None:
        """Read until the camera is closed. A file is played once, at its own pace; any other source is reopened."""
        is_file, began = Path(self.settings.source).is_file(), self.now()
        while not self.closing.is_set():
            frame = _read(capture)
            if frame is not None:
                if is_file:
                    self.closing.wait(began + capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 - self.now())
                self.newest = frame, self.now()
                self._arrived.set()
            elif not self.closing.wait(_REOPEN_SECONDS) and not is_file:
                _open(capture, self.settings.source)

    def find_markers(self) -> None:
        last = None
        while not self.closing.is_set():
            self._arrived.wait(0.1)
            self._arrived.clear()
            if (newest := self.newest) is not None and newest is not last:
                self._take(*newest)
                last = newest


@contextmanager
def watching(settings: CameraSettings) -> Iterator[LiveCamera]:
    camera = LiveCamera(settings)
    with _opened(settings.source) as capture:
        threads = [
            threading.Thread(target=camera.read_frames, args=(capture,), daemon=True),
            threading.Thread(target=camera.find_markers, daemon=True),
        ]
        for thread in threads:
            thread.start()
        try:
            yield camera
        finally:
            camera.closing.set()
            for thread in threads:
                thread.join()


@contextmanager
def _opened(source: str) -> Iterator[Any]:
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # silent. The function moved between versions
    if not (source.isdecimal() or "://" in source or Path(source).exists()):
        raise BadInput(f"--camera is {source}. Give a webcam's number, a stream's address or a video file.")
    capture = cv2.VideoCapture()
    try:
        if not _open(capture, source):
            if Path(source).is_file():
                raise BadInput(f"{source} is no video that OpenCV can read. Save it as MP4 or AVI.")
            raise GapwalkError(
                f"The camera {without_password(source)} does not open. Check that it is on and that no other program "
                "uses it, or name it with --camera: a webcam's number, from 0, or a stream's address with any password."
            )
        yield capture
    finally:
        capture.release()


def _open(capture: Any, source: str) -> bool:
    if "://" in source:
        patience = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _STREAM_PATIENCE_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC]
        return bool(capture.open(source, cv2.CAP_FFMPEG, [*patience, _STREAM_PATIENCE_MS]))
    if Path(source).is_file():
        return bool(capture.open(source, cv2.CAP_FFMPEG))
    opened = capture.open(int(source[:4]) if source.isdecimal() else source)
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # uncompressed, USB 2 gives 10 frames a second
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, _WEBCAM_SIZE[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _WEBCAM_SIZE[1])
    return bool(opened)


def _read(capture: Any) -> Frame | None:
    ok, frame = capture.read()
    return frame if ok else None
