"""Every evaluation of a run as CSV."""

import csv
from typing import TextIO

from host.evolution.history import History
from host.worlds.base import ROBOT
from host.worlds.scales import COUNTERS, UNKNOWN, measure_of, numbered

COLUMNS = ("generation", "individual", "world", "fitness", "emulated", "simulated", "target")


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

    def write_trials(number: int) -> None:
        for trial in history.trials(range(number, number + 1)):
            if trial.fitness is not None:
                scores = (trial.fitness, int(trial.emulated), trial.simulated)
                counted = (trial.counters.get(name) for name in counters)
                more = [scales[trial.scale], *map(trial.scenarios.get, scenarios)] if scales else []
                writer.writerow([number, trial.individual, ROBOT, *scores, as_cell(trial.target), *counted, *more])

    padding = [None] * (2 + len(counters) + len(extra))
    done = 0
    for number, world, emulated, fitness, *_ in history.generations():
        if world == ROBOT:
            write_trials(number)
        else:
            scores = enumerate(fitness.tolist())
            writer.writerows(
                [number, individual, world, score, int(emulated), *padding] for individual, score in scores
            )
        done = number + 1
    write_trials(done)  # the trials of a generation that was interrupted


def _scale_names(history: History) -> dict[object, str]:
    """Name the scales of the robot's trials, unless all that are known are the same counters, which need no column."""
    scales = list(dict.fromkeys(trial.scale for trial in history.trials()))
    if [measure_of(scale) for scale in scales if scale != UNKNOWN] in ([], [COUNTERS]):
        return {}
    return numbered((scale, as_cell(measure_of(scale)) or "unknown") for scale in scales)


def as_cell(cell: str) -> str:
    """Keep a spreadsheet from taking a user's text for a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
