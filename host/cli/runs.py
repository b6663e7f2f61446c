"""The commands init, evolve, resume and export."""

import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
from host.support.errors import BadInput

if TYPE_CHECKING:
    from host.evolution.session import RunSummary
    from host.runs.connection import BoardSettings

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
    from host.robots.catalog import presets
    from host.support.files import read_text, write_text

    figures = {"torque_nm": torque_nm, "speed_deg_s": speed_deg_s, "travel_deg": travel_deg}
    servo = {name: value for name, value in figures.items() if value is not None}
    if preset.lower() in presets():
        if servo:
            raise BadInput("A preset has its own servos. Leave their options out, and edit the file that is printed.")
        text = read_text(presets()[preset.lower()])
    elif not Path(preset).is_file():
        raise BadInput(f"There is no preset or model file {preset!r}. Choose one of {', '.join(presets())}.")
    elif servo != figures:
        raise BadInput(
            "A model needs its servos' figures, from their data sheet. For example: "
            "--torque-nm 0.2 --speed-deg-s 500 --travel-deg 30"
        )
    else:
        from host.robots.model.starter import experiment_for

        folder = out.parent if out else Path()
        text = experiment_for(Path(preset), servo, lambda text: print(f"Warning: {text}", file=sys.stderr), folder)
    if out is None:
        show(as_json, {"experiment": text}, text.rstrip())
        return
    if out.exists() and out.stat().st_size and not (force or (out.is_file() and out.read_bytes() == text.encode())):
        raise BadInput(f"{out} is already there, and may have your changes. Choose another --out, or add --force.")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_text(out, text)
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
    from host.evolution import session
    from host.experiments.experiment import load_experiment

    settings = (
        load_experiment(experiment, seed=seed, schedule=schedule).with_generations(generations).with_measure(measure)
    )
    board_settings = board_settings_of(target, port, calibration, camera, marker_mm, camera_delay)
    out = out or dated_folder(Path(experiment))
    with resumable(out):
        outcome = session.evolve(
            settings,
            out,
            workers=workers,
            board_settings=board_settings,
            start_from=start_from,
            scheduler=scheduler,
            operator=Terminal(trace),
        )
    _show(outcome, out, as_json)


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
    from host.evolution import session

    with resumable(run):
        outcome = session.resume(
            run,
            generations=generations,
            schedule=schedule,
            extend=extend,
            seed=seed,
            measure=measure,
            workers=workers,
            board_settings=board_settings_of(target, port, calibration, camera, marker_mm, camera_delay),
            scheduler=scheduler,
            operator=Terminal(trace),
        )
    _show(outcome, run, as_json)


def export(run: RunArgument) -> None:
    """Print every evaluation of a run as CSV."""
    from host.runs.export import write_csv
    from host.runs.history import open_history

    with open_history(run) as history:
        write_csv(history, sys.stdout)


def dated_folder(experiment: Path) -> Path:
    return Path("runs", f"{experiment.stem}-{time.strftime('%Y%m%d-%H%M%S')}")


def board_settings_of(
    target: str | None,
    port: str | None,
    calibration: Path | None,
    camera: str | None,
    marker_mm: float | None,
    delay: float | None,
) -> "BoardSettings":
    from host.runs.connection import BoardSettings

    return BoardSettings(target, port, os.fspath(calibration) if calibration else None, camera, marker_mm, delay)


@contextmanager
def resumable(run: Path, command: str = "resume") -> Iterator[None]:
    """On Ctrl-C, say how to resume the run."""
    from host.runs.history import is_run

    try:
        yield
    except KeyboardInterrupt:
        if is_run(run):
            with suppress(OSError):  # the terminal may be gone
                print(f'Interrupted. To go on: gapwalk {command} "{run}"', file=sys.stderr)
        raise


def _show(outcome: "RunSummary", run: Path, as_json: bool) -> None:
    from host.evolution.result import describe
    from host.support.names import BEST

    origin = outcome.best.origin
    assert origin is not None
    data = {
        "generations": outcome.generations,
        "robot_steps": outcome.robot_steps,
        "seconds": outcome.seconds,
        "best": str(run / BEST),
        **origin.model_dump(exclude={"seed", "generation"}),
    }
    world = origin.world + (", emulated" if origin.emulated else "")
    text = (
        f"{outcome.generations:,} generations; {outcome.robot_steps:,} robot steps in {outcome.seconds:.1f} s\n"
        f"{run / BEST} scores {origin.fitness:.5g} ({world})"
    )
    show(as_json, data, "\n".join([text, *describe(origin)]))


COMMANDS: list[Callable[..., None]] = [init, evolve, resume, export]
