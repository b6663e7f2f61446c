"""The experiment file that `gapwalk init` prints for a model file."""

import math
from collections.abc import Callable
from pathlib import Path

import jinja2
import tomlkit

from host.robots.model.checks import CannotStand
from host.robots.model.robot import ModelRobot


def experiment_for(file: Path, servo: dict[str, float], warn: Callable[[str], None]) -> str:
    """Write an experiment. A robot that cannot stand gets one too, since that is where its pose is set."""
    robot = ModelRobot(**ModelRobot.completed({"file": file.as_posix(), "servo": servo}, Path()))
    try:
        robot.rehearse()
    except CannotStand as error:
        warn(str(error))
    for caution in robot.cautions:
        warn(caution)
    text = Path(__file__).with_name("experiment.toml.j2").read_text(encoding="utf-8")
    return jinja2.Template(text, undefined=jinja2.StrictUndefined, trim_blocks=True).render(
        name=tomlkit.string(file.stem[:255]).as_string(),
        file=tomlkit.string(file.as_posix()).as_string(),
        servo=robot.settings.servo,
        rest={name: round(math.degrees(angle), 1) for name, angle in robot.design.rest.items()},
        joint=robot.design.joints[-1],
    )
