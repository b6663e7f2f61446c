"""Adapting a finished run's controller. All that can be checked is checked before the repertoire is built."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from host.adaptation import records
from host.adaptation.records import ADAPTATIONS, REPERTOIRE, Adaptation
from host.adaptation.repertoire import Repertoire, build_repertoire, require_variation
from host.adaptation.trials import Adapter, Bench
from host.body.controller import Controller, Origin
from host.evolution.session import all_cores, computing_for, reopen_robot
from host.experiments.digests import function_scale, repertoire_hash
from host.experiments.experiment import Experiment
from host.experiments.seeding import Purpose, generator
from host.operator.base import Operator
from host.robots.calls import decode
from host.robots.robot import Robot
from host.runs import changes
from host.runs.connection import BoardSettings, Hookup
from host.runs.controllers import load_best
from host.runs.earlier_results import holds_real_result
from host.runs.history import History
from host.runs.store import Store, open_store
from host.simulation.population import Conditions
from host.simulation.scales import measure_of
from host.support.errors import BadInput, GapwalkError
from host.support.names import ADAPTED, BEST, REHEARSED
from host.support.usercode import anchor, require_numbers
from host.trials.runner import PendingTrials
from host.trials.scoring import Measurement

MAX_TRIALS = 200
_NO_BOARD, _NO_OPERATOR = BoardSettings(), Operator()

Score = Callable[[Controller], float]


class Adapted(NamedTuple):
    controller: Controller
    path: Path
    record: Adaptation


def adapt(
    folder: Path,
    trials: int = 10,
    *,
    score: Score | None = None,
    board_settings: BoardSettings = _NO_BOARD,
    measure: str | None = None,
    out: Path | None = None,
    restart: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    operator: Operator = _NO_OPERATOR,
) -> Adapted:
    """Find the controller that suits the robot now, by trials on its board or through `score`, and save it."""
    check_request(trials, out)
    with open_store(folder) as store:
        hookup = Hookup.of_run(store, board_settings)
        rehearsal = hookup.rehearsal and score is None
        if not (measure or restart) and (unfinished := records.unfinished_adaptation(folder, rehearsal)):
            measure = anchor(unfinished[1].measure, folder)
        best, experiment = load_best(folder), changes.read_settings(store).with_measure(measure)
        robot = reopen_robot(store, experiment)
        require_variation(robot)
        with _open_bench(store, experiment, robot, score, hookup, operator) as bench:
            out = _destination(folder, out, bench.emulated)
            with computing_for(robot, scheduler, operator):
                repertoire = repertoire_of(store, experiment, robot, best, workers or all_cores(), operator)
            adapter = Adapter(folder, repertoire, bench, operator, restart)
            chosen = adapter.run(robot, trials)
        if chosen is None:
            raise GapwalkError("Every trial was skipped, so there is nothing to choose. Run it again with --restart.")
        controller = controller_of(experiment, robot, repertoire.genomes[chosen])
        controller = controller.model_copy(update={"origin": _origin(store, robot, adapter.record, chosen)})
        controller.save(out)
        is_newest = not bench.emulated or out == folder / ADAPTED
        if is_newest and not holds_real_result(folder / REHEARSED):
            (folder / REHEARSED).unlink(missing_ok=True)  # or emulated boards would go on getting it
        adapter.finish(chosen)
    return Adapted(controller, out, adapter.record)


def _destination(run: Path, out: Path | None, emulated: bool) -> Path:
    """Return the file for the adapted controller. A rehearsal never replaces a real result."""
    if out is None:
        out = run / (REHEARSED if emulated and holds_real_result(run / ADAPTED) else ADAPTED)
    if emulated and holds_real_result(out):
        raise BadInput(f"{out} is from the real robot, and a rehearsal must not replace it. Choose another --out.")
    return out


def check_request(trials: int, out: Path | None) -> None:
    if not (isinstance(trials, int) and 1 <= trials <= MAX_TRIALS):
        raise BadInput(f"The number of trials is {trials!r}. Give one from 1 to {MAX_TRIALS}.")
    if out is None:
        return
    is_runs_own = out.name.lower() in (BEST, REPERTOIRE) or out.parent.name == ADAPTATIONS
    if out.is_dir() or out.suffix.lower() != ".json" or is_runs_own:
        raise BadInput(f"--out is {out}. Give a file that ends in .json and is no part of a run, such as {ADAPTED}.")
    if not out.parent.is_dir():
        raise BadInput(f"There is no folder {out.parent}. Check the path.")


def require_sight(experiment: Experiment, robot: Robot) -> None:
    if experiment.trials.measure is None and not robot.counters_see_motion:
        raise BadInput(
            "This robot's counters cannot see motion, so trials scored by them would teach nothing. "
            "Use --measure camera or --measure typed."
        )


def repertoire_of(
    history: History, experiment: Experiment, robot: Robot, best: Controller, workers: int, operator: Operator
) -> Repertoire:
    """Return the run's repertoire. It is built if there is none for this best controller and this robot."""
    made_for = repertoire_hash(experiment, robot, best.genome, history.inherited_hashes)
    if (stored := records.read_repertoire(history.folder)) and stored.made_for == made_for:
        return stored
    checkpoint, conditions = (
        history.checkpoint(),
        Conditions(generator(experiment.seed, Purpose.REPERTOIRE), workers=workers),
    )
    if checkpoint is None or len(best.genome) != robot.genes.count:
        raise BadInput(f"{history.folder / BEST} is not this run's. `gapwalk resume` writes it again.")
    with operator.progress("Building the repertoire, once for this run") as report:
        start = np.concatenate([[best.genome], checkpoint.population])
        repertoire = build_repertoire(experiment.robot, start, made_for, conditions, report)
    records.save(repertoire, history.folder / REPERTOIRE)
    return repertoire


