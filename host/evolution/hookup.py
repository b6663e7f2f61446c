"""How a run reaches its robot."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from host.calibration import load_calibration
from host.controller import Controller
from host.errors import BadInput
from host.evolution.experiment import Experiment
from host.evolution.loop import RobotWorld
from host.robots.base import Robot
from host.target import load_target, target_names


@dataclass(frozen=True)
class Hookup:
    """A run remembers these, and `resume` can replace each."""

    target: str | None = None
    port: str | None = None
    calibration: str | None = None

    def updated(self, newer: "Hookup") -> Self:
        return replace(self, **{name: value for name, value in asdict(newer).items() if value is not None})

    def checked(self) -> Self:
        """With its paths made absolute, so that it holds from any folder."""
        target, calibration = self.target, self.calibration
        if target is not None:
            folder = load_target(target).folders[0]
            target = target if target in target_names() else str(folder)
        if calibration is not None:
            load_calibration(Path(calibration))
            calibration = str(Path(calibration).resolve())
        return replace(self, target=target, calibration=calibration)


@contextmanager
def connect_robot(hookup: Hookup, experiment: Experiment, robot: Robot, trace: bool) -> Iterator[RobotWorld]:
    """Build and flash if the board needs it, and open the link."""
    from host.trials.world import open_robot_world

    if hookup.target is None:
        raise BadInput(
            "The schedule has robot generations, so name the board with --target (see `gapwalk targets`). "
            "To try it without a robot, add --port emulated."
        )
    # If this image is flashed, the robot must not walk off by itself on an untested controller.
    still = tuple(min(max(0, parameter.low), parameter.high) for parameter in robot.network.parameters)
    controller = Controller(
        name=experiment.name, robot=experiment.robot, parameters=still, network=robot.network, body=robot.body
    )
    calibration = load_calibration(Path(hookup.calibration) if hookup.calibration else None)
    target = load_target(hookup.target)
    with open_robot_world(robot, controller, target, hookup.port, calibration, experiment.trials, trace=trace) as world:
        yield world
