"""What gapwalk must be told about a camera."""

import re
from dataclasses import dataclass

from host.support.errors import BadInput

MARKER_MM = 80.0
MARKER_MM_LIMITS = (10.0, 1000.0)
MAX_DELAY_SECONDS = 10.0


@dataclass(frozen=True)
class CameraSettings:
    source: str = "0"  # a webcam's number, a stream's address or a video file
    marker_mm: float = MARKER_MM  # the side of the marker's black square
    delay_seconds: float = 0.1  # the latency: from when a frame is taken until it arrives

    def __post_init__(self) -> None:
        smallest, largest = MARKER_MM_LIMITS
        if not smallest <= self.marker_mm <= largest:
            raise BadInput(
                f"--marker-mm is {self.marker_mm:g}. Give the side of the marker's black square in millimetres, "
                f"from {smallest:g} to {largest:g}."
            )
        if not 0 <= self.delay_seconds <= MAX_DELAY_SECONDS:
            raise BadInput(f"--camera-delay is {self.delay_seconds:g}. Give seconds, from 0 to {MAX_DELAY_SECONDS:g}.")


def without_password(source: str) -> str:
    return re.sub("://.*@", "://", source)
