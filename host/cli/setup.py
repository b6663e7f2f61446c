"""The commands calibrate, doctor and targets."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from host.cli.common import JsonOption, PortOption, RobotOption, TargetOption, TraceOption, show
from host.cli.terminal import Terminal
from host.support.errors import GapwalkError

if TYPE_CHECKING:
    from host.boards.doctor import Check


def calibrate(
    target: TargetOption,
    out: Annotated[
        Path | None, typer.Option(help="The file to write or bring up to date. Default: calibration.toml.")
    ] = None,
    port: PortOption = None,
    robot: RobotOption = None,
    only: Annotated[list[str] | None, typer.Option(help="Just this sensor or actuator. May be repeated.")] = None,
    servo_deg: Annotated[
        float | None, typer.Option(min=50, max=360, help="How far the servos turn from 500 to 2,500 us. Usually 180.")
    ] = None,
    trace: TraceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Set each servo's centre, range and direction and each sensor's levels, step by step."""
    from host.boards.board import open_board
    from host.boards.calibrator import Calibrator
    from host.boards.emulation.robot import emulated_robot
    from host.experiments.experiment import load_experiment
    from host.hardware.calibration import load_calibration
    from host.hardware.target import load_target
    from host.robots.calls import roaming_plant
    from host.robots.catalog import load_robot
    from host.runs.calibrations import file_to_calibrate, offer_calibration
    from host.runs.connection import idle_controller
    from host.runs.remembered import is_rehearsal

    board_kind = load_target(target)
    experiment = load_experiment(robot or board_kind.robot)
    subject = load_robot(experiment.robot)
    source = Path(robot) if robot else None
    out = file_to_calibrate(out, source, is_rehearsal(port))
    before = load_calibration(out if out.exists() else None)
    with open_board(
        board_kind,
        port,
        lambda: emulated_robot(board_kind, subject.body, before, roaming_plant(subject, 0)),
        Terminal(trace),
    ) as board:
        Calibrator(board, idle_controller(experiment, subject), before, out).run(
            only or [], subject.calibration_hints(), servo_deg
        )
    is_remembered = offer_calibration(source, out, board.emulated)
    use = "The run remembers it." if is_remembered else "Give it as --calibration to flash, trial and evolve."
    text = f"Wrote {out}{' (emulated)' if board.emulated else ''}. {use}"
    show(as_json, {"calibration": str(out), "emulated": board.emulated}, text)


def doctor(
    target: Annotated[str | None, typer.Option(help="Check this one alone, and exit with 1 on a problem.")] = None,
    udev: Annotated[bool, typer.Option("--udev", help="Print udev rules that let you open the boards.")] = False,
    camera: Annotated[
        str | None, typer.Option(help="Check this camera: a webcam's number, from 0, a stream's address or a file.")
    ] = None,
    picture: Annotated[Path, typer.Option(help="Where to save what the camera sees.")] = Path("camera-view.png"),
    as_json: JsonOption = False,
) -> None:
    """Check compilers, ports, permissions and a camera, and give the remedy for each finding."""
    from host.boards import doctor as checks
    from host.hardware.target import load_target, target_names

    chosen = [load_target(name) for name in ([target] if target else [] if camera else target_names())]
    if udev:
        show(as_json, {"udev": checks.udev_rules(chosen)}, checks.udev_rules(chosen))
        return
    findings = [*checks.examine_computer(), *(finding for each in chosen for finding in checks.examine(each))]
    findings += [_examine_camera(camera, picture)] if camera or not target else []
    lines = [f"{state:<8}{subject:<13} {check:<8} {text}".rstrip() for subject, check, state, text in findings]
    show(as_json, {"findings": [finding._asdict() for finding in findings]}, "\n".join(lines))
    if (target or camera) and any(finding.state == "problem" for finding in findings):
        raise typer.Exit(1)


def _examine_camera(source: str | None, picture: Path) -> "Check":
    from host.boards.doctor import Check
    from host.camera.settings import CameraSettings

    if source is None:  # a camera is never switched on unasked
        return Check("camera", "view", "note", "`gapwalk doctor --camera 0` saves a picture of what a webcam sees.")
    try:
        from host.camera.check import check_camera

        return Check("camera", "view", "ok", check_camera(CameraSettings(source), picture))
    except GapwalkError as error:
        return Check("camera", "view", "problem", str(error))


def targets(as_json: JsonOption = False) -> None:
    """List the boards and languages that gapwalk writes firmware for."""
    from host.hardware.target import load_target, target_names

    rows = {
        each.name: {"description": each.description, "builds": bool(each.toolchain), "flashes": bool(each.flash)}
        for each in map(load_target, target_names())
    }
    lines = [
        f"{name:<13} {row['description']}{'' if row['builds'] else ' (sources only)'}" for name, row in rows.items()
    ]
    show(as_json, {"targets": rows}, "\n".join(lines))


COMMANDS: list[Callable[..., None]] = [calibrate, doctor, targets]
