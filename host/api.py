"""The public Python API. Everything else in `host` may change between releases. See docs/api.md."""

from collections.abc import Callable
from numbers import Integral
from pathlib import Path
from typing import Any

from host.adaptation import session as adaptation
from host.boards.base import Emulator, Flasher, Image, Link, Toolchain
from host.body.batch import BodyBatch
from host.body.controller import Controller
from host.body.description import Actuator, Body, Sensor, Variable
from host.body.plant import Plant
from host.evolution import session
from host.experiments.experiment import load_experiment
from host.network.arithmetic import ONE
from host.network.builder import NetworkBuilder
from host.network.kernel import Batch
from host.operator.base import Operator
from host.recordings.recording import check_recording_path
from host.robots.balancer.robot import Balancer
from host.robots.car.robot import Car
from host.robots.model.robot import ModelRobot
from host.robots.robot import Robot
from host.robots.rover.robot import Rover
from host.robots.walker.robot import Walker
from host.robots.worlds import world_of
from host.runs import evaluation
from host.runs.connection import BoardSettings
from host.runs.controllers import load_controller
from host.simulation.population import Conditions, Genes
from host.simulation.world import ROBOT, SIM
from host.support.errors import BadInput, GapwalkError
from host.trials.scoring import FinishedTrial
from host.workflows.one_trial import run_trial
from host.workflows.run_data import Run, scored_row

__all__ = [
    "ONE",
    "Actuator",
    "BadInput",
    "Balancer",
    "Batch",
    "Body",
    "BodyBatch",
    "Car",
    "Conditions",
    "Controller",
    "Emulator",
    "FinishedTrial",
    "Flasher",
    "GapwalkError",
    "Genes",
    "Image",
    "Link",
    "ModelRobot",
    "NetworkBuilder",
    "Plant",
    "Robot",
    "Rover",
    "Run",
    "Sensor",
    "Toolchain",
    "Variable",
    "Walker",
    "adapt",
    "evaluate",
    "evolve",
    "load_controller",
    "open_run",
]


def evolve(
    experiment: str | Path,
    out: str | Path,
    *,
    seed: int | None = None,
    schedule: str | None = None,
    workers: int | None = None,
    target: str | None = None,
    port: str | None = None,
    calibration: str | Path | None = None,
    start_from: str | Path | None = None,
) -> Controller:
    """`gapwalk evolve`, with no output and no operator. Returns the best controller."""
    return session.evolve(
        load_experiment(experiment, seed=seed, schedule=schedule),
        Path(out),
        workers=workers,
        board_settings=BoardSettings(target, port, str(calibration) if calibration else None),
        start_from=Path(start_from) if start_from else None,
    ).best


def adapt(
    run: str | Path,
    trials: int = 10,
    score: Callable[[Controller], float] | None = None,
    *,
    out: str | Path | None = None,
    restart: bool = False,
    workers: int | None = None,
    target: str | None = None,
    port: str | None = None,
    calibration: str | Path | None = None,
    measure: str | None = None,
) -> Controller:
    """`gapwalk adapt`, with no output and no operator. Returns the controller that suits the robot.

    `score` runs one trial of a controller and returns its score, in any unit; higher is better. Without it, the trials
    run on the board.
    """
    return adaptation.adapt(
        Path(run),
        trials,
        score=score,
        board_settings=BoardSettings(target, port, str(calibration) if calibration else None),
        measure=measure,
        out=Path(out) if out else None,
        restart=restart,
        workers=workers,
    ).controller


def open_run(path: str | Path) -> Run:
    """Open a run's folder for reading."""
    return Run(path)


def evaluate(
    controller: Controller | str | Path,
    world: str = SIM,
    *,
    seed: int = 0,
    record: str | Path | None = None,
    target: str | None = None,
    port: str | None = None,
    calibration: str | Path | None = None,
    measure: str | None = None,
) -> dict[str, Any]:
    """Score a controller, or that of a file or a run, and return one row for a table.

    In a simulated world this is `gapwalk evaluate`. In the world "robot" it is `gapwalk trial`.
    """
    given = controller if isinstance(controller, Controller) else Path(controller)
    if not (isinstance(seed, Integral) and seed >= 0):
        raise BadInput(f"The seed is {seed!r}. Give a whole number from 0 up.")
    seed, path = int(seed), Path(record) if record else None
    if world == ROBOT:
        board = BoardSettings(target, port, str(calibration) if calibration else None)
        trial = run_trial(given, board, Operator(), measure=measure, record=path)
        row = {"world": world, "emulated": trial.emulated, "measure": trial.measure, "fitness": trial.fitness}
        return scored_row(row, trial.scenarios, trial.counters)
    if target or port or calibration or measure:
        raise BadInput(f'A target, port, calibration or measure is for the world "{ROBOT}", and this is {world!r}.')
    controller = given if isinstance(given, Controller) else evaluation.load_for_world(given, world)
    robot = evaluation.robot_of(controller)
    chosen = world_of(robot, world)
    if path:
        check_recording_path(path)
        evaluation.simulated_recording(controller, robot, world, seed).save(path)
    scores = evaluation.score(controller, chosen, seed)
    row = {"world": world, "emulated": chosen.emulated, "measure": None, "fitness": min(scores.values())}
    return scored_row(row, scores if len(scores) > 1 else {}, evaluation.figures(controller, chosen, seed))
