"""The public Python API. Everything else in `host` may change between releases. See docs/own-robot.md."""

from collections.abc import Callable
from pathlib import Path

from host.adaptation import session as adaptation
from host.boards.base import Emulator, Flasher, Image, Link, Toolchain
from host.body.batch import BodyBatch
from host.body.description import Actuator, Body, Sensor, Variable
from host.controller import Controller, load_controller
from host.errors import BadInput, GapwalkError
from host.evolution import session
from host.evolution.board_settings import BoardSettings
from host.evolution.experiment import load_experiment
from host.network.arithmetic import ONE
from host.network.builder import NetworkBuilder
from host.network.kernel import Batch
from host.robot import Conditions, Genes, Plant, Robot
from host.worlds.robot.scoring import FinishedTrial

__all__ = [
    "ONE",
    "Actuator",
    "BadInput",
    "Batch",
    "Body",
    "BodyBatch",
    "Conditions",
    "Controller",
    "Emulator",
    "FinishedTrial",
    "Flasher",
    "GapwalkError",
    "Genes",
    "Image",
    "Link",
    "NetworkBuilder",
    "Plant",
    "Robot",
    "Sensor",
    "Toolchain",
    "Variable",
    "adapt",
    "evolve",
    "load_controller",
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
