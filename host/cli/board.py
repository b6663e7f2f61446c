"""The commands flash, trial, verify and emulate."""

import contextlib
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from host.cli.common import (
    CalibrationOption,
    ControllerArgument,
    JsonOption,
    PortOption,
    RobotOption,
    TargetOption,
    TraceOption,
    show,
)
from host.cli.sources import load_firmware
from host.cli.terminal import Terminal
from host.errors import BadInput
from host.network.arithmetic import MAX_TICKS

if TYPE_CHECKING:
    from host.boards.board import Board
    from host.codegen.firmware import Firmware
    from host.robot import Robot

PhysicsOption = Annotated[bool, typer.Option("--physics", help="An emulated board drives the physics model.")]
_USUAL_TICKS = 200


def flash(
    controller: ControllerArgument,
    target: TargetOption,
    port: PortOption = None,
    calibration: CalibrationOption = None,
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

    firmware = load_firmware(controller, target, calibration)
    with _open(firmware, port, trace) as board:
        unchanged = not (force or install_firmware) and board.holds(firmware)
        image = None if unchanged else board.flash(firmware, install_firmware=install_firmware)
        verifiable = len(firmware.controller.network.inputs) <= most_inputs(board)
        if verifiable:
            compare(board, firmware.controller, steps=10)
    verdict = "verified" if verifiable else f"not verified, which takes at most {most_inputs(board)} network inputs"
    if board.emulator:
        known_builds.remember_emulated(firmware)
    data = {"flashed": not unchanged, "build_id": firmware.build_id, "port": board.port, "emulated": board.emulated}
    if image is None:
        show(as_json, data, f"{_name(board)} already has this image, and is {verdict}. --force flashes it again.")
    else:
        sizes = {"flash_bytes": image.flash_bytes, "ram_bytes": image.ram_bytes}
        text = f"{_name(board)} is flashed and {verdict}: {image.flash_bytes:,} bytes, {image.ram_bytes:,} of RAM."
        show(as_json, data | sizes, text)


def trial(
    target: TargetOption,
    controller: Annotated[
        Path | None, typer.Argument(metavar="[CONTROLLER]", help="Flash this first, unless the board has it.")
    ] = None,
    port: PortOption = None,
    ticks: Annotated[int | None, typer.Option(min=1, max=MAX_TICKS, help="Default: the robot's robot_ticks.")] = None,
    calibration: CalibrationOption = None,
    physics: PhysicsOption = False,
    trace: TraceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run the flashed controller once, and print its counters."""
    from host.boards import known_builds
    from host.boards.board import is_emulated, open_board
    from host.boards.emulation.robot import EmulatedRobot, emulated_robot
    from host.calibration import load_calibration
    from host.codegen.firmware import generate
    from host.controller import load_controller
    from host.target import load_target
    from host.worlds.robot.single import run_baked_in

    board_kind, levels = load_target(target), load_calibration(calibration)
    given = load_controller(controller) if controller else None
    if is_emulated(port):
        given = given or known_builds.recall_emulated(board_kind)
        if given is None:
            raise BadInput("The emulated board is blank. Name a controller: gapwalk trial CONTROLLER --port emulated")

    def emulated() -> EmulatedRobot:
        assert given is not None
        robot = _robot_if_available(given.robot)
        return emulated_robot(board_kind, given.body, levels, robot.plant(0, physics) if robot else None)

    with open_board(board_kind, port, emulated, Terminal(trace)) as board:
        if given and not board.holds(firmware := generate(given, board_kind, levels)):
            board.flash(firmware)
        greeting = board.runner().greeting
        known = given or known_builds.recall(greeting.build_id)
        robot = _robot_if_available(known.robot) if known else None
        names = known.body.counters if known else [f"counter_{i + 1}" for i in range(greeting.counters)]
        ticks = ticks or min(robot.robot_ticks if robot else _USUAL_TICKS, MAX_TICKS)
        counters = run_baked_in(board, ticks, names, levels.low_battery_mv)
    fitness = robot.fitness(counters) if robot else None
    rows = {**counters, **({} if fitness is None else {"fitness": f"{fitness:.5g}"})}
    lines = [_name(board), *(f"{name:<{max(map(len, rows))}}  {value}" for name, value in rows.items())]
    show(as_json, {"counters": counters, "fitness": fitness, "emulated": board.emulated}, "\n".join(lines))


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

    firmware = load_firmware(controller, target, calibration)
    with _open(firmware, port, trace) as board:
        if board.emulator:
            board.flash(firmware)
        compare(board, firmware.controller, steps)
    signals = len(firmware.controller.network.outputs)
    data = {"verified": True, "steps": steps, "signals": signals, "emulated": board.emulated}
    show(as_json, data, f"{_name(board)} equals the reference in all {signals} outputs over {steps} steps.")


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
    from host.calibration import load_calibration
    from host.evolution.experiment import load_experiment
    from host.robots.catalog import load_robot
    from host.target import load_target

    board_kind = load_target(target)
    driven = load_robot(load_experiment(robot or board_kind.robot).robot)
    emulated = emulated_robot(board_kind, driven.body, load_calibration(calibration), driven.plant(seed, physics))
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


def _robot_if_available(table: dict[str, object]) -> "Robot | None":
    """Load the robot, or return None if its Python file is missing.

    A controller file works without that file; it then has no plant and no fitness.
    """
    from host.robots.catalog import load_robot
    from host.usercode import is_reference, split

    kind = table.get("kind")
    return None if is_reference(kind) and not split(str(kind))[0].is_file() else load_robot(table)


def _name(board: "Board") -> str:
    return f"The emulated {board.target.name}" if board.emulated else f"The {board.target.name} on {board.port}"


COMMANDS: list[Callable[..., None]] = [flash, trial, verify, emulate]
