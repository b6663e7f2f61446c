"""Choosing a run's best controller, from its last generation and in the world that it ended in."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from host.controller import Controller, Origin
from host.evolution.history import History
from host.evolution.seeding import Purpose, generator
from host.robot import Conditions, Parameters
from host.robots.loaded import LoadedRobot
from host.worlds.base import ROBOT, SIM, best_first
from host.worlds.robot.records import RobotTrial
from host.worlds.simulated import SimulatedWorld

FINALISTS = 8
_FINAL_ROUNDS = 3


def choose_best(history: History, robot: LoadedRobot, workers: int) -> Controller:
    """Choose the controller for `best.json`, and note the score and the world that it was chosen in."""
    experiment, checkpoint = history.experiment, history.checkpoint()
    assert checkpoint is not None
    name, generations = experiment.plan.epochs[-1]
    if name == ROBOT and (winner := best_on_robot(list(history.trials(generations)))):
        trial, fitness = winner
        genome, generation, emulated = trial.genome, trial.generation, trial.emulated
    else:
        world = robot.world(SIM if name == ROBOT else name)  # the operator may have skipped every trial
        conditions = Conditions(generator(experiment.seed, Purpose.CHOICE), workers=workers)
        best, fitness = best_in_simulation(world, robot.decode(checkpoint.population), conditions)
        genome, generation, name, emulated = (
            checkpoint.population[best],
            checkpoint.generation,
            world.name,
            world.emulated,
        )
    return Controller(
        name=experiment.name,
        robot=experiment.robot,
        origin=Origin(seed=experiment.seed, generation=generation, world=name, emulated=emulated, fitness=fitness),
        genome=tuple(genome.tolist()),
        parameters=tuple(robot.decode(np.array([genome]))[0].tolist()),
        network=robot.network,
        body=robot.body,
    )


def best_in_simulation(world: SimulatedWorld, parameters: Parameters, conditions: Conditions) -> tuple[int, float]:
    """Pick the best individual in a heat and a final, and return its index and its score.

    The score comes from one more round, so that being chosen does not bias it.
    """
    finalists = best_first(world.worst_scores(parameters, conditions))[:FINALISTS]
    totals = np.sum([world.worst_scores(parameters[finalists], conditions) for _ in range(_FINAL_ROUNDS)], axis=0)
    winner = int(finalists[totals.argmax()])
    return winner, float(world.worst_scores(parameters[[winner]], conditions)[0])


def best_on_robot(epoch: Sequence[RobotTrial]) -> tuple[RobotTrial, float] | None:
    """Pick the genome of the epoch's last generation that did best over all its trials in the epoch.

    Return its trial and its mean score, or None if no trial has a score.
    """
    scores: dict[bytes, list[float]] = defaultdict(list)
    scored = []
    for trial in epoch:
        if trial.fitness is not None:
            scores[trial.genome.tobytes()].append(trial.fitness)
            scored.append(trial)
    if not scored:
        return None
    epoch_mean = fmean(score for own in scores.values() for score in own)

    def merit(trial: RobotTrial) -> tuple[float, float]:
        # Counting the epoch's mean as one more trial makes a single lucky score weigh less than repeated good ones.
        return fmean([*scores[trial.genome.tobytes()], epoch_mean]), trial.simulated

    winner = max((trial for trial in scored if trial.generation == scored[-1].generation), key=merit)
    return winner, fmean(scores[winner.genome.tobytes()])
