"""Where a run's genomes come from and go to: an earlier run or controller in, the best controller out."""

from pathlib import Path

import numpy as np

from host.controller import Controller, Origin, load_controller
from host.errors import BadInput
from host.evolution.history import History, is_run, open_history
from host.evolution.judging import best_first, best_in_simulation, best_on_robot
from host.evolution.schedule import ROBOT, SIM
from host.evolution.seeding import Purpose, generator
from host.robot import Conditions, Genomes, Robot


def starting_genomes(source: Path, robot: Robot) -> Genomes:
    """A run's last population, the best first, or a controller's genome."""
    if is_run(source):
        with open_history(source) as history:
            checkpoint = history.checkpoint()
            if checkpoint is None:
                raise BadInput(f"The run {source} has no finished generation to start from. Resume it first.")
            genomes = checkpoint.population[best_first(next(history.generations(checkpoint.generation)).told)]
    else:
        genomes = np.array([load_controller(source).genome], dtype=np.float64)
    genes = robot.genes
    if genomes.shape[1] != genes.count:
        raise BadInput(
            f"{source} has {genomes.shape[1]} genes and this robot has {genes.count}. "
            "Start from a run or controller of the same kind of robot."
        )
    return genomes.clip(genes.low, genes.high) if genes.bounded else genomes


def choose_best(history: History, robot: Robot, workers: int) -> Controller:
    """Choose from the last generation, in the world that the run ended in."""
    experiment, checkpoint = history.experiment, history.checkpoint()
    assert checkpoint is not None
    world, generations = experiment.plan.epochs[-1]
    if world == ROBOT and (winner := best_on_robot(list(history.trials(generations)))):
        trial, fitness = winner
        genome, generation, emulated = trial.genome, trial.generation, trial.emulated
    else:
        world = SIM if world == ROBOT else world  # the operator skipped every trial
        conditions = Conditions(generator(experiment.seed, Purpose.CHOICE), world, workers=workers)
        genome, fitness = best_in_simulation(robot, checkpoint.population, conditions)
        generation, emulated = checkpoint.generation, world in robot.emulated_worlds
    return Controller(
        name=experiment.name,
        robot=experiment.robot,
        origin=Origin(seed=experiment.seed, generation=generation, world=world, emulated=emulated, fitness=fitness),
        genome=tuple(genome.tolist()),
        parameters=tuple(robot.decode(np.array([genome]))[0].tolist()),
        network=robot.network,
        body=robot.body,
    )
