"""The commands flash, verify and emulate."""

import sys
import threading
from collections.abc import Callable
from typing import Annotated

import typer

from host.cli.common import (
    AutostartOption,
    CalibrationOption,
    ControllerArgument,
    JsonOption,
    PhysicsOption,
    PortOption,
    RobotOption,
    TargetOption,
    TraceOption,
    show,
)
from host.cli.terminal import Terminal
from host.network.arithmetic import MAX_TICKS


def flash(
    controller: ControllerArgument,
    target: TargetOption,
    port: PortOption = None,
    calibration: CalibrationOption = None,
    autostart: AutostartOption = False,
    force: Annotated[bool, typer.Option("--force", help="Also if the board already has this image.")] = False,
    install_firmware: Annotated[
        bool, typer.Option("--install-firmware", help="Replace an RCX's firmware with the one that the target needs.")
    ] = False,
    trace: TraceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Build the firmware, flash it, and verify it."""
    from host.workflows import flashing

    done = flashing.flash(
        controller,
        target,
        port,
        calibration=calibration,
        autostart=autostart,
        force=force,
        install_firmware=install_firmware,
        operator=Terminal(trace),
    )
    verdict = "verified" if done.verified else f"not verified, which takes at most {done.most_inputs} network inputs"
    data = {"flashed": done.flashed, "build_id": done.build_id, "port": done.port, "emulated": done.emulated}
    if done.flashed:
        data |= {"flash_bytes": done.flash_bytes, "ram_bytes": done.ram_bytes}
        text = f"{done.board} is flashed and {verdict}: {done.flash_bytes:,} bytes, {done.ram_bytes:,} of RAM."
    else:
        text = f"{done.board} already has this image, and is {verdict}. --force flashes it again."
    show(as_json, data | {"autostart": done.autostart}, f"{text}\n{done.how_to_start}")


def verify(
    controller: ControllerArgument,
    target: TargetOption,
    port: PortOption = None,
    steps: Annotated[int, typer.Option(min=1, max=MAX_TICKS, help="How many network steps to compare.")] = 100,
    calibration: CalibrationOption = None,
    trace: TraceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Compare the board's outputs with the reference, bit for bit. Nothing moves."""
    from host.workflows import flashing

    done = flashing.verify(controller, target, port, steps=steps, calibration=calibration, operator=Terminal(trace))
    data = {"verified": True, "steps": steps, "signals": done.signals, "emulated": done.emulated}
    show(as_json, data, f"{done.board} equals the reference in all {done.signals} outputs over {steps} steps.")


def emulate(
    target: TargetOption,
    robot: RobotOption = None,
    calibration: CalibrationOption = None,
    physics: PhysicsOption = False,
    damage: Annotated[float, typer.Option(min=0, max=1, help="The share of frames that the link damages.")] = 0,
    seed: Annotated[int, typer.Option(min=0, help="Of the robot's starting places and the damage.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Serve an emulated robot until stopped. The first line of output is its port."""
    from host.workflows import emulation

    with emulation.emulate(
        target, robot, calibration=calibration, physics=physics, damage=damage, seed=seed, operator=Terminal()
    ) as port:
        show(as_json, {"port": port}, port)
        sys.stdout.flush()
        print("Give that as --port to other commands. Ctrl-C stops the emulator.", file=sys.stderr)
        threading.Event().wait()


COMMANDS: list[Callable[..., None]] = [flash, verify, emulate]
