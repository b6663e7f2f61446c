"""The commands flash, verify and emulate."""

import contextlib
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from host.support.errors import GapwalkError

if TYPE_CHECKING:
    from host.boards.board import Board
    from host.codegen.firmware import Firmware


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
    from host.boards import known_builds
    from host.boards.verify import most_inputs
    from host.boards.verify import verify as compare
    from host.workflows.firmware import load_firmware

    firmware = load_firmware(controller, target, calibration, port, autostart)
    with _open(firmware, port, trace) as board:
        unchanged = not (force or install_firmware) and board.is_flashed_with(firmware)
        image = None if unchanged else board.flash(firmware, install_firmware=install_firmware)
        verifiable = len(firmware.controller.network.inputs) <= most_inputs(board)
        if verifiable:
            compare(board, firmware.controller, steps=10)
    verdict = "verified" if verifiable else f"not verified, which takes at most {most_inputs(board)} network inputs"
    if board.emulator:
        known_builds.remember_emulated(firmware)
    data = {"flashed": not unchanged, "build_id": firmware.build_id, "port": board.port, "emulated": board.emulated}
    if image is None:
        text = f"{board.title} already has this image, and is {verdict}. --force flashes it again."
    else:
        data |= {"flash_bytes": image.flash_bytes, "ram_bytes": image.ram_bytes}
        text = f"{board.title} is flashed and {verdict}: {image.flash_bytes:,} bytes, {image.ram_bytes:,} of RAM."
    show(as_json, data | {"autostart": firmware.autostart}, f"{text}\n{firmware.how_to_start}")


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
    from host.boards.verify import verify as compare
    from host.workflows.firmware import load_firmware

    firmware = load_firmware(controller, target, calibration, port)
    with _open(firmware, port, trace) as board:
        if board.emulator:
            board.flash(firmware)
        elif board.limits.takes_calibration and board.runner().greeting.build_id != firmware.build_id:
            raise GapwalkError(f"{board.title} has another build. {firmware.target.upload_advice}")
        compare(board, firmware.controller, steps)
    signals = len(firmware.controller.network.outputs)
    data = {"verified": True, "steps": steps, "signals": signals, "emulated": board.emulated}
    show(as_json, data, f"{board.title} equals the reference in all {signals} outputs over {steps} steps.")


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
    from host.boards.emulation.faults import FaultyWire
    from host.boards.emulation.launch import launch
    from host.boards.emulation.robot import emulated_robot
    from host.experiments.experiment import load_experiment
    from host.hardware.target import load_target
    from host.robots.calls import trial_plant
    from host.robots.catalog import load_robot
    from host.runs.calibrations import calibration_for

    board_kind = load_target(target)
    driven = load_robot(load_experiment(robot or board_kind.robot).robot)
    chosen = calibration_for(Path(robot) if robot else None, calibration, driven.body, board_kind, rehearsal=True)
    emulated = emulated_robot(board_kind, driven.body, chosen.or_defaults, trial_plant(driven, seed, physics))
    if damage:
        emulated.to_robot, emulated.to_host = FaultyWire(damage, 2 * seed), FaultyWire(damage, 2 * seed + 1)
    with launch(board_kind, emulated) as emulator:
        show(as_json, {"port": emulator.port}, emulator.port)
        sys.stdout.flush()
        print("Give that as --port to other commands. Ctrl-C stops the emulator.", file=sys.stderr)
        threading.Event().wait()


def _open(firmware: "Firmware", port: str | None, trace: bool) -> "contextlib.AbstractContextManager[Board]":
    """Open the board for a command that moves nothing, so that an emulator needs no plant."""
    from host.boards.board import open_board
    from host.boards.emulation.robot import emulated_robot

    target, body = firmware.target, firmware.controller.body
    return open_board(target, port, lambda: emulated_robot(target, body, firmware.calibration, None), Terminal(trace))


COMMANDS: list[Callable[..., None]] = [flash, verify, emulate]
