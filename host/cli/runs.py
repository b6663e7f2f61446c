"""The commands init, evolve, resume and export."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from host.cli.terminal import Terminal
from host.support.names import BEST
from host.trials.board_settings import BoardSettings

if TYPE_CHECKING:
    from host.workflows.evolution import RunSummary

RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Cores to use; the result is the same. Default: all.")
]
GenerationsOption = Annotated[
    int | None, typer.Option(help="Generations in all: cuts the schedule, or lengthens its last epoch.")
]
ScheduleOption = Annotated[str | None, typer.Option(help="The whole schedule, like 55sim,5robot or 4x(10sim,5robot).")]
RobotTargetOption = Annotated[str | None, typer.Option("--target", help="The board for robot generations.")]


def init(
    preset: Annotated[
        str, typer.Argument(metavar="PRESET|MODEL", help="A preset such as octopod, or a URDF or MJCF file.")
    ],
    torque_nm: Annotated[float | None, typer.Option(help="A model's servos: their stall torque.")] = None,
    speed_deg_s: Annotated[float | None, typer.Option(help="Their speed with no load.")] = None,
    travel_deg: Annotated[float | None, typer.Option(help="How far a joint may go to either side of rest.")] = None,
    out: Annotated[Path | None, typer.Option(help="The file to write. Default: print it.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace that file if it is there.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Write a commented experiment file."""
    from host.workflows import starter

    text = starter.init(
        preset,
        out,
        torque_nm=torque_nm,
        speed_deg_s=speed_deg_s,
        travel_deg=travel_deg,
        force=force,
        operator=Terminal(),
    )
    if out is None:
        show(as_json, {"experiment": text}, text.rstrip())
    else:
        next_step = shlex.join(["gapwalk", "evolve", out.as_posix(), "--out", "run"])
        show(as_json, {"experiment": text, "file": str(out)}, f"Wrote {out}. Next: {next_step}")


def evolve(
    experiment: Annotated[str, typer.Argument(metavar="PRESET|FILE", help="A preset or an experiment file.")],
    out: Annotated[Path | None, typer.Option(help="A new folder for the run. Default: runs/NAME-DATE-TIME.")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the result. Default: the experiment's.")] = None,
    generations: GenerationsOption = None,
    workers: WorkersOption = None,
    schedule: ScheduleOption = None,
    target: RobotTargetOption = None,
    port: PortOption = None,
    calibration: CalibrationOption = None,
    start_from: Annotated[Path | None, typer.Option(help="An earlier run, or a controller file.")] = None,
    measure: MeasureOption = None,
    camera: CameraOption = None,
    marker_mm: MarkerOption = None,
    camera_delay: CameraDelayOption = None,
    scheduler: SchedulerOption = None,
    trace: TraceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Evolve a controller, and write it to best.json in the run's folder."""
    from host.workflows import evolution

    summary = evolution.evolve(
        experiment,
        out,
        seed=seed,
        generations=generations,
        schedule=schedule,
        measure=measure,
        workers=workers,
        board_settings=BoardSettings(target, port, calibration, camera, marker_mm, camera_delay),
        start_from=start_from,
        scheduler=scheduler,
        operator=Terminal(trace),
    )
    _show(summary, as_json)


def resume(
    run: RunArgument,
    generations: GenerationsOption = None,
    extend: Annotated[str | None, typer.Option(help="A schedule to add at the end, like 500sim,2robot.")] = None,
    schedule: ScheduleOption = None,
    seed: Annotated[int | None, typer.Option(hidden=True)] = None,  # so that it is refused with a reason
    workers: WorkersOption = None,
    target: RobotTargetOption = None,
    port: PortOption = None,
    calibration: CalibrationOption = None,
    measure: MeasureOption = None,
    camera: CameraOption = None,
    marker_mm: MarkerOption = None,
    camera_delay: CameraDelayOption = None,
    scheduler: SchedulerOption = None,
    trace: TraceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Continue or extend a run. With no --target and no --port, it goes on with the board that it last used."""
    from host.workflows import evolution

    summary = evolution.resume(
        run,
        generations=generations,
        schedule=schedule,
        extend=extend,
        seed=seed,
        measure=measure,
        workers=workers,
        board_settings=BoardSettings(target, port, calibration, camera, marker_mm, camera_delay),
        scheduler=scheduler,
        operator=Terminal(trace),
    )
    _show(summary, as_json)


def export(run: RunArgument) -> None:
    """Print every evaluation of a run as CSV."""
    from host.workflows.export import export_run

    export_run(run, sys.stdout)


def _show(summary: "RunSummary", as_json: bool) -> None:
    origin, best = summary.best.origin, summary.folder / BEST
    assert origin is not None
    data = {
        "generations": summary.generations,
        "robot_steps": summary.robot_steps,
        "seconds": summary.seconds,
        "best": str(best),
        **origin.model_dump(exclude={"seed", "generation"}),
    }
    world = origin.world + (", emulated" if origin.emulated else "")
    text = (
        f"{summary.generations:,} generations; {summary.robot_steps:,} robot steps in {summary.seconds:.1f} s\n"
        f"{best} scores {origin.fitness:.5g} ({world})"
    )
    show(as_json, data, "\n".join([text, *summary.remarks]))


COMMANDS: list[Callable[..., None]] = [init, evolve, resume, export]
