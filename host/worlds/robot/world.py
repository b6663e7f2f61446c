"""The robot as a world: simulation picks who is tried, and the robot ranks them."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from host.operator import Operator
from host.robot import Conditions, Scores
from host.worlds.base import ROBOT, GenomesChanged, Population, Scored, World, best_first
from host.worlds.robot.records import RobotTrial, TrialLog
from host.worlds.robot.trials import PendingTrials, TrialRunner
from host.worlds.simulated import SimulatedWorld


class RobotWorld(World):
    """Scores a population on the robot.

    It tries all individuals, or only the `best` that do best in `simulation`. Those that the log already holds are not
    tried again.
    """

    name = ROBOT
    simulated = False

    def __init__(self, runner: TrialRunner, simulation: SimulatedWorld, log: TrialLog, best: int | None) -> None:
        self._runner, self._simulation, self._log, self._best = runner, simulation, log, best
        self.emulated = runner.emulated

    def score(self, population: Population, conditions: Conditions) -> Scored:
        generation, genomes, parameters = population
        simulated = self._simulation.worst_scores(parameters, Conditions(conditions.rng, workers=conditions.workers))
        stored, new = self._stored_trials(population), []

        def record(individual: int, fitness: float | None, counters: Mapping[str, int]) -> None:
            origin = (float(simulated[individual]), self.emulated, self._runner.target_name)
            new.append(RobotTrial(generation, individual, fitness, *origin, dict(counters), genomes[individual]))
            self._log.add_trial(new[-1])

        # In the population's order, so that a mutant follows its parent and can be sent as a difference.
        chosen = sorted(set(best_first(simulated)[: self._best].tolist()) - {trial.individual for trial in stored})
        sets = {individual: tuple(parameters[individual].tolist()) for individual in chosen}
        log = self._log
        self._runner.run(PendingTrials(generation, sets, record, log.set_last_start, log.last_start(), len(stored)))

        fitness = np.full(len(genomes), np.nan)
        for trial in stored + new:
            fitness[trial.individual] = np.nan if trial.fitness is None else trial.fitness
        ranking = ranks(fitness, simulated) if np.isnan(fitness).any() else fitness
        emulated = any(trial.emulated for trial in stored + new)
        return Scored(fitness, ranking, emulated, sum(trial.counters.get("ticks", 0) for trial in new))

    def show_progress(self, operator: Operator) -> AbstractContextManager[Callable[[int, int], None]]:
        """Show no bar: each trial has a line of its own."""
        return nullcontext(lambda done, total: None)

    def _stored_trials(self, population: Population) -> list[RobotTrial]:
        """The trials that this generation had before it was interrupted."""
        trials = list(self._log.trials(range(population.generation, population.generation + 1)))
        for trial in trials:
            if not np.array_equal(population.genomes[trial.individual : trial.individual + 1], [trial.genome]):
                raise GenomesChanged(population.generation)
        return trials


def ranks(on_robot: Scores, simulated: Scores) -> Scores:
    """Rank from 0, the worst. Those tried on the robot rank by its score; the rest (NaN) below them, by simulation."""
    order = np.lexsort((simulated, np.nan_to_num(on_robot, nan=-np.inf)))
    return np.argsort(order).astype(np.float64)
