"""Scoring a controller on fresh simulated trials."""

from pathlib import Path
from typing import NamedTuple

from host.body.controller import Controller
from host.recordings.recording import check_recording_path
from host.robots.worlds import world_of
from host.runs.controllers import load_controller
from host.runs.evaluation import assessment, figures, robot_of, score, simulated_recording, with_flaws_of_run
from host.simulation.world import SIM

_EMULATED_WORLD = "emulated"


class Evaluated(NamedTuple):
    """What `evaluate` returns."""

    emulated: bool
    scores: dict[str, float]  # by scenario
    figures: dict[str, float]  # in physical units
    controls: dict[str, float]  # scores to compare with, such as that of the blindfolded robot
    warnings: list[str]


def evaluate(
    controller: Controller | Path, world: str, seed: int, record: Path | None, *, with_controls: bool
) -> Evaluated:
    """Score a controller, a controller file or a run. Without controls, it is quicker and gives no warnings."""
    if record:
        check_recording_path(record)
    if isinstance(controller, Path):
        loaded = load_controller(controller, rehearsal=world == _EMULATED_WORLD)
        controller = loaded if world == SIM else with_flaws_of_run(loaded, controller)
    robot = robot_of(controller)
    chosen = world_of(robot, world)
    if record:
        simulated_recording(controller, robot, world, seed).save(record)
    if with_controls:
        scores, controls, warnings = assessment(controller, robot, chosen, seed)
    else:
        scores, controls, warnings = score(controller, chosen, seed), {}, []
    return Evaluated(chosen.emulated, scores, figures(controller, chosen, seed), controls, warnings)
