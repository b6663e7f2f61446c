"""Hashes of what gives a score its meaning."""

import json
import zlib

from host.experiments.experiment import Experiment
from host.hardware.calibration import Calibration
from host.robots.robot import Robot
from host.robots.worlds import data_hashes
from host.simulation.scales import CAMERA, COUNTERS, make_scale
from host.support.usercode import code_of, is_reference, split


def fingerprint(robot: Robot) -> int:
    """A hash of the network, genes and counters. Resume refuses a run if it has changed."""
    genes = robot.genes
    parts = (robot.network.model_dump_json(), robot.body.counters, genes.count, float(genes.low), float(genes.high))
    return zlib.crc32(repr(parts).encode())


def robot_digest(experiment: Experiment, robot: Robot, world: str | None = None) -> str:
    """A hash of the rules, the Python and the data files that score a robot, and of its flaws in a world that has them.

    They may change, but later scores are on a new scale.
    """
    kind, flaws = (
        experiment.robot["kind"],
        experiment.robot.get(world) if world and world == robot.flaws_table else None,
    )
    code = [*robot.user_source.code, *data_hashes(robot)] if robot.user_source else kind
    body = robot.body.model_dump_json(exclude_none=True)
    return make_scale("", body, code, *([json.dumps(flaws, sort_keys=True)] if flaws else []))


def trial_scale(
    experiment: Experiment, robot: Robot, calibration: Calibration, marker_mm: float, emulated: bool
) -> str:
    """Return the scale of trials on a board. The target and the port only change how the robot is reached."""
    measure = experiment.trials.measure or COUNTERS
    tables = {"actuators", "sensors", *({"servos"} if calibration.servos.model_fields_set else ())}
    return make_scale(
        split(measure)[1] + "()" if is_reference(measure) else measure,
        code_of(measure) if is_reference(measure) else None,
        marker_mm if measure == CAMERA else None,
        robot_digest(experiment, robot, robot.flaws_table if emulated else None),
        json.dumps(calibration.model_dump(include=tables, serialize_as_any=True), sort_keys=True),
        emulated,
        emulated and experiment.trials.emulated_physics,
    )
