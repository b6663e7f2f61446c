"""A run's data as lists of dicts, which `pandas.DataFrame` takes as they are."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from host.adaptation.candidates import controller_of
from host.adaptation.records import adaptation_files, read_adaptation, recording_file
from host.body.controller import Controller
from host.evolution.preparation import reopen_robot
from host.recordings.recording import read_rows
from host.runs.changes import read_settings
from host.runs.export import Evaluation, evaluations
from host.runs.history import History, open_history
from host.simulation.scales import measure_of
from host.support.usercode import require_numbers
from host.trials.records import RobotTrial

Row = dict[str, Any]


class Run:
    """Reads a run's folder, also while it is being written. Only `controller` runs any Python that the run names."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        with open_history(self.path) as history:
            self.settings = history.experiment.model_dump(mode="json")

    def evaluations(self) -> list[Row]:
        """Return a row for each score of each generation, in any world."""
        with open_history(self.path) as history:
            columns = [name for name in Evaluation._fields if name != "trial"]
            return [dict(zip(columns, each, strict=False)) for each in evaluations(history)]

    def trials(self) -> list[Row]:
        """Return a row for each trial of a generation on the robot, with its genome and its counters."""
        with open_history(self.path) as history:
            return [_trial_row(history, trial) for trial in history.trials()]

    def fresh_trials(self) -> list[Row]:
        """Return the same for the trials that scored a winner once it was chosen."""
        with open_history(self.path) as history:
            return [_trial_row(history, trial) for trial in history.all_trials() if trial.individual < 0]

    def adaptations(self) -> list[Row]:
        """Return a row for each trial of each `adapt`."""
        return [row for path in adaptation_files(self.path) for row in _adaptation_rows(path)]

    def genomes(self) -> list[Row]:
        """Return the best genome of about 200 evenly spaced generations, and every genome of the last."""
        with open_history(self.path) as history:
            kept = {(generation, individual): genome for generation, individual, genome in history.champions()}
            if last := history.checkpoint():
                kept |= {(last.generation, individual): genome for individual, genome in enumerate(last.population)}
            return [_genome_row(history, *place, kept[place]) for place in sorted(kept)]

    def recordings(self) -> list[Row]:
        """Return a row for each tick of each recorded trial. Its `recording` is that of the trial's own row."""
        paths = [row["recording"] for row in (*self.trials(), *self.fresh_trials(), *self.adaptations())]
        return [_with({"recording": path}, tick, "signal_") for path in paths if path for tick in read_rows(Path(path))]

    def controller(self, genome: Sequence[float]) -> Controller:
        """Return the controller that a genome of this run's robot stands for."""
        with open_history(self.path) as history:
            experiment = read_settings(history)
            robot = reopen_robot(history, experiment)
        genes = require_numbers(genome, (robot.genes.count,), "The code that gave the genome")
        return controller_of(experiment, robot, tuple(genes.tolist()))


def scored_row(row: Row, scenarios: Mapping[str, float], counters: Mapping[str, float]) -> Row:
    """Add a column for each scenario's score and for each counter, as `export` names them."""
    return _with(row | {f"score_{name}": score for name, score in scenarios.items()}, counters, "counter_")


def _with(row: Row, more: Mapping[str, Any], prefix: str) -> Row:
    """Add columns. One whose name is taken gets the prefix."""
    return row | {prefix + name if name in row else name: value for name, value in more.items()}


def _trial_row(history: History, trial: RobotTrial) -> Row:
    row = {name: getattr(trial, name) for name in ("generation", "individual", "fitness", "simulated", "emulated")}
    row |= {"target": trial.target, "measure": measure_of(trial.scale), "scale": trial.scale}
    row |= {"genome": trial.genome.tolist(), "recording": _if_there(history.recording_path(trial))}
    return scored_row(row, trial.scenarios, trial.counters)


def _adaptation_rows(path: Path) -> Iterator[Row]:
    record = read_adaptation(path)
    for number, trial in enumerate(record.trials, 1):
        row: Row = {"adaptation": int(path.stem), "trial": number, "controller": trial.controller}
        row |= {"fitness": trial.score, "expected": trial.expected, "simulated": trial.simulated}
        row |= {"emulated": record.emulated, "measure": measure_of(record.scale), "scale": record.scale}
        row |= {"genome": list(trial.genome), "recording": _if_there(recording_file(path, number))}
        yield scored_row(row | {"chosen": trial.controller == record.chosen}, trial.scenarios, trial.counters)


def _genome_row(history: History, number: int, individual: int, genome: Any) -> Row:
    generation = history.generation(number)
    fitness = float(generation.fitness[individual])
    row: Row = {"generation": number, "individual": individual, "world": generation.world}
    row |= {"emulated": generation.emulated, "fitness": None if np.isnan(fitness) else fitness}
    return row | {"genome": genome.tolist()}


def _if_there(path: Path) -> str | None:
    return str(path) if path.is_file() else None
