"""Arguments and output that commands share."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

ControllerArgument = Annotated[
    Path, typer.Argument(metavar="CONTROLLER", help="A controller file, or a run for its current controller.")
]
TargetOption = Annotated[str, typer.Option("--target", help="A name from `gapwalk targets`, or your own folder.")]
PortOption = Annotated[
    str | None,
    typer.Option(
        "--port", help="The robot's port, socket://HOST:PORT, or `emulated`. Default: the one match by USB id."
    ),
]
CalibrationOption = Annotated[
    Path | None,
    typer.Option(
        "--calibration",
        help="A file of pins and levels, or `none` for the defaults. Default: the run's, or else calibration.toml.",
    ),
]
RobotOption = Annotated[
    str | None,
    typer.Option("--robot", help="A preset, an experiment file or a run. Default: the target's usual robot."),
]
MeasureOption = Annotated[
    str | None,
    typer.Option("--measure", help="What scores a robot trial: counters, typed, camera or FILE.py:FUNCTION."),
]
CameraOption = Annotated[
    str | None, typer.Option("--camera", help="A webcam's number, a stream's address or a video file. Default: 0.")
]
MarkerOption = Annotated[
    float | None, typer.Option("--marker-mm", help="The side of the marker's black square. Default: 80.")
]
CameraDelayOption = Annotated[
    float | None, typer.Option("--camera-delay", help="The seconds by which the camera's picture lags. Default: 0.1.")
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", help="A Dask scheduler's address, for a model robot's simulation.")
]
PhysicsOption = Annotated[bool, typer.Option("--physics", help="An emulated board drives the physics model.")]
RecordOption = Annotated[
    Path | None, typer.Option("--record", help="A CSV file for each tick's sensors, inputs and outputs.")
]
AutostartOption = Annotated[
    bool, typer.Option("--autostart", help="The robot sets off after a reset, and does not wait for its button.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
TraceOption = Annotated[bool, typer.Option("--trace", help="Log the bytes on the wire to standard error.")]


def show(as_json: bool, data: Mapping[str, object], text: str) -> None:
    """Print a command's result: `data` as JSON, or else `text`."""
    print(json.dumps(data) if as_json else text)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar on standard error, and yield a function to call with (done, total). A log gets one line instead."""
    if not sys.stderr.isatty():
        print(f"{description}...", file=sys.stderr, flush=True)
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
