"""The command adapt."""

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
    PortOption,
    SchedulerOption,
    TraceOption,
    show,
)
from host.cli.runs import RobotTargetOption, WorkersOption
from host.cli.terminal import Terminal
from host.trials.board_settings import BoardSettings


def adapt(
    run: Annotated[
        Path, typer.Argument(metavar="RUN", help="A finished run; or a preset or an experiment, to evolve it first.")
    ],
    trials: Annotated[int, typer.Option(help="The most trials to spend on the robot.")] = 10,
    target: RobotTargetOption = None,
    port: PortOption = None,
    out: Annotated[Path | None, typer.Option(help="The controller file to write. Default: RUN/adapted.json.")] = None,
    calibration: CalibrationOption = None,
    measure: MeasureOption = None,
    camera: CameraOption = None,
    marker_mm: MarkerOption = None,
    camera_delay: CameraDelayOption = None,
    restart: Annotated[bool, typer.Option("--restart", help="Do not go on with an interrupted adaptation.")] = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    trace: TraceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Find, in a few trials, the controller that suits this robot today. The run's best.json stays as it is."""
    from host.workflows import adaptation

    adapted = adaptation.adapt(
        run,
        trials,
        board_settings=BoardSettings(target, port, calibration, camera, marker_mm, camera_delay),
        measure=measure,
        out=out,
        restart=restart,
        workers=workers,
        scheduler=scheduler,
        operator=Terminal(trace),
    )
    path, record, origin = adapted.path, adapted.record, adapted.controller.origin
    assert origin is not None
    data = {
        "run": str(adapted.run),
        "controller": str(path),
        "trials": [trial.model_dump(exclude={"genome"}) for trial in record.trials],
        "chosen": record.chosen,
        **origin.model_dump(include={"fitness", "emulated", "measure", "scenarios", "warnings"}),
    }
    headline = f"{path} scores {origin.fitness:.5g} (robot{', emulated' * origin.emulated}; measure: {origin.measure})"
    show(as_json, data, "\n".join([headline, *adapted.remarks]))


COMMANDS: list[Callable[..., None]] = [adapt]
