"""What a report says about a run."""

from collections.abc import Iterator

import numpy as np

from host.adaptation.records import Adaptation, adaptation_files, read_adaptation
from host.controller import BEST, Controller, load_controller
from host.errors import GapwalkError
from host.evolution.evaluation import robot_of
from host.evolution.history import History
from host.evolution.result import describe
from host.report import plots
from host.report.animation import animate
from host.report.sections import Section, as_toml, versions_section
from host.robots.catalog import robot_class
from host.robots.drawing import Drawable
from host.robots.loaded import LoadedRobot
from host.study.curve import fitness_curve, world_label
from host.worlds.base import ROBOT
from host.worlds.closed_loop import ClosedLoopWorld
from host.worlds.scales import measure_of

_PATH_TICKS, _ANIMATED_TICKS = 1200, 300


def of_run(history: History) -> Iterator[Section]:
    """Yield the sections of a run's report."""
    # A run of format 1 that was extended and stopped still has the best.json from before.
    is_finished = (history.folder / BEST).is_file() and history.completed == len(history.experiment.plan)
    best = load_controller(history.folder) if is_finished else None
    if best and (origin := best.origin):
        world = world_label(origin.world, origin.emulated)
        text = f"After {history.completed:,} generations the best scores {origin.fitness:.5g} in {world}."
        yield Section("Result", text, points=list(describe(origin)))
    else:
        yield Section("Result", f"{history.completed:,} generations are done. `gapwalk resume` finishes the run.")
    kind = robot_class(history.experiment.robot.get("kind"))
    if curve := fitness_curve(history):
        text = f"Robot epochs are shaded. Each world has a scale of its own. {kind.fitness_note}".rstrip()
        yield Section("Fitness by generation", text, figure=plots.fitness([curve]))
    if trials := [trial for trial in history.trials() if trial.fitness is not None]:
        alike = all(measure_of(trial.scale) in kind.forecast_measures for trial in trials)
        text = "Each dot is one robot trial, against the same genome's score on fresh simulated trials. " + (
            "Those are as long as the robot's, and summed up in the same way."
            if alike
            else "Those may differ in length and in how they are summed up, so compare only the dots' order."
        )
        yield Section("The reality gap", text, figure=plots.reality_gap(trials))
    for path in adaptation_files(history.folder)[-1:]:
        yield _adaptation(read_adaptation(path))
    if best:
        try:
            yield from _behaviour(best, robot_of(best, history.folder))
        except GapwalkError as error:
            yield Section("Behaviour", f"It cannot be drawn. {error}")
    yield Section("Settings", listing=as_toml(history.experiment))
    yield versions_section(history.versions)


def _adaptation(record: Adaptation) -> Section:
    def cell(score: float | None) -> str:
        return "-" if score is None else f"{score:.5g}"

    rows = [
        [str(number), str(trial.controller), *map(cell, (trial.simulated, trial.expected, trial.score))]
        for number, trial in enumerate(record.trials, 1)
    ]
    ending = "It was interrupted." if record.chosen is None else f"Controller {record.chosen} was chosen."
    text = f"Trials on the {world_label(ROBOT, record.emulated, record.scale)}. {ending}"
    header = ["trial", "controller", "mean in simulation", "expected", "score"]
    return Section("The last adaptation", text, tables=[[header, *rows]])


def _behaviour(best: Controller, robot: LoadedRobot) -> Iterator[Section]:
    for title, caption, figure in robot.charts(best.parameters):
        yield Section(title, caption, figure=figure)
    plant, caption = robot.plant_to_draw()
    if plant is not None and isinstance(plant, Drawable):
        scenery, sketches, tick_seconds = plant.scenery(), [], best.network.tick_ms / 1000
        parameters = np.array([best.parameters], np.int16)
        ClosedLoopWorld(robot).drive([plant], parameters, _PATH_TICKS, lambda: sketches.append(plant.sketch()))
        yield Section("Path through the arena", caption, figure=plots.path(scenery, sketches, tick_seconds))
        text = "The start of that path, in real time."
        yield Section("In motion", text, animation=animate(scenery, sketches[:_ANIMATED_TICKS], tick_seconds))
