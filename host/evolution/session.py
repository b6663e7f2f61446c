"""Starting and resuming runs. All that can be checked is checked before a run is created or changed."""

import os
import platform
import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path

from host.controller import BEST, Controller
from host.errors import BadInput
from host.evolution import changes
from host.evolution.best import choose_best
from host.evolution.board_settings import BoardSettings, connect_robot
from host.evolution.experiment import Experiment
from host.evolution.loop import Loop
from host.evolution.optimisers import Optimiser, build_optimiser
from host.evolution.seeding import Purpose, generator
from host.evolution.start import starting_genomes
from host.evolution.store import Store, create_store, open_store, require_unused
from host.operator import Operator
from host.robot import Genomes, Robot
from host.robots.catalog import load_robot
from host.robots.loaded import LoadedRobot
from host.robots.user import UserRobot
from host.usercode import is_reference
from host.worlds.base import ROBOT, SIM, World
from host.worlds.robot.trials import TrialRunner
from host.worlds.robot.world import RobotWorld

_NO_BOARD, _NO_OPERATOR = BoardSettings(), Operator()


@dataclass(frozen=True)
class RunSummary:
    """What `evolve` and `resume` return: the best controller, and what the run cost."""

    best: Controller
    generations: int  # of the whole run
    robot_steps: int  # in this call, without the trials that shortlist for the robot and choose the best
    seconds: float
    loop_seconds: float  # without starting up and choosing the best


def evolve(
    experiment: Experiment,
    folder: Path,
    *,
    workers: int | None = None,
    board_settings: BoardSettings = _NO_BOARD,
    start_from: Path | None = None,
    operator: Operator = _NO_OPERATOR,
) -> RunSummary:
    """Create a run in `folder`, run its whole schedule, and choose the best controller."""
    began = time.perf_counter()
    require_unused(folder)
    board_settings, workers = board_settings.checked(), workers or all_cores()
    robot = prepare_robot(experiment)
    start = starting_genomes(start_from, robot) if start_from else None
    if is_reference(experiment.optimiser["kind"]):
        _optimiser(experiment, robot, start).ask()  # a dry run, so that a mistake shows before the run is created
    optimiser = _optimiser(experiment, robot, start)
    facts = {
        "experiment": experiment.model_dump(mode="json"),
        "hookup": asdict(board_settings),
        "versions": versions(),
        "fingerprint": changes.fingerprint(robot),
        # Genomes from an earlier run are past the need for shaping.
        "shaping_generations": 0 if start_from else experiment.plan.simulated(len(experiment.plan)),
    }
    with (
        _connection(experiment, 0, robot, board_settings, operator) as runner,
        create_store(folder, facts, start) as store,
    ):
        changes.write_settings(folder, experiment)
        return _finish(
            Loop(experiment, robot, optimiser, store, workers), store, robot, runner, operator, workers, began
        )


def resume(
    folder: Path,
    *,
    generations: int | None = None,
    schedule: str | None = None,
    extend: str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    board_settings: BoardSettings = _NO_BOARD,
    operator: Operator = _NO_OPERATOR,
) -> RunSummary:
    """Continue the run in `folder`.

    `generations` and `schedule` are those of the whole run. `extend` is a schedule to add at its end.
    """
    began = time.perf_counter()
    workers = workers or all_cores()
    with open_store(folder) as store:
        experiment = changes.read_settings(store).changed(schedule=schedule, seed=seed).with_generations(generations)
        if extend is not None:
            experiment = experiment.changed(schedule=f"{experiment.schedule},{extend}")
        changes.check_changes(store, experiment)
        board_settings = BoardSettings(**store.fact("hookup")).updated(board_settings.checked())
        robot = prepare_robot(experiment)
        if changes.fingerprint(robot) != store.fact("fingerprint"):
            raise BadInput(
                f"The network, genes or counters of {experiment.robot['kind']} have changed since {folder} began. "
                "Undo that, or begin a new run with --start-from."
            )
        loop = Loop(experiment, robot, _optimiser(experiment, robot, store.start()), store, workers)
        with _connection(experiment, store.completed, robot, board_settings, operator) as runner:
            # The file goes first: after a kill between the two, the next resume takes it as an edit.
            changes.write_settings(folder, experiment)
            store.set_facts({"experiment": experiment.model_dump(mode="json"), "hookup": asdict(board_settings)})
            return _finish(loop, store, robot, runner, operator, workers, began)


def prepare_robot(experiment: Experiment) -> LoadedRobot:
    """Load the experiment's robot and check its worlds. A user's robot also gets a dry run."""
    robot = load_robot(experiment.robot)
    experiment.check_worlds(robot)
    if isinstance(robot, UserRobot):
        robot.rehearse()
    return robot


def all_cores() -> int:
    return os.cpu_count() or 1


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {
        name: metadata.version(name) for name in ("gapwalk", "numpy", "numba")
    }


def _optimiser(experiment: Experiment, robot: Robot, start: Genomes | None) -> Optimiser:
    return build_optimiser(experiment.optimiser, robot.genes, generator(experiment.seed, Purpose.OPTIMISER), start)


def _connection(
    experiment: Experiment, done: int, robot: Robot, board_settings: BoardSettings, operator: Operator
) -> AbstractContextManager[TrialRunner | None]:
    """Connect to the robot, if generations on it remain.

    That is done before the first generation, so that a wrong port does not show only after a long simulated epoch.
    """
    needed = any(epoch.world == ROBOT for epoch in experiment.plan.remaining(done))
    return connect_robot(board_settings, experiment, robot, operator) if needed else nullcontext()


def _worlds(store: Store, robot: LoadedRobot, runner: TrialRunner | None) -> dict[str, World]:
    """The schedule's worlds by name. The robot is among them only if generations on it remain."""
    experiment = store.experiment
    worlds: dict[str, World] = {name: robot.world(name) for name, _ in experiment.plan.epochs if name != ROBOT}
    if runner is not None:
        worlds[ROBOT] = RobotWorld(runner, robot.world(SIM), store, experiment.trials.best)
    return worlds


def _finish(
    loop: Loop,
    store: Store,
    robot: LoadedRobot,
    runner: TrialRunner | None,
    operator: Operator,
    workers: int,
    began: float,
) -> RunSummary:
    """Run the remaining generations, then choose the best controller and save it."""
    loop_began = time.perf_counter()
    loop.run(_worlds(store, robot, runner), operator)
    loop_seconds = time.perf_counter() - loop_began
    with operator.progress("Choosing the best"):
        best = choose_best(store, robot, workers)
    best.save(store.folder / BEST)
    return RunSummary(best, store.completed, loop.robot_steps, time.perf_counter() - began, loop_seconds)
