"""How a run reaches its robot."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from host.boards.board import open_board
from host.boards.emulation.robot import EmulatedRobot, emulated_robot
from host.calibration import load_calibration
from host.codegen.firmware import generate
from host.controller import Controller
from host.errors import BadInput
from host.evolution.experiment import Experiment
from host.operator import Operator
from host.robot import Robot
from host.target import load_target, target_names
from host.worlds.robot.scoring import Scorer
from host.worlds.robot.trials import TrialRunner, check_trial_length


@dataclass(frozen=True)
class BoardSettings:
    """The target, port and calibration file of a run. It remembers them, and `resume` can replace each."""

    target: str | None = None
    port: str | None = None
    calibration: str | None = None

    def updated(self, newer: "BoardSettings") -> Self:
        """Return a copy with each setting that `newer` gives."""
        return replace(self, **{name: value for name, value in asdict(newer).items() if value is not None})

    def checked(self) -> Self:
        """Check that the files load, and return a copy with absolute paths, which works from any folder."""
        target, calibration = self.target, self.calibration
        if target is not None:
            folder = load_target(target).folders[0]
            target = target if target in target_names() else str(folder)
        if calibration is not None:
            load_calibration(Path(calibration))
            calibration = str(Path(calibration).resolve())
        return replace(self, target=target, calibration=calibration)


@contextmanager
def connect_robot(
    board_settings: BoardSettings, experiment: Experiment, robot: Robot, operator: Operator
) -> Iterator[TrialRunner]:
    """Build and flash if the board needs it, and open the link."""
    if board_settings.target is None:
        raise BadInput(
            "The schedule has robot generations, so name the board with --target (see `gapwalk targets`). "
            "To try it without a robot, add --port emulated."
        )
    check_trial_length(robot)
    settings, target = experiment.trials, load_target(board_settings.target)
    measure = Scorer(settings.measure, operator)
    calibration = load_calibration(Path(board_settings.calibration) if board_settings.calibration else None)
    firmware = generate(idle_controller(experiment, robot), target, calibration)

    def emulated() -> EmulatedRobot:
        return emulated_robot(target, robot.body, calibration, robot.plant(experiment.seed, settings.emulated_physics))

    with open_board(target, board_settings.port, emulated, operator) as board:
        if not board.holds(firmware, any_controller=True):
            board.flash(firmware)
        yield TrialRunner(board, robot, settings, measure, calibration.low_battery_mv)


def idle_controller(experiment: Experiment, robot: Robot) -> Controller:
    """Make a controller with parameters as near zero as they go, so that a board left alone does not walk off."""
    still = tuple(min(max(0, parameter.low), parameter.high) for parameter in robot.network.parameters)
    return Controller(
        name=experiment.name, robot=experiment.robot, parameters=still, network=robot.network, body=robot.body
    )
