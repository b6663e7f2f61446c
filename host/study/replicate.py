"""One run of a study. Jobs and results are self-contained, so workers need no shared disk."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from host.body.controller import Controller
from host.experiments.experiment import Experiment
from host.experiments.seeding import Purpose, generator
from host.migrations.files import Format2
from host.operator.base import Silent
from host.robots.catalog import load_robot
from host.robots.worlds import data_hashes, world_of
from host.runs.history import History, open_history
from host.simulation.population import Conditions, Parameters
from host.simulation.world import SimulatedWorld
from host.study.adapting import adapted, with_variant
from host.study.curve import CurveSegment, fitness_curve, top_mean
from host.study.design import WORST, Adapting, Measure
from host.support.errors import BadInput, GapwalkError
from host.support.files import Model
from host.support.usercode import is_reference, sources, split
from host.trials.board_settings import DEFAULTS, BoardSettings
from host.workflows import evolution

# For each table and key that names a user's Python: that file and the modules that it imports, by their paths.
Sources = dict[tuple[str, str], dict[str, bytes]]


class Job(NamedTuple):
    """One run to do: a condition with one seed."""

    condition: str
    experiment: Experiment  # with its seed
    measures: dict[str, Measure]
    target: str | None
    sources: Sources
    varied_body: bool = False
    adapting: Adapting | None = None
    data: tuple[str, ...] = ()  # hashes of the robot's data files, as they were when the study began


class Result(Model):
    """What is kept of one run: each metric's value, the fitness curve and the software's versions."""

    format: Format2 = 2
    values: dict[str, float | None]  # None: the metric does not apply to this run
    curve: tuple[CurveSegment, ...]
    versions: dict[str, str]


class Success(NamedTuple):
    result: Result
    best: Controller


Outcome = Success | str  # a string says why the run failed


def user_sources(experiment: Experiment) -> Sources:
    """Read the user's Python files that an experiment names, by the table and key that name each."""
    tables = {name: table for name, table in experiment.model_dump().items() if isinstance(table, dict)}
    return {
        (name, key): sources(value)
        for name, table in tables.items()
        for key, value in table.items()
        if is_reference(value)
    }


def run_replicate(job: Job) -> Outcome:
    """Do one job in a scratch folder. A failure is returned as its message, not raised."""
    try:
        with tempfile.TemporaryDirectory(prefix="gapwalk-") as scratch:
            return _run(job, Path(scratch))
    except GapwalkError as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def read_values(world: SimulatedWorld, parameters: Parameters, seed: int, names: set[str]) -> dict[str, float]:
    """Return one controller's figures and scores, on the trials of `gapwalk evaluate --seed`."""
    values = world.measure(parameters, Conditions(generator(seed, Purpose.EVALUATION)))
    if names - values.keys():
        scores = world.evaluate(parameters, Conditions(generator(seed, Purpose.EVALUATION)))
        values = {WORST: np.min(list(scores.values()), axis=0), **scores, **values}
    if unknown := names - values.keys():
        raise BadInput(f"The world {world.name} gives no {min(unknown)!r} to measure. Choose from {', '.join(values)}.")
    return {name: float(value[0]) for name, value in values.items()}


def needs_by_world(measures: dict[str, Measure]) -> dict[str, set[str]]:
    """Return the names of the scores and figures that the metrics read in each world."""
    needs: dict[str, set[str]] = {}
    for measure in measures.values():
        if measure.needs:
            needs.setdefault(measure.world, set()).update(measure.needs)
    return needs


def _run(job: Job, scratch: Path) -> Success:
    experiment, run = _unpack(job, scratch), scratch / "run"
    experiment = with_variant(experiment) if job.varied_body else experiment
    # A calibration that happens to be in the working folder is no part of the study.
    board = BoardSettings(job.target, "emulated", DEFAULTS) if job.target else BoardSettings()
    best = evolution.run_experiment(experiment, run, workers=1, board_settings=board, operator=Silent()).best
    if job.adapting:
        with open_history(run) as history:
            best = adapted(history, best, job.adapting)
    robot, parameters = load_robot(experiment.robot), np.array([best.parameters], np.int16)
    judged = {
        world: read_values(world_of(robot, world), parameters, experiment.seed, names)
        for world, names in needs_by_world(job.measures).items()
    }
    if job.data and not set(job.data) <= set(data_hashes(robot)):
        raise GapwalkError(
            "The robot's data files are not those that the study began with. If you have edited one, run the study "
            "again. On a cluster, each worker needs a copy of them."
        )
    with open_history(run) as history:
        values = {name: _value(measure, judged, history) for name, measure in job.measures.items()}
        result = Result(values=values, curve=tuple(fitness_curve(history)), versions=history.versions)
    return Success(result, best.model_copy(update={"robot": experiment.robot | {"kind": job.experiment.robot["kind"]}}))


def _unpack(job: Job, scratch: Path) -> Experiment:
    """Point the experiment at copies of the user's files, unless this machine has the same ones."""
    experiment = job.experiment
    for (table, key), files in job.sources.items():
        file, name = split(reference := experiment.model_dump()[table][key])
        if not (file.is_file() and sources(reference) == files):
            for path, source in files.items():
                (scratch / path).parent.mkdir(parents=True, exist_ok=True)
                (scratch / path).write_bytes(source)
            settings = experiment.model_dump()
            settings[table][key] = f"{scratch / file.name}:{name}"
            experiment = Experiment(**settings)
    return experiment


def _value(measure: Measure, judged: dict[str, dict[str, float]], history: History) -> float | None:
    if measure.last_generations:
        last = list(history.generations(history.completed - measure.last_generations))
        if len(last) < measure.last_generations or any(each.world != measure.world for each in last):
            return None  # scores of different worlds are never compared
        return float(np.mean([top_mean(each, measure.best) for each in last]))
    values = judged[measure.world]
    if not measure.is_yes_no:
        return values[measure.value]
    return float(
        all(values[name] >= limit for name, limit in measure.at_least.items())
        and all(values[name] <= limit for name, limit in measure.at_most.items())
    )
