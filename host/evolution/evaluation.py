"""Scoring a finished controller."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from host.controller import Controller
from host.errors import BadInput
from host.evolution.seeding import Purpose, generator
from host.robot import Conditions, Parameters, Robot, Scores
from host.robots.catalog import load_robot
from host.usercode import anchor


def robot_of(controller: Controller, folder: Path) -> Robot:
    """A user's Python file is looked for relative to `folder`."""
    kind = anchor(controller.robot.get("kind"), folder)
    robot = load_robot({**controller.robot, "kind": kind})
    if robot.network != controller.network:
        raise BadInput(
            f"This controller's network is not the one that the robot {kind} has now, so its simulation cannot score "
            "it. Use the robot's code as it was when the controller was evolved."
        )
    return robot


def score(controller: Controller, robot: Robot, world: str, seed: int) -> dict[str, float]:
    """On trials that no run has seen."""
    if world not in robot.worlds:
        raise BadInput(
            f"This robot has no simulated world {world!r}. Choose one of {', '.join(robot.worlds)}; "
            "`gapwalk trial` scores on the robot."
        )
    return _of_one(robot.evaluate, controller, world, seed)


def figures(controller: Controller, robot: Robot, world: str, seed: int) -> dict[str, float]:
    """What the world measures in physical units, on the same trials as `score`."""
    return _of_one(robot.measure, controller, world, seed)


def _of_one(
    judge: Callable[[Parameters, Conditions], dict[str, Scores]], controller: Controller, world: str, seed: int
) -> dict[str, float]:
    named = judge(np.array([controller.parameters], np.int16), Conditions(generator(seed, Purpose.EVALUATION), world))
    return {name: float(values[0]) for name, values in named.items()}
