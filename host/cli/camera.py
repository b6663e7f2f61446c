"""The commands marker and track."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from host.camera.settings import MARKER_MM, CameraSettings
from host.cli.common import JsonOption, show

SizeOption = Annotated[float, typer.Option("--marker-mm", help="The side of the marker's black square.")]


def marker(
    out: Annotated[Path, typer.Option(help="A .pdf, .png or .svg file.")] = Path("marker.pdf"),
    marker_mm: SizeOption = MARKER_MM,
    floor: Annotated[
        bool, typer.Option("--floor", help="The markers for the floor, for a camera at an angle.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a sheet to print, with the marker that the camera follows."""
    from host.camera.sheet import write_sheet

    write_sheet(out, CameraSettings(marker_mm=marker_mm).marker_mm, floor)
    show(as_json, {"sheet": str(out), "marker_mm": marker_mm}, f"Wrote {out}. Print it at 100%, on matt paper.")


def track(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="A film of the robot with its marker on top.")],
    marker_mm: SizeOption = MARKER_MM,
    fps: Annotated[
        float | None, typer.Option(help="The frames a second of a film that holds no times, such as .h264 or .mjpeg.")
    ] = None,
) -> None:
    """Print the robot's path as CSV, with a row for each frame that shows its marker."""
    from host.workflows.tracking import track_film

    path, frames = track_film(video, marker_mm, fps)
    print("seconds,x_m,y_m,heading_deg")
    for seconds, x, y, heading in zip(path.seconds, path.x_m, path.y_m, path.heading, strict=True):
        print(f"{seconds:.4f},{x:.4f},{y:.4f},{math.degrees(heading):.2f}")
    print(f"The marker is in {len(path.seconds):,} of {frames:,} frames.", file=sys.stderr)


COMMANDS: list[Callable[..., None]] = [marker, track]
