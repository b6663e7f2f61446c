"""Starting and resuming runs. All that can be checked is checked before a run is created or changed."""

import os
import platform
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from host.body.controller import Controller
from host.evolution.epochs import begin_epoch
from host.evolution.loop import Loop, new_optimiser
from host.evolution.result import best_controller
from host.evolution.search import Search, search_length
from host.evolution.start import starting_genomes
from host.evolution.winner import SEARCH_LENGTH
from host.experiments.digests import fingerprint
from host.experiments.experiment import Experiment
from host.operator.base import Operator
from host.operator.events import Notice
from host.robots.catalog import load_robot
from host.robots.robot import Robot, Traits
from host.robots.worlds import dry_run, world_of
from host.runs import changes
from host.runs.connection import BoardSettings, Hookup, RobotLink, connect_robot
from host.runs.earlier_results import move_results_aside, require_no_real_result
from host.runs.history import History
from host.runs.remembered import Remembered, as_facts, is_rehearsal, with_settings
from host.runs.store import Store, create_store, open_store, require_unused
from host.simulation.world import ROBOT, SIM
from host.support.errors import BadInput, import_extra
from host.support.names import BEST
from host.support.parallel import on_cluster
from host.trials.world import RobotWorld

TRAITS = "traits"  # a run's fact
_EXTENSION = "extension"  # a run's fact: the schedule last added, and the generations that this made in all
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
    scheduler: str | None = None,
    operator: Operator = _NO_OPERATOR,
) -> RunSummary:
    """Create a run in `folder`, run its whole schedule, and choose the best controller."""
    began = time.perf_counter()
    require_unused(folder)
    board_settings, workers = board_settings.checked(), workers or all_cores()
    robot = prepare_robot(experiment)
    start = starting_genomes(start_from, robot) if start_from else None
    new_optimiser(experiment, robot, start, experiment.seed).rehearse()
    rehearsal = is_rehearsal(board_settings.port)
    facts = {
        "experiment": experiment.model_dump(mode="json"),
        **as_facts(with_settings(Remembered({}, {}, rehearsal), board_settings.to_store(), rehearsal)),
        "versions": versions(),
        "fingerprint": fingerprint(robot),
        # Genomes from an earlier run are past the need for shaping.
        "shaping_generations": 0 if start_from else experiment.plan.simulated(len(experiment.plan)),
        SEARCH_LENGTH: search_length(experiment, robot),
    }
    needs_robot = any(epoch.world == ROBOT for epoch in experiment.plan.epochs)
    # Connect first, so that a wrong port does not show only after a long simulated epoch.
    connection = connect_robot(board_settings, experiment, robot, operator, start_from, folder)
    with (
        computing_for(robot, scheduler, operator),
        connection if needs_robot else nullcontext() as link,
        create_store(folder, facts, start) as store,
    ):
        Hookup(board_settings, rehearsal).save(store, link)
        changes.write_settings(folder, experiment)
        return _finish(store, robot, None, link, operator, workers, began)


def resume(
    folder: Path,
    *,
    generations: int | None = None,
    schedule: str | None = None,
    extend: str | None = None,
    seed: int | None = None,
    measure: str | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
    board_settings: BoardSettings = _NO_BOARD,
    operator: Operator = _NO_OPERATOR,
) -> RunSummary:
    """Continue the run in `folder`.

    `generations` and `schedule` are those of the whole run. `extend` is a schedule to add at its end.
    """
    began = time.perf_counter()
    workers = workers or all_cores()
    with open_store(folder) as store, ExitStack() as stack:
        experiment = changes.read_settings(store).changed(schedule=schedule, seed=seed).with_generations(generations)
        experiment = experiment.with_measure(measure)
        extension = _extension(store, experiment, extend)
        if extension:
            experiment = experiment.changed(schedule=f"{experiment.schedule},{extend}")
        elif extend is not None:
            operator.tell(
                Notice(f"The run was stopped in an extension by {extend}. That is finished now, and not added again.")
            )
        elif store.completed == len(experiment.plan) and (folder / BEST).exists():
            operator.tell(
                Notice("The run has finished its schedule. To add generations, use --extend, as in --extend 100sim.")
            )
        robot = reopen_robot(store, experiment)
        hookup = Hookup.of_run(store, board_settings)
        stack.enter_context(computing_for(robot, scheduler, operator))
        loop = Loop(experiment, robot, store, workers)
        connection = hookup.connect(store, experiment, robot, operator)
        with connection if _needs_robot(store, experiment) else nullcontext() as link:
            if link is None:
                hookup.save(store, None)
            elif link.runner.emulated:
                require_no_real_result(store, hookup.settings.target)
            if extension:
                store.set_facts({_EXTENSION: [extension, len(experiment.plan)]})
            if store.completed < len(experiment.plan):
                move_results_aside(folder, operator)
            # The file goes first: after a kill between the two, the next resume takes it as an edit.
            changes.write_settings(folder, experiment)
            store.set_facts({"experiment": experiment.model_dump(mode="json")})
            return _finish(store, robot, loop, link, operator, workers, began)


