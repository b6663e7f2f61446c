"""Every evaluation of a run as CSV."""

import csv
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from host.runs.history import History
from host.simulation.scales import COUNTERS, UNKNOWN, measure_of, numbered
from host.simulation.world import ROBOT
from host.trials.records import RobotTrial

COLUMNS = ("generation", "individual", "world", "fitness", "emulated", "simulated", "target")


class Evaluation(NamedTuple):
    generation: int
    individual: int
    world: str
    fitness: float
    emulated: bool
    scale: str
    trial: RobotTrial | None = None


def write_csv(history: History, file: TextIO) -> None:
    """Write a row for each evaluation.

    A robot trial also has the same genome's simulated score, the target, and a column for each counter.
    """
    counters = list(dict.fromkeys(name for trial in history.trials() for name in trial.counters))
    scenarios = list(dict.fromkeys(name for trial in history.trials() for name in trial.scenarios))
    scales = _scale_names(history)
    extra = ["scale", *(f"score_{name}" for name in scenarios)] if scales else []
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(
        [*COLUMNS, *(f"counter_{name}" if name in (*COLUMNS, *extra) else name for name in counters), *extra]
    )

    def trial_cells(trial: RobotTrial) -> list[object]:
        more = [scales[trial.scale], *map(trial.scenarios.get, scenarios)] if scales else []
        return [trial.simulated, as_cell(trial.target), *map(trial.counters.get, counters), *more]

    padding = [None] * (2 + len(counters) + len(extra))
    writer.writerows(
        [number, individual, world, fitness, int(emulated), *(trial_cells(trial) if trial else padding)]
        for number, individual, world, fitness, emulated, _, trial in evaluations(history)
    )


def evaluations(history: History) -> Iterator[Evaluation]:
    """Yield every score of every generation. Those of a robot generation that was interrupted come last."""
    done = 0
    for number, world, emulated, fitness, _, _, scale, _ in history.generations():
        if world == ROBOT:
            yield from _on_robot(history, number)
        else:
            for individual, score in enumerate(fitness.tolist()):
                yield Evaluation(number, individual, world, score, emulated, scale)
        done = number + 1
    yield from _on_robot(history, done)


def _on_robot(history: History, number: int) -> Iterator[Evaluation]:
    for trial in history.trials(range(number, number + 1)):
        if trial.fitness is not None:
            yield Evaluation(number, trial.individual, ROBOT, trial.fitness, trial.emulated, trial.scale, trial)


def _scale_names(history: History) -> dict[object, str]:
    """Name the scales of the robot's trials. If there is only that of the counters, no column is needed."""
    scales = list(dict.fromkeys(trial.scale for trial in history.trials()))
    if [measure_of(scale) for scale in scales if scale != UNKNOWN] in ([], [COUNTERS]):
        return {}
    return numbered((scale, as_cell(measure_of(scale)) or "unknown") for scale in scales)


def as_cell(cell: str) -> str:
    """Keep a spreadsheet from taking a user's text for a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
