"""Fresh trials, rankings and the choice of the best. Scores from different worlds never meet on one scale."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from host.evolution.history import RobotTrial
from host.robot import Conditions, Genomes, Parameters, Robot, Scores

FINALISTS = 8
_FINAL_ROUNDS = 3


def judge(robot: Robot, parameters: Parameters, conditions: Conditions) -> Scores:
    """Each individual's lowest score on fresh trials."""
    return np.min(list(robot.evaluate(parameters, conditions).values()), axis=0)


def best_first(scores: Scores) -> NDArray[np.intp]:
    return np.argsort(-scores, kind="stable")


def ranks(on_robot: Scores, simulated: Scores) -> Scores:
    """From 0 up. Those tried on the robot rank by its score; the rest (NaN) rank below them, by simulation."""
    order = np.lexsort((simulated, np.nan_to_num(on_robot, nan=-np.inf)))
    return np.argsort(order).astype(np.float64)


def best_in_simulation(robot: Robot, population: Genomes, conditions: Conditions) -> tuple[Genomes, float]:
    """A heat, a final, and one more trial for the winner's score, which so owes nothing to being chosen."""
    parameters = robot.decode(population)
    finalists = best_first(judge(robot, parameters, conditions))[:FINALISTS]
    totals = np.sum([judge(robot, parameters[finalists], conditions) for _ in range(_FINAL_ROUNDS)], axis=0)
    winner = finalists[totals.argmax()]
    return population[winner], float(judge(robot, parameters[[winner]], conditions)[0])


def best_on_robot(epoch: Sequence[RobotTrial]) -> tuple[RobotTrial, float] | None:
    """Of the epoch's last generation, the genome that did best over all its trials in the epoch, and their mean."""
    scores: dict[bytes, list[float]] = defaultdict(list)
    scored = []
    for trial in epoch:
        if trial.fitness is not None:
            scores[trial.genome.tobytes()].append(trial.fitness)
            scored.append(trial)
    if not scored:
        return None
    usual = fmean(score for own in scores.values() for score in own)

    def merit(trial: RobotTrial) -> tuple[float, float]:
        # Counting the epoch's mean as one more trial makes a single lucky score weigh less than repeated good ones.
        return fmean([*scores[trial.genome.tobytes()], usual]), trial.simulated

    winner = max((trial for trial in scored if trial.generation == scored[-1].generation), key=merit)
    return winner, fmean(scores[winner.genome.tobytes()])
