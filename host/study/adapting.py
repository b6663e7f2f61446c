"""Adapting within a study, where a simulated world stands in for the robot."""

import numpy as np

from host.adaptation.belief import Belief
from host.adaptation.candidates import controller_of, repertoire_of
from host.body.controller import Controller
from host.experiments.experiment import Experiment
from host.experiments.seeding import Purpose, generator
from host.operator.base import Operator
from host.robots.calls import decode, variant_of
from host.robots.catalog import load_robot
from host.robots.worlds import world_of
from host.runs.history import History
from host.simulation.population import Conditions
from host.simulation.world import SIM, best_first
from host.study.design import Adapting


def with_variant(experiment: Experiment) -> Experiment:
    """Sample a variant of the robot from the seed, with random numbers that no repertoire uses."""
    flaws = variant_of(load_robot(experiment.robot), generator(experiment.seed, Purpose.BODY)) or {}
    return experiment.model_copy(update={"robot": {**experiment.robot, **flaws}})


def adapted(history: History, best: Controller, adapting: Adapting) -> Controller:
    experiment = history.experiment
    robot, conditions = load_robot(experiment.robot), Conditions(generator(experiment.seed, Purpose.ADAPTATION))
    stand_in = world_of(robot, robot.flaws_table or SIM)

    def trial(genome: tuple[float, ...]) -> float:
        return float(stand_in.simulate(decode(robot, np.array([genome])), conditions)[0])

    if adapting.method == "shortlist":
        checkpoint = history.checkpoint()
        assert checkpoint is not None
        order = best_first(world_of(robot, SIM).worst_scores(decode(robot, checkpoint.population), conditions))
        shortlist = list(dict.fromkeys([best.genome, *map(tuple, checkpoint.population[order].tolist())]))
        return controller_of(experiment, robot, max(shortlist[: adapting.trials], key=trial, default=best.genome))
    repertoire = repertoire_of(history, experiment, robot, best, 1, Operator())
    scores: list[tuple[int, float | None]] = []
    while len(scores) < adapting.trials and (number := Belief(repertoire, scores).next_trial()) is not None:
        scores.append((number, trial(repertoire.genomes[number])))
    return controller_of(experiment, robot, repertoire.genomes[Belief(repertoire, scores).best()])
