"""What a report says about a run."""

import importlib.util
from collections.abc import Iterator

from host.controller import BEST, Controller, load_controller
from host.errors import GapwalkError
from host.evolution.evaluation import robot_of
from host.evolution.history import History
from host.report import plots
from host.report.animation import animate
from host.report.sections import Section, as_toml, versions_section
from host.robot import Robot
from host.robots.drawing import Drawable
from host.robots.walker import charts
from host.robots.walker.robot import Walker
from host.study.curve import fitness_curve, world_label
from host.worlds.closed_loop import roam

_ROAMED_TICKS, _ANIMATED_TICKS = 1200, 300


def of_run(history: History) -> Iterator[Section]:
    best = load_controller(history.folder) if (history.folder / BEST).is_file() else None
    if best and (origin := best.origin):
        world = world_label(origin.world, origin.emulated)
        yield Section(
            "Result", f"After {history.completed:,} generations the best scores {origin.fitness:.5g} in {world}."
        )
    else:
        yield Section("Result", f"{history.completed:,} generations are done. `gapwalk resume` finishes the run.")
    if curve := fitness_curve(history):
        text = "Robot epochs are shaded. Each world has a scale of its own."
        if history.experiment.robot.get("kind") == "walker":
            text += " With stride shaping, simulated fitness falls as the early reward for long strides fades."
        yield Section("Fitness by generation", text, figure=plots.fitness([curve]))
    if trials := [trial for trial in history.trials() if trial.fitness is not None]:
        text = "Each dot is one robot trial, against the same genome's score on fresh simulated trials."
        yield Section("The reality gap", text, figure=plots.reality_gap(trials))
    if best:
        try:
            yield from _behaviour(best, robot_of(best, history.folder))
        except GapwalkError as error:
            yield Section("Behaviour", f"It cannot be drawn. {error}")
    yield Section("Settings", listing=as_toml(history.experiment))
    yield versions_section(history.versions)


def _behaviour(best: Controller, robot: Robot) -> Iterator[Section]:
    tick_seconds = best.network.tick_ms / 1000
    physics = False
    if isinstance(robot, Walker):
        physics = importlib.util.find_spec("mujoco") is not None
        trace = robot.trace(best.parameters)
        text = "Each leg's swing, forward up, and the speed of each side, in the minimal simulation."
        yield Section("Legs", text, figure=charts.leg_traces(trace, tick_seconds))
        yield Section("Footfalls", "A bar is a leg that is down.", figure=charts.footfalls(trace, tick_seconds))
    plant = robot.plant(0, physics)
    if plant is not None and isinstance(plant, Drawable):
        scenery, sketches = plant.scenery(), roam(best, plant, _ROAMED_TICKS)
        text = "In MuJoCo." if physics else "In the model that an emulated board drives."
        yield Section("Path through the arena", text, figure=plots.path(scenery, sketches, tick_seconds))
        text = "The start of that path, in real time."
        yield Section("In motion", text, animation=animate(scenery, sketches[:_ANIMATED_TICKS], tick_seconds))
