"""Finding robots and presets. A built-in robot is a folder with a robot.py that sets ROBOT, and its presets."""

import importlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from host.errors import BadInput
from host.files import read_toml
from host.robots.loaded import LoadedRobot
from host.robots.user import UserRobot
from host.usercode import is_reference

_FOLDER = Path(__file__).parent


def presets() -> dict[str, Path]:
    """Return the experiment file of each built-in preset, by name."""
    return {path.stem: path for path in sorted(_FOLDER.glob("*/*.toml"))}


def load_robot(table: Mapping[str, Any]) -> LoadedRobot:
    """Build the robot of an experiment's [robot] table: its `kind`, and that kind's settings."""
    settings = dict(table)
    kind = settings.pop("kind", None)
    make: Callable[..., LoadedRobot] = robot_class(kind)
    return UserRobot(kind, settings) if make is UserRobot else make(**settings)


def robot_class(kind: object) -> type[LoadedRobot]:
    """Return the class that a `robot.kind` names, without running any of a user's code."""
    if is_reference(kind):
        return UserRobot
    kinds = sorted(path.parent.name for path in _FOLDER.glob("*/robot.py"))
    if kind not in kinds:
        raise BadInput(
            f"robot.kind = {kind!r} names no robot. Choose one of {', '.join(kinds)}, or your own as 'file.py:Class'."
        )
    found: type[LoadedRobot] = importlib.import_module(f"host.robots.{kind}.robot").ROBOT
    return found


def preset_robot(name: str) -> LoadedRobot:
    table = read_toml(presets()[name])["robot"]
    return load_robot(robot_class(table["kind"]).completed(table, _FOLDER))
