"""The command trial."""

import math
from collections.abc import Callable
from functools import partial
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
    PhysicsOption,
    PortOption,
    TargetOption,
    TraceOption,
    show,
)
from host.cli.terminal import Terminal
from host.errors import BadInput
from host.network.arithmetic import MAX_TICKS

if TYPE_CHECKING:
    from host.boards.board import Board
    from host.controller import Controller
    from host.robots.loaded import LoadedRobot
    from host.worlds.robot.scoring import Measurement

_USUAL_TICKS = 200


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
    trace: TraceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run the flashed controller once, and print its counters and its score."""
    from host.boards import known_builds
    from host.boards.board import is_emulated, open_board
    from host.boards.emulation.robot import EmulatedRobot, emulated_robot
    from host.calibration import load_calibration
    from host.codegen.firmware import generate
    from host.controller import load_controller
    from host.evolution.board_settings import BoardSettings
    from host.evolution.evaluation import with_flaws_of_run
    from host.evolution.measures import checked_measure, open_scorer
    from host.target import load_target
    from host.worlds.robot.single import measure_baked_in, run_baked_in

    board_kind, levels, measure = load_target(target), load_calibration(calibration), checked_measure(measure)
    filming = BoardSettings(camera=camera, marker_mm=marker_mm, camera_delay=camera_delay).camera_settings
    given = load_controller(controller) if controller else None
    if given and controller and is_emulated(port):
        given = with_flaws_of_run(given, controller)
    if is_emulated(port) and not (given := given or known_builds.recall_emulated(board_kind)):
        raise BadInput("The emulated board is blank. Name a controller: gapwalk trial CONTROLLER --port emulated")
    robot = _robot_if_available(given)
    if given and robot and _lacks_script(given, robot, measure):
        given = given.model_copy(update={"body": robot.body})

    def emulated() -> EmulatedRobot:
        assert given is not None
        return emulated_robot(board_kind, given.body, levels, robot.trial_plant(0, physics) if robot else None)

    with open_board(board_kind, port, emulated, Terminal(trace)) as board:
        is_sent = board.limits.takes_calibration  # such a board may be hard to flash, so it is sent the controller too
        if given and not board.holds(firmware := generate(given, board_kind, levels), any_controller=is_sent):
            board.flash(firmware)
        parameters = given.parameters if given and is_sent else None
        greeting = board.runner().greeting
        known = given or known_builds.recall(greeting.build_id)
        robot = robot or _robot_if_available(known)
        if known and robot and _lacks_script(known, robot, measure):
            raise BadInput(
                "The board's rules are too old for the camera. Name the controller, to have it flashed anew."
            )
        names = known.body.counters if known else [f"counter_{i + 1}" for i in range(greeting.counters)]
        ticks = ticks or min(robot.robot_ticks if robot else _USUAL_TICKS, MAX_TICKS)
        with open_scorer(measure, filming, robot, ticks, board) as scorer:
            run = partial(run_baked_in, board, ticks, names, levels.low_battery_mv, scorer, parameters)
            fitness = robot.fitness if robot else lambda counters: math.nan
            counters, measured = measure_baked_in(run, fitness, scorer, board.operator.tell)
    _show(board, robot, measure, counters, measured, as_json)


def _show(
    board: "Board",
    robot: "LoadedRobot | None",
    measure: str | None,
    counters: dict[str, int],
    measured: "Measurement",
    as_json: bool,
) -> None:
    from host.evolution.assessment import weak_scenarios
    from host.worlds.scales import COUNTERS

    fitness, measure = None if math.isnan(measured.score) else measured.score, measure or COUNTERS
    warnings = list(weak_scenarios(measured.scenarios, robot.weak_below.get(measure), "Here")) if robot else []
    if robot and measure == COUNTERS and not robot.counters_see_motion:
        warnings.append("These counters cannot see motion, and would be the same with no servos. Use --measure camera.")
    scores = measured.scenarios | ({} if fitness is None else {"fitness": fitness})
    rows = {**counters, **{name: f"{value:.5g}" for name, value in scores.items()}}
    lines = [board.title, *(f"{name:<{max(map(len, rows))}}  {value}" for name, value in rows.items())]
    data = {
        "counters": counters,
        "fitness": fitness,
        "emulated": board.emulated,
        "measure": measure,
        "scenarios": measured.scenarios,
        "warnings": warnings,
    }
    show(as_json, data, "\n".join([*lines, *(f"Warning: {warning}" for warning in warnings)]))


def _lacks_script(controller: "Controller", robot: "LoadedRobot", measure: str | None) -> bool:
    """Whether the camera expects a scripted trial, which the rules of an older controller file do not give."""
    from host.worlds.scales import CAMERA

    return measure == CAMERA and robot.body.reads_trial_ticks and not controller.body.reads_trial_ticks


def _robot_if_available(controller: "Controller | None") -> "LoadedRobot | None":
    """Load the controller's robot, or return None if its Python file is missing.

    A controller file works without that file; it then has no plant and no fitness.
    """
    from host.robots.catalog import load_robot
    from host.usercode import is_reference, split

    if controller is None:
        return None
    kind = controller.robot.get("kind")
    return None if is_reference(kind) and not split(str(kind))[0].is_file() else load_robot(controller.robot)


COMMANDS: list[Callable[..., None]] = [trial]
