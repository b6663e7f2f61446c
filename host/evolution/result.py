"""A run's result: its winner, scored on trials that had no part in choosing it, and put into words."""

from collections.abc import Iterator
from contextlib import suppress
from statistics import fmean
from typing import Any

import numpy as np

from host.body.controller import Controller, Origin
from host.evolution.search import search_warnings
from host.evolution.winner import Winner, choice_conditions, choose_winner, is_blind, spends_trials
from host.robots.assessment import assess, listed, weak_scenarios
from host.robots.calls import decode
from host.robots.robot import Robot
from host.robots.worlds import world_of
from host.runs.history import History
from host.runs.records import Generation
from host.simulation.population import Conditions, Parameters
from host.simulation.scales import measure_of
from host.simulation.world import ROBOT, SIM, Population
from host.support.errors import NoOperator
from host.trials.world import RobotWorld

BLIND = (
    "This robot's counters cannot see motion: they reckon from its own commands, and would score as well with its "
    "servos off. So generations scored by them leave the best controller as it was before. For the robot to teach "
    "something, use --measure camera."
)


def best_controller(history: History, robot: Robot, on_robot: RobotWorld | None, workers: int) -> Controller:
    """Choose the winner and score it. `on_robot` gives it its fresh trials, if the run ended on the robot."""
    experiment, conditions = history.experiment, choice_conditions(history, workers)
    last, winner = history.last_generation(), choose_winner(history, robot, conditions)
    assert last is not None
    parameters = decode(robot, np.array([winner.genome]))
    simulation = world_of(robot, SIM if spends_trials(last) else last.world)
    scenarios, controls, warnings = assess(robot, simulation, parameters, conditions)
    warnings += [*search_warnings(history), *([BLIND] if is_blind(last.scale, robot) else [])]

    origin: dict[str, Any] = {"world": simulation.name, "emulated": False, "fitness": min(scenarios.values())}
    origin |= {"scenarios": scenarios, "robot_trials": history.trials_spent or None}
    if last.world == ROBOT:
        if on_robot is not None:
            with suppress(NoOperator):  # a script that typed a score for each generation's trials has no more
                on_robot.try_winner(
                    Population(last.number, np.array([winner.genome]), parameters), experiment.trials.fresh
                )
        scored = _score_on_robot(history, last, winner)
    else:
        scored = _score_in_stand_in(history, robot, last, winner, parameters, conditions) if last.emulated else None
    if scored is not None:
        origin |= {"world": last.world, "simulated": scenarios, **scored}
        warnings += weak_scenarios(scored["scenarios"], robot.weak_below.get(scored["measure"]), "On the robot")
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


def _score_on_robot(history: History, last: Generation, winner: Winner) -> dict[str, Any] | None:
    """Return the origin's keys for the winner's fresh trials. None if the robot has never scored it."""
    own = [trial for trial in history.fresh_trials(last.number) if np.array_equal(trial.genome, winner.genome)]
    fresh = [trial for trial in own if trial.scale == own[-1].scale and trial.fitness is not None]
    if not fresh and winner.chosen_with is None:
        return None
    source = fresh[-1] if fresh else last
    names = fresh[0].scenarios if fresh else {}
    return {
        "emulated": source.emulated,
        "measure": measure_of(source.scale) or None,
        "fitness": fmean(trial.fitness or 0 for trial in fresh) if fresh else winner.chosen_with,
        "scenarios": {name: fmean(trial.scenarios[name] for trial in fresh) for name in names},
        "fresh_trials": len(fresh),
        "robot_trials": history.trials_spent,
    }


def _score_in_stand_in(
    history: History,
    robot: Robot,
    last: Generation,
    winner: Winner,
    parameters: Parameters,
    conditions: Conditions,
) -> dict[str, Any] | None:
    """As `_score_on_robot`, with as many fresh trials as the robot would get."""
    world = world_of(robot, last.world)
    fresh = [float(world.simulate(parameters, conditions)[0]) for _ in range(history.experiment.trials.fresh)]
    if not fresh and winner.chosen_with is None:
        return None
    return {
        "emulated": True,
        "measure": None,
        "fitness": fmean(fresh) if fresh else winner.chosen_with,
        "scenarios": {},
        "fresh_trials": len(fresh),
        "robot_trials": history.trials_spent + len(fresh),
    }


def describe(origin: Origin) -> Iterator[str]:
    """Say, a sentence a line, what stands behind a controller's score."""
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
