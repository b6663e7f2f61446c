"""A run's result: its winner, scored on trials that had no part in choosing it, and put into words."""

from collections.abc import Iterator
from contextlib import suppress
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from host.body.controller import Controller, Origin
from host.evolution.search import search_warnings
from host.evolution.winner import BLIND, choice_conditions, choose_winner, is_blind, spends_trials
from host.robots.assessment import assess, listed, weak_scenarios
from host.robots.calls import decode
from host.robots.robot import Robot
from host.robots.worlds import world_of
from host.runs.history import History
from host.simulation.population import Conditions
from host.simulation.scales import measure_of
from host.simulation.world import ROBOT, SIM, Population
from host.support.errors import NoOperator
from host.trials.world import RobotWorld


class _FreshTrials(NamedTuple):
    scores: list[float]
    scenarios: dict[str, float]  # their means
    emulated: bool
    scale: str = ""


def best_controller(history: History, robot: Robot, on_robot: RobotWorld | None, workers: int) -> Controller:
    """Choose the winner and score it. `on_robot` gives it its fresh trials, if the run ended on the robot."""
    experiment, conditions = history.experiment, choice_conditions(history, workers)
    last, winner = history.last_generation(), choose_winner(history, robot, conditions)
    assert last is not None
    parameters = decode(robot, genomes := np.array([winner.genome]))
    simulation = world_of(robot, SIM if spends_trials(last) else last.world)
    scenarios, controls, warnings = assess(robot, simulation, parameters, conditions)
    warnings += [*search_warnings(history), *([BLIND] if is_blind(last.scale, robot) else [])]

    origin: dict[str, Any] = {"world": simulation.name, "emulated": False, "fitness": min(scenarios.values())}
    origin |= {"scenarios": scenarios, "robot_trials": history.trials_spent or None}
    if spends_trials(last):
        trials = _fresh_trials(history, robot, on_robot, Population(last.number, genomes, parameters), conditions)
        if trials.scores or winner.chosen_with is not None:
            measure = measure_of(trials.scale) or None
            origin |= {"world": last.world, "emulated": trials.emulated, "measure": measure, "simulated": scenarios}
            origin |= {"fitness": fmean(trials.scores) if trials.scores else winner.chosen_with}
            origin |= {"scenarios": trials.scenarios, "fresh_trials": len(trials.scores)}
            origin["robot_trials"] = history.trials_spent + (0 if last.world == ROBOT else len(trials.scores))
            warnings += weak_scenarios(trials.scenarios, robot.weak_below.get(measure or ""), "On the robot")
    return Controller(
        name=experiment.name,
        robot=experiment.robot,
        origin=Origin(
            seed=experiment.seed, generation=winner.generation, controls=controls, warnings=tuple(warnings), **origin
        ),
        genome=tuple(winner.genome.tolist()),
        parameters=tuple(parameters[0].tolist()),
        network=robot.network,
        body=robot.body,
    )


def _fresh_trials(
    history: History, robot: Robot, on_robot: RobotWorld | None, winner: Population, conditions: Conditions
) -> _FreshTrials:
    """Give the winner its fresh trials in the world of the last generation, which is the robot or its stand-in."""
    last, count = history.generation(winner.generation), history.experiment.trials.fresh
    if last.world != ROBOT:
        world = world_of(robot, last.world)
        return _FreshTrials([float(world.simulate(winner.parameters, conditions)[0]) for _ in range(count)], {}, True)
    if on_robot is not None:
        with suppress(NoOperator):  # a script that typed a score for each generation's trials has no more
            on_robot.try_winner(winner, count)
    own = [trial for trial in history.fresh_trials(last.number) if np.array_equal(trial.genome, winner.genomes[0])]
    if not (fresh := [trial for trial in own if trial.scale == own[-1].scale and trial.fitness is not None]):
        return _FreshTrials([], {}, last.emulated, last.scale)
    scenarios = {name: fmean(trial.scenarios[name] for trial in fresh) for name in fresh[0].scenarios}
    return _FreshTrials([trial.fitness or 0 for trial in fresh], scenarios, fresh[-1].emulated, fresh[-1].scale)


def describe(origin: Origin) -> Iterator[str]:
    """Yield a sentence for each thing that a reader should know about a controller's score."""
    if origin.fresh_trials:
        measure = f" (measure: {origin.measure})" if origin.measure else ""
        yield f"That is the mean of {_trials(origin.fresh_trials)}{measure} after it was chosen."
    elif origin.fresh_trials == 0:
        yield "It has had no fresh trial. That figure is from the trials that chose it, so expect less."
    if len(origin.scenarios) > 1:
        yield f"By scenario: {listed(origin.scenarios)}."
    if origin.simulated:
        yield f"In simulation: {listed(origin.simulated)}."
    if origin.controls:
        yield f"To compare, in simulation: {listed(origin.controls)}."
    if origin.robot_trials:
        yield f"The run has spent {_trials(origin.robot_trials)} on the robot or its stand-in."
    yield from (f"Warning: {warning}" for warning in origin.warnings)


def _trials(count: int) -> str:
    return f"{count:,} trial{'s' * (count != 1)}"
