"""Finding robots and presets. A built-in robot is a folder with a robot.py that sets ROBOT, and its presets."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from host.body.description import Body
from host.network.description import Network
from host.robots.robot import Robot
from host.robots.user_source import UserSource
from host.support.errors import BadInput
from host.support.files import read_toml
from host.support.usercode import is_reference

_FOLDER = Path(__file__).parent


def presets() -> dict[str, Path]:
    """Return the experiment file of each built-in preset, by name."""
    return {path.stem: path for path in sorted(_FOLDER.glob("*/*.toml"))}


def load_robot(table: Mapping[str, Any]) -> Robot:
    """Build the robot of an experiment's [robot] table: its `kind`, and that kind's settings."""
    settings = dict(table)
    kind = settings.pop("kind", None)
    if not is_reference(kind):
        return robot_class(kind)(**settings)
    source = UserSource(kind, settings)
    if not (isinstance(source.robot_class, type) and issubclass(source.robot_class, Robot)):
        raise BadInput(f"{kind} is not a robot. Make it a subclass of host.api.Robot.")
    with source.running():
        robot = source.robot_class(**settings)
        _check_description(robot)
    vars(robot)["user_source"] = source  # also if it is a frozen dataclass
    return robot


def _check_description(robot: Robot) -> None:
    if not isinstance(robot.network, Network):
        raise TypeError("network must be what NetworkBuilder.build() returns")
    if not isinstance(robot.body, Body):
        raise TypeError("body must be a Body")
    robot.body.check(robot.network)
    if not (robot.genes.count > 0 and robot.genes.low < robot.genes.high):
        raise ValueError("genes must have a count above 0, and a low below their high")
    if not all(isinstance(ticks, int) and ticks > 0 for ticks in (robot.sim_ticks, robot.robot_ticks)):
        raise ValueError("sim_ticks and robot_ticks must be whole numbers above 0")
    if "sim" not in robot.worlds:
        raise ValueError('worlds must include "sim"')


def robot_class(kind: object) -> type[Robot]:
    """Return the class that a `robot.kind` names. For a user's robot that is Robot, so that no code of theirs runs."""
    if is_reference(kind):
        return Robot
    kinds = sorted(path.parent.name for path in _FOLDER.glob("*/robot.py"))
    if kind not in kinds:
        raise BadInput(
            f"robot.kind = {kind!r} names no robot. Choose one of {', '.join(kinds)}, or your own as 'file.py:Class'."
        )
    found: type[Robot] = importlib.import_module(f"host.robots.{kind}.robot").ROBOT
    return found


def preset_robot(name: str) -> Robot:
    table = read_toml(presets()[name])["robot"]
    return load_robot(robot_class(table["kind"]).complete_table(table, _FOLDER))