def _extension(history: History, experiment: Experiment, extend: str | None) -> str | None:
    """Return the schedule to add, in its usual spelling. None if an unfinished run was last extended by just that."""
    if extend is None:
        return None
    added = str(experiment.changed(schedule=extend).plan)
    is_finished = history.completed == len(experiment.plan) and (history.folder / BEST).exists()
    return None if not is_finished and history.fact(_EXTENSION) == [added, len(experiment.plan)] else added


def prepare_robot(experiment: Experiment) -> Robot:
    """Load the experiment's robot, check its worlds, and give it a dry run."""
    robot = load_robot(experiment.robot)
    experiment.check_worlds(robot)
    dry_run(robot)
    return robot


def reopen_robot(store: History, experiment: Experiment) -> Robot:
    """As `prepare_robot`, once it is checked that the run can go on with these settings and this robot."""
    changes.check_changes(store, experiment)
    robot = prepare_robot(experiment)
    if fingerprint(robot, store.inherited_hashes) != store.fact("fingerprint"):
        raise BadInput(
            f"The network, genes or counters of {experiment.robot['kind']} have changed since {store.folder} began. "
            "Undo that, or begin a new run with --start-from."
        )
    return robot


@contextmanager
def computing_for(robot: Robot, scheduler: str | None, operator: Operator) -> Iterator[None]:
    """Set up where the robot's simulation runs: on this computer's cores, or on a Dask cluster."""
    if scheduler and not robot.runs_jobs:
        raise BadInput("Only a model robot's trials can be shared out over a cluster. Leave --scheduler out.")
    with ExitStack() as stack:
        if robot.runs_jobs:  # after each of the optimiser's sums, NumPy's idle threads would spin on the jobs' cores
            stack.enter_context(import_extra("threadpoolctl", "physics").threadpool_limits(1, "blas"))
        if scheduler:
            stack.enter_context(on_cluster(scheduler, lambda text: operator.tell(Notice(text))))
        yield


def all_cores() -> int:
    """Count the cores that this process may use, which in a container are fewer than the computer has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {
        name: metadata.version(name) for name in ("gapwalk", "numpy", "numba")
    }


def _needs_robot(store: Store, experiment: Experiment) -> bool:
    """Whether generations on the robot remain, or the run was stopped during its winner's fresh trials."""
    plan, done = experiment.plan, store.completed
    if remaining := plan.remaining(done):
        return any(epoch.world == ROBOT for epoch in remaining)
    was_cut = len(store.experiment.plan) > done
    lacks_trials = plan.epochs[-1].world == ROBOT and len(store.fresh_trials(done - 1)) < experiment.trials.fresh
    return lacks_trials and not was_cut and not (store.folder / BEST).exists()


def _finish(
    store: Store,
    robot: Robot,
    loop: Loop | None,
    link: RobotLink | None,
    operator: Operator,
    workers: int,
    began: float,
) -> RunSummary:
    """Run the remaining generations, then choose the best controller and save it."""
    loop_began, experiment, search = time.perf_counter(), store.experiment, Search(store, robot, workers, operator)
    steps = 0
    store.set_facts({TRAITS: Traits.of(robot)._asdict()})
    if search.is_due:
        steps, loop = search.run(), None
    loop = loop or Loop(experiment, robot, store, workers)
    on_robot = link and RobotWorld(link.runner, world_of(robot, SIM), store, experiment.trials.best, link.scale)
    total = len(experiment.plan)
    for name, generations in experiment.plan.remaining(store.completed):
        world = on_robot if on_robot and name == ROBOT else world_of(robot, name)
        begin_epoch(store, robot, world, operator, workers)
        with world.show_progress(operator) as report:
            loop.run(world, generations.stop, lambda done: report(done, total))
    loop_seconds = time.perf_counter() - loop_began
    with nullcontext() if on_robot else operator.progress("Choosing the best"):  # a bar would hide its trials' lines
        best = best_controller(store, robot, on_robot, workers)
    best.save(store.folder / BEST)
    return RunSummary(best, store.completed, steps + loop.robot_steps, time.perf_counter() - began, loop_seconds)
