"""Opening a webcam, a stream or a video file with OpenCV, and finding out when a file's frames were taken."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from host.camera.markers import Frame, cv2
from host.camera.settings import without_password
from host.support.errors import BadInput, GapwalkError

_WEBCAM_SIZE = (1280, 720)
_STREAM_TIMEOUT_MS = 5000
_FFMPEG_DEFAULT_FPS = 25  # which it reports for any file that gives no rate


@contextmanager
def opened(source: str) -> Iterator[Any]:
    """Yield OpenCV's capture of a webcam's number, a stream's address or a video file."""
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # silent. The function moved between versions
    if not (source.isdecimal() or "://" in source or Path(source).exists()):
        raise BadInput(f"--camera is {source}. Give a webcam's number, a stream's address or a video file.")
    capture = cv2.VideoCapture()
    try:
        if not connect(capture, source):
            if Path(source).is_file():
                raise BadInput(f"{source} is not a video that OpenCV can read. Save it as MP4 or AVI.")
            raise GapwalkError(
                f"The camera {without_password(source)} does not open. Check that it is on and that no other program "
                "uses it, or name it with --camera: a webcam's number, from 0, or a stream's address with any password."
            )
        yield capture
    finally:
        capture.release()


def connect(capture: Any, source: str) -> bool:
    """Open the source, or open it again, and return whether that worked."""
    if "://" in source:
        options = [
            *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _STREAM_TIMEOUT_MS),
            *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, _STREAM_TIMEOUT_MS),
            *(cv2.CAP_PROP_N_THREADS, 1),  # each further thread of the decoder holds one frame back
        ]
        return bool(capture.open(source, cv2.CAP_FFMPEG, options))
    if Path(source).is_file():
        # In a relative name, FFmpeg takes what comes before a colon for a protocol.
        return bool(capture.open(str(Path(source).absolute()), cv2.CAP_FFMPEG))
    is_open = capture.open(int(source[:4]) if source.isdecimal() else source)
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # uncompressed, USB 2 gives 10 frames a second
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, _WEBCAM_SIZE[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _WEBCAM_SIZE[1])
    return bool(is_open)


def read_frame(capture: Any) -> Frame | None:
    ok, frame = capture.read()
    return frame if ok else None


def is_key_frame(capture: Any) -> bool:
    """Whether the frame just read was coded on its own, and not as a change to other frames."""
    return capture.get(cv2.CAP_PROP_FRAME_TYPE) not in (ord("P"), ord("B"))


def timed_frames(capture: Any, path: Path, advice: str, fps: float | None = None) -> Iterator[tuple[Frame, float]]:
    """Return a file's frames, each with its seconds since the first.

    Without `fps` the times are the file's own, since a phone's frame rate varies. If it has none, raise BadInput with
    this `advice`.
    """
    if fps is not None:
        return zip(_frames(capture), (number / fps for number in count()), strict=False)
    # A bare sequence of pictures, such as .h264 or .mjpeg, has no length, and FFmpeg makes up its rate.
    if capture.get(cv2.CAP_PROP_FRAME_COUNT) <= 0 and capture.get(cv2.CAP_PROP_FPS) == _FFMPEG_DEFAULT_FPS:
        raise BadInput(f"{path} does not say when its frames were taken. {advice}")
    return _with_own_times(capture, path, advice)


def _frames(capture: Any) -> Iterator[Frame]:
    while (frame := read_frame(capture)) is not None:
        yield frame


def _with_own_times(capture: Any, path: Path, advice: str) -> Iterator[tuple[Frame, float]]:
    with path.open("rb") as file:
        is_avi = file.read(12).endswith(b"AVI ")
    stamps: list[float] = []
    for frame in _frames(capture):
        stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if stamps and stamp == 0 and is_avi:  # the decoder loses the last timestamps, but an AVI's rate is fixed
            stamp = stamps[-1] + 1 / capture.get(cv2.CAP_PROP_FPS)
        if not stamps or stamp > stamps[-1]:
            yield frame, stamp - (stamps or [stamp])[0]
        elif stamp < stamps[-1] or stamps[-2:] == [stamp, stamp]:  # a single repeated timestamp only skips that frame
            raise BadInput(f"{path} does not say when all its frames were taken. {advice}")
        stamps.append(stamp)
