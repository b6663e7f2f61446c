"""Finding the robot's path in a film."""

from pathlib import Path

from host.camera.floor import to_track
from host.camera.settings import CameraSettings
from host.camera.track import Track
from host.camera.video import read_video
from host.support.errors import BadInput


def track_film(video: Path, marker_mm: float, fps: float | None) -> tuple[Track, int]:
    """Return the path of the robot's marker, and how many frames the film has."""
    settings, sightings = CameraSettings(marker_mm=marker_mm), read_video(video, fps)
    if all(each.robot is None for each in sightings):
        raise BadInput(
            f"None of the {len(sightings):,} frames of {video} shows the robot's marker. It must be whole, sharp and "
            "not mirrored, with a white margin. `gapwalk marker` makes one."
        )
    return to_track(sightings, settings.marker_mm), len(sightings)
