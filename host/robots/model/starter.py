"""The experiment file that `gapwalk init` prints for a model file."""

import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import jinja2
import tomlkit

from host.robots.model.checks import CannotStand
from host.robots.model.posture import feet_under_hips, kneeling_limbs
from host.robots.model.robot import ModelRobot


def experiment_for(file: Path, servo: dict[str, float], warn: Callable[[str], None]) -> str:
    """Write an experiment. A robot that cannot stand gets one too, since that is where its pose is set."""
    table = ModelRobot.completed({"file": file.as_posix(), "servo": servo}, Path())
    robot = ModelRobot(**table)
    if limbs := kneeling_limbs(robot.design):
        with suppress(CannotStand):
            (standing := ModelRobot(**table, rest_deg=feet_under_hips(robot.design, limbs))).rehearse()
            robot = standing
            warn("The robot kneels in the file's own pose, so [robot.rest_deg] puts its feet under its hips. Check it.")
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