def controller_of(experiment: Experiment, robot: Robot, genome: tuple[float, ...]) -> Controller:
    parameters = tuple(decode(robot, np.array([genome]))[0].tolist())
    return _unscored(experiment, robot, parameters).model_copy(update={"genome": genome})


def _unscored(experiment: Experiment, robot: Robot, parameters: tuple[int, ...]) -> Controller:
    return Controller(
        name=experiment.name, robot=experiment.robot, parameters=parameters, network=robot.network, body=robot.body
    )


@contextmanager
def _open_bench(
    store: Store,
    experiment: Experiment,
    robot: Robot,
    score: Score | None,
    hookup: Hookup,
    operator: Operator,
) -> Iterator[Bench]:
    if score is not None:
        scale = function_scale(experiment, robot, score, store.inherited_hashes)
        yield Bench(partial(_call, score, experiment, robot), scale, emulated=False, measure=None)
        return
    require_sight(experiment, robot)
    with hookup.connect(store, experiment, robot, operator) as link:
        yield Bench(link.runner.run, link.scale, link.runner.emulated, experiment.trials.measure)


def _call(score: Score, experiment: Experiment, robot: Robot, pending: PendingTrials) -> None:
    for number, parameters in list(pending.sets.items()):
        value = require_numbers(score(_unscored(experiment, robot, parameters)), (), "The score function")
        pending.finish(number, Measurement(float(value)), {})


def _origin(history: History, robot: Robot, record: Adaptation, chosen: int) -> Origin:
    scored = [trial for trial in record.trials if trial.score is not None]
    own = [trial for trial in scored if trial.controller == chosen]
    return Origin(
        seed=history.experiment.seed,
        generation=history.completed - 1,
        world="robot",
        emulated=record.emulated,
        fitness=fmean(trial.score or 0 for trial in own),
        measure=measure_of(record.scale),
        fresh_trials=0,
        robot_trials=history.trials_spent + len(scored),
        scenarios={name: fmean(trial.scenarios[name] for trial in own) for name in own[0].scenarios},
        warnings=tuple(robot.design_warnings),
    )
