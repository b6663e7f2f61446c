"""The settings that say which board and camera to use, and how to reach them."""

import shlex
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from host.camera.settings import CameraSettings, without_password

DEFAULTS = "none"  # in place of a calibration file


@dataclass(frozen=True)
class BoardSettings:
    """A command's target, port, calibration file and camera. None means that it was not given."""

    target: str | None = None
    port: str | None = None
    calibration: str | Path | None = None
    camera: str | None = None
    marker_mm: float | None = None
    camera_delay: float | None = None

    @property
    def camera_settings(self) -> CameraSettings:
        given: dict[str, Any] = {"source": self.camera, "marker_mm": self.marker_mm, "delay_seconds": self.camera_delay}
        return CameraSettings(**{name: value for name, value in given.items() if value is not None})

    def as_options(self) -> str:
        """Write the target as a command takes it. A run remembers its calibration, so that is left out."""
        return shlex.join(["--target", self.target or "TARGET"])

    def to_store(self) -> dict[str, Any]:
        """Return what a run stores, apart from the calibration. Runs get passed on, so a password is left out."""
        return asdict(replace(self, calibration=None, camera=self.camera and without_password(self.camera)))

    def updated(self, newer: "BoardSettings") -> Self:
        """Return a copy with each setting that `newer` gives."""
        return replace(self, **{name: value for name, value in asdict(newer).items() if value is not None})


def means_defaults(calibration: str | Path) -> bool:
    return str(calibration).lower() == DEFAULTS
