"""The commands calibrate, doctor and targets."""

from pathlib import Path
from typing import Annotated

import typer

from host.cli import options
from host.cli.terminal import Terminal, show


def calibrate(
    target: options.Target,
    out: Annotated[
        Path | None, typer.Option(help="The file to write or bring up to date. Default: calibration.toml.")
    ] = None,
    port: options.Port = None,
    robot: options.Robot = None,
    only: Annotated[list[str] | None, typer.Option(help="Just this sensor or actuator. May be repeated.")] = None,
    servo_deg: Annotated[
        float | None, typer.Option(min=50, max=360, help="How far the servos turn from 500 to 2,500 us. Usually 180.")
    ] = None,
    trace: options.Trace = False,
    as_json: options.Json = False,
) -> None:
    """Set each servo's centre, range and direction and each sensor's levels, step by step."""
    from host.workflows import calibration

    path, emulated, remembered = calibration.calibrate(
        robot, target=target, port=port, out=out, only=only, servo_deg=servo_deg, operator=Terminal(trace)
    )
    use = "The run remembers it." if remembered else "Give it as --calibration to flash, trial and evolve."
    text = f"Wrote {path}{' (emulated)' if emulated else ''}. {use}"
    show(as_json, {"calibration": str(path), "emulated": emulated}, text)


def doctor(
    target: Annotated[str | None, typer.Option(help="Check this one alone, and exit with 1 on a problem.")] = None,
    port: Annotated[str | None, typer.Option(help="Check the board on this port too, such as ssh://pi@robot.")] = None,
    robot: Annotated[
        str | None, typer.Option(help="Check what this preset, experiment or run needs, and list its bus servos.")
    ] = None,
    calibration: options.Calibration = None,
    udev: Annotated[bool, typer.Option("--udev", help="Print udev rules that let you open the boards.")] = False,
    camera: Annotated[
        str | None, typer.Option(help="Check this camera: a webcam's number, from 0, a stream's address or a file.")
    ] = None,
    picture: Annotated[Path, typer.Option(help="Where to save what the camera sees.")] = Path("camera-view.png"),
    as_json: options.Json = False,
) -> None:
    """Check compilers, ports, permissions, bus servos and a camera, and give the remedy for each finding."""
    from host.workflows.doctor import diagnose, udev_rules

    if udev:
        rules = udev_rules(target)
        show(as_json, {"udev": rules}, rules)
        return
    findings = diagnose(target, port, robot, calibration, Terminal(), camera, picture)
    lines = [f"{state:<8}{subject:<13} {check:<8} {text}".rstrip() for subject, check, state, text in findings]
    show(as_json, {"findings": [finding._asdict() for finding in findings]}, "\n".join(lines))
    if (target or camera) and any(finding.state == "problem" for finding in findings):
        raise typer.Exit(1)


def targets(as_json: options.Json = False) -> None:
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
