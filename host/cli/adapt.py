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
from host.cli.runs import RobotTargetOption, WorkersOption, board_settings_of, dated_folder, resumable
from host.cli.terminal import Terminal
from host.operator.events import Notice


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
    from host.adaptation import session
    from host.adaptation.next_step import next_step
    from host.adaptation.repertoire import require_variation
    from host.evolution.result import describe
    from host.evolution.session import evolve, prepare_robot
    from host.experiments.experiment import load_experiment
    from host.robots.catalog import presets
    from host.runs.connection import connect_robot
    from host.runs.history import open_history

    board, operator = board_settings_of(target, port, calibration, camera, marker_mm, camera_delay), Terminal(trace)
    if not run.is_dir() and (run.suffix.lower() == ".toml" or str(run).lower() in presets()):
        session.check_request(trials, out)
        experiment, run = load_experiment(run).with_measure(measure), dated_folder(run)
        require_variation(robot := prepare_robot(experiment))
        session.require_sight(experiment, robot)
        with connect_robot(board.checked(), experiment, robot, operator, run):
            operator.tell(Notice(f"The board is ready. Evolving into {run} first."))
        with resumable(run):
            evolve(experiment, run, workers=workers, board_settings=board, scheduler=scheduler, operator=operator)
    with resumable(run, "adapt"):
        adapted = session.adapt(
            run,
            trials,
            board_settings=board,
            measure=measure,
            out=out,
            restart=restart,
            workers=workers,
            scheduler=scheduler,
            operator=operator,
        )
    path, record, origin = adapted.path, adapted.record, adapted.controller.origin
    assert origin is not None
    data = {
        "run": str(run),
        "controller": str(path),
        "trials": [trial.model_dump(exclude={"genome"}) for trial in record.trials],
        "chosen": record.chosen,
        **origin.model_dump(include={"fitness", "emulated", "measure", "scenarios", "warnings"}),
    }
    with open_history(run) as history:
        advice = next_step(history, adapted)
    headline = f"{path} scores {origin.fitness:.5g} (robot{', emulated' * origin.emulated}; measure: {origin.measure})"
    show(as_json, data, "\n".join([headline, *describe(origin), advice]))


COMMANDS: list[Callable[..., None]] = [adapt]
