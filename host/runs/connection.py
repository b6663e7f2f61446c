"""How a run reaches its robot."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from host.boards.board import open_board
from host.boards.emulation.robot import EmulatedRobot, emulated_robot
from host.body.controller import Controller
from host.camera.settings import CameraSettings, without_password
from host.codegen.firmware import generate
from host.experiments.digests import Inherited, trial_scale
from host.experiments.experiment import Experiment
from host.hardware.calibration import load_calibration
from host.hardware.target import is_built_in, load_target
from host.operator.base import Operator
from host.operator.events import Notice
from host.robots.calls import trial_plant
from host.robots.robot import Robot
from host.runs.calibrations import choose_calibration, means_defaults, remember_calibration
from host.runs.history import History
from host.runs.remembered import is_rehearsal, recall, remember
from host.runs.store import Store
from host.support.errors import BadInput
from host.trials.measures import open_scorer
from host.trials.recorder import Recorder, require_recording
from host.trials.runner import TrialRunner, check_trial_length


@dataclass(frozen=True)
class BoardSettings:
    """The target, port, calibration file and camera of a run. It remembers them, and `resume` can replace each."""

    target: str | None = None
    port: str | None = None
    calibration: str | None = None
    camera: str | None = None
    marker_mm: float | None = None
    camera_delay: float | None = None

    @classmethod
    def of_run(cls, history: History) -> Self:
        """Return those that a run remembers for the real robot."""
        return cls(**recall(history).settings(rehearsal=False))

    @property
    def camera_settings(self) -> CameraSettings:
        given: dict[str, Any] = {"source": self.camera, "marker_mm": self.marker_mm, "delay_seconds": self.camera_delay}
        return CameraSettings(**{name: value for name, value in given.items() if value is not None})

    def as_options(self) -> str:
        """Write the target as a command takes it. A run remembers its calibration, so that is left out."""
        return shlex.join(["--target", self.target or "TARGET"])

    def to_store(self) -> dict[str, Any]:
        """Return what a run stores, apart from the calibration. Runs get passed on, so a password is left out."""
        return asdict(replace(self, calibration=None, camera=self.camera and without_password(self.camera)))

    def updated(self, newer: "BoardSettings") -> Self:
        """Return a copy with each setting that `newer` gives."""
        return replace(self, **{name: value for name, value in asdict(newer).items() if value is not None})

    def checked(self) -> Self:
        """Check that the files load, and return a copy with absolute paths, which works from any folder."""
        target, calibration = self.target, self.calibration
        if target is not None:
            folder = load_target(target).folders[0]
            target = target if is_built_in(target) else str(folder)
        if calibration is not None and not means_defaults(calibration):
            load_calibration(Path(calibration))
            calibration = str(Path(calibration).resolve())
        source = self.camera_settings.source
        camera = str(Path(source).resolve()) if self.camera and Path(source).is_file() else self.camera
        return replace(self, target=target, calibration=calibration, camera=camera)


class RobotLink(NamedTuple):
    """A robot that is ready for trials, and the scale of the scores that it will give."""

    runner: TrialRunner
    scale: str
    calibration: Path | None


class Hookup(NamedTuple):
    """How one command reaches a run's robot."""

    settings: BoardSettings  # with a calibration only if the command was given one
    rehearsal: bool  # on an emulated board

    @classmethod
    def of_run(cls, history: History, given: BoardSettings) -> Self:
        """Fill in what the run remembers. With no target and no port, it goes on where it last was."""
        remembered = recall(history)
        is_bare = given.target is None and given.port is None
        rehearsal = remembered.rehearsed_last if is_bare else is_rehearsal(given.port)
        settings = BoardSettings(**remembered.settings(rehearsal) | {"calibration": None})
        return cls(settings.updated(given.checked()), rehearsal)

    @contextmanager
    def connect(self, store: Store, experiment: Experiment, robot: Robot, operator: Operator) -> Iterator[RobotLink]:
        """As `connect_robot`, and have the run remember these settings."""
        if self.rehearsal:
            # At once: if this command is stopped, the next one must not fall back on the real robot.
            remember(store, self.settings.to_store(), rehearsal=True)
            operator.tell(
                Notice("This is a rehearsal on an emulated robot. For your real one, give --target with no --port.")
            )
        with connect_robot(
            self.settings, experiment, robot, operator, store.folder, inherited=store.inherited_hashes
        ) as link:
            self.save(store, link)
            yield link

    def save(self, store: Store, link: RobotLink | None) -> None:
        remember(store, self.settings.to_store(), self.rehearsal)
        remember_calibration(store, link.calibration if link else self.settings.calibration, self.rehearsal)


@contextmanager
def connect_robot(
    board_settings: BoardSettings,
    experiment: Experiment,
    robot: Robot,
    operator: Operator,
    *runs: Path | None,
    inherited: Inherited = (),
) -> Iterator[RobotLink]:
    """Open the measure, build and flash if the board needs it, and open the link. `runs` may know the calibration."""
    if board_settings.target is None:
        raise BadInput(
            "Trials on the robot are due, so name the board with --target (see `gapwalk targets`). "
            "To try it without a robot, add --port emulated."
        )
    check_trial_length(robot)
    settings, target = experiment.trials, load_target(board_settings.target)
    if settings.untethered and target.runner and target.runner.tethered:
        raise BadInput(
            f"{target.name} cannot run trials untethered: it stops when its link falls silent, and plugging it in "
            "again may reset it. Set trials.untethered = false. For a link with no cable, see --port socket://HOST:PORT."
        )
    if settings.record:
        require_recording(target)
    rehearsal = is_rehearsal(board_settings.port)
    chosen = choose_calibration(board_settings.calibration, robot.body, target, *runs, rehearsal=rehearsal)
    firmware, calibration = generate(idle_controller(experiment, robot), target, chosen.calibration), chosen.or_defaults

    def emulated() -> EmulatedRobot:
        plant = trial_plant(robot, experiment.seed, settings.emulated_physics)
        return emulated_robot(target, robot.body, calibration, plant)

    with (
        open_board(target, board_settings.port, emulated, operator) as board,
        open_scorer(settings.measure, board_settings.camera_settings, robot, robot.robot_ticks, board) as scorer,
    ):
        if not board.holds(firmware, any_controller=True):
            board.flash(firmware)
        if robot.must_be_held and not board.emulated:
            settings = settings.model_copy(update={"pause": True})
        if settings.record:
            scorer = Recorder(scorer, board, robot.body.signals(robot.network), idle_controller(experiment, robot))
        runner = TrialRunner(board, robot, settings, scorer, calibration.low_battery_mv)
        scale = trial_scale(
            experiment, robot, calibration, board_settings.camera_settings.marker_mm, board.emulated, inherited
        )
        yield RobotLink(runner, scale, chosen.path)


def idle_controller(experiment: Experiment, robot: Robot) -> Controller:
    """Make a controller that has learnt nothing, so that a board left alone does not walk off."""
    network = robot.network
    return Controller(
        name=experiment.name,
        robot=experiment.robot,
        parameters=network.parameters_near_zero,
        network=network,
        body=robot.body,
    )
