"""The board that a run uses: the settings that a command gives, filled in from those that the run remembers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from host.experiments.digests import Inherited
from host.experiments.experiment import Experiment
from host.hardware.calibration import load_calibration
from host.hardware.target import is_built_in, load_target
from host.operator.base import Operator
from host.operator.events import Notice
from host.robots.robot import Robot
from host.runs.calibrations import choose_calibration, remember_calibration
from host.runs.history import History
from host.runs.remembered import is_rehearsal, recall, remember
from host.runs.store import Store
from host.trials.board_settings import BoardSettings, means_defaults
from host.trials.connection import RobotLink, connect_robot, target_for_trials


class RunBoard:
    """How one command reaches a run's robot."""

    def __init__(self, given: BoardSettings, history: History | None = None) -> None:
        """A run's `history` fills in what is not given. With no target and no port, it goes on where it last was."""
        self.settings, self.rehearsal = _checked(given), is_rehearsal(given.port)
        if history is not None:
            remembered = recall(history)
            if given.target is None and given.port is None:
                self.rehearsal = remembered.rehearsed_last
            earlier = BoardSettings(**remembered.settings(self.rehearsal) | {"calibration": None})
            self.settings = earlier.updated(self.settings)
        self._calibration = self.settings.calibration

    @contextmanager
    def connect(
        self, experiment: Experiment, robot: Robot, operator: Operator, *runs: Path | None, inherited: Inherited = ()
    ) -> Iterator[RobotLink]:
        """Choose the calibration, which one of the `runs` may remember, and connect to the robot."""
        target = target_for_trials(self.settings.target, experiment, robot)
        chosen = choose_calibration(self.settings, robot.body, target, operator, *runs)
        self._calibration = chosen.path
        with connect_robot(target, self.settings, chosen.calibration, experiment, robot, operator, inherited) as link:
            yield link

    @contextmanager
    def reconnect(self, store: Store, experiment: Experiment, robot: Robot, operator: Operator) -> Iterator[RobotLink]:
        """Connect for a run that exists already, and have it remember these settings."""
        if self.rehearsal:
            # Stored first: if this command is stopped, the next one must not fall back on the real robot.
            remember(store, self.settings.to_store(), rehearsal=True)
            text = "This is a rehearsal on an emulated robot. For your real one, give --target with no --port."
            operator.tell(Notice(text))
        with self.connect(experiment, robot, operator, store.folder, inherited=store.inherited_hashes) as link:
            self.save(store)
            yield link

    def save(self, store: Store) -> None:
        """Have the run remember these settings, and the calibration that was given or chosen."""
        remember(store, self.settings.to_store(), self.rehearsal)
        if self._calibration and not means_defaults(self._calibration):
            remember_calibration(store, Path(self._calibration), self.rehearsal)


def real_board_settings(history: History) -> BoardSettings:
    """Return the settings that a run remembers for the real robot."""
    return BoardSettings(**recall(history).settings(rehearsal=False))


def _checked(settings: BoardSettings) -> BoardSettings:
    """Check that the files load, and return a copy with absolute paths, which works from any folder."""
    target, calibration = settings.target, settings.calibration
    if target is not None:
        folder = load_target(target).folders[0]
        target = target if is_built_in(target) else str(folder)
    if calibration and not means_defaults(calibration):
        load_calibration(Path(calibration))
        calibration = Path(calibration).resolve()
    source = settings.camera_settings.source
    camera = str(Path(source).resolve()) if settings.camera and Path(source).is_file() else settings.camera
    return replace(settings, target=target, calibration=calibration, camera=camera)
