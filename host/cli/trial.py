"""The command trial."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from host.cli.common import (
    CalibrationOption,
    CameraDelayOption,
    CameraOption,
    JsonOption,
    MarkerOption,
    MeasureOption,
    PhysicsOption,
    PortOption,
    RecordOption,
    TargetOption,
    TraceOption,
    show,
)
from host.cli.terminal import Terminal
from host.network.arithmetic import MAX_TICKS
from host.trials.board_settings import BoardSettings


def trial(
    target: TargetOption,
    controller: Annotated[
        Path | None, typer.Argument(metavar="[CONTROLLER]", help="Flash this first, unless the board has it.")
    ] = None,
    port: PortOption = None,
    ticks: Annotated[int | None, typer.Option(min=1, max=MAX_TICKS, help="Default: the robot's robot_ticks.")] = None,
    calibration: CalibrationOption = None,
    physics: PhysicsOption = False,
    measure: MeasureOption = None,
    camera: CameraOption = None,
    marker_mm: MarkerOption = None,
    camera_delay: CameraDelayOption = None,
    record: RecordOption = None,
    trace: TraceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run the flashed controller once, and print its counters and its score."""
    from host.workflows.trial import run_trial

    board = BoardSettings(target, port, calibration, camera, marker_mm, camera_delay)
    result = run_trial(controller, board, Terminal(trace), ticks=ticks, physics=physics, measure=measure, record=record)

    scores = result.scenarios | ({} if result.fitness is None else {"fitness": result.fitness})
    rows = {**result.counters, **{name: f"{value:.5g}" for name, value in scores.items()}}
    lines = [result.board, *(f"{name:<{max(map(len, rows))}}  {value}" for name, value in rows.items())]
    lines += [f"The recording is {record}"] * bool(record) + [f"Warning: {warning}" for warning in result.warnings]
    data = {name: value for name, value in result._asdict().items() if name not in ("board", "track")}
    show(as_json, data | ({"recording": str(record)} if record else {}), "\n".join(lines))


COMMANDS: list[Callable[..., None]] = [trial]
