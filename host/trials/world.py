"""The robot as a world: simulation picks the individuals to try, and trials on the robot rank them."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from host.operator.base import Operator
from host.simulation.population import Conditions, Scores
from host.simulation.world import ROBOT, GenomesChanged, Population, Scored, SimulatedWorld, World, best_first
from host.trials.records import RobotTrial, TrialLog
from host.trials.runner import Bench, PendingTrials
from host.trials.scoring import Measurement


class RobotWorld(World):
    """Tries the individuals that are `best` in simulation, or all. A trial that is already stored is not run again."""

    name = ROBOT
    simulated = False
    scale: str

    def __init__(self, bench: Bench, simulation: SimulatedWorld, log: TrialLog, best: int | None) -> None:
        self._bench, self._simulation, self._log, self._best = bench, simulation, log, best
        self.emulated, self.scale = bench.emulated, bench.scale

    def score(self, population: Population, conditions: Conditions) -> Scored:
        unshaped = Conditions(conditions.rng, workers=conditions.workers)
        simulated = self._simulation.worst_scores(population.parameters, unshaped)
        stored = self._stored_trials(population)
        # In the population's order, so that a mutant follows its parent and can be sent as a difference.
        chosen = sorted(set(best_first(simulated)[: self._best].tolist()) - {trial.individual for trial in stored})
        new = self._try(
            population, {i: i for i in chosen}, self._forecast(population, unshaped, simulated), len(stored)
        )

        fitness = np.full(len(simulated), np.nan)
        for trial in stored + new:
            fitness[trial.individual] = np.nan if trial.fitness is None else trial.fitness
        ranking = ranks(fitness, simulated) if np.isnan(fitness).any() else fitness
        return Scored(fitness, ranking, self.emulated, sum(trial.counters.get("ticks", 0) for trial in new))

    def try_winner(self, winner: Population, count: int) -> None:
        """Give a population of one as many fresh trials as the log still lacks."""
        done = {
            trial.individual
            for trial in self._log.fresh_trials(winner.generation)
            if trial.scale == self.scale and np.array_equal(trial.genome, winner.genomes[0])
        }
        rows = {-number: 0 for number in range(1, count + 1) if -number not in done}
        self._try(winner, rows, self._forecast(winner, Conditions(np.random.default_rng(0))), len(done))

    def show_progress(self, operator: Operator) -> AbstractContextManager[Callable[[int, int], None]]:
        """Show no bar: each trial has a line of its own."""
        return nullcontext(lambda done, total: None)

    def _forecast(self, population: Population, conditions: Conditions, worst: Scores | None = None) -> Scores:
        """Return the scores that simulation predicts for these trials, or else its own `worst` scores."""
        if (forecast := self._simulation.forecast(population.parameters, conditions)) is not None:
            return forecast
        return self._simulation.worst_scores(population.parameters, conditions) if worst is None else worst

    def _try(self, population: Population, rows: Mapping[int, int], simulated: Scores, done: int) -> list[RobotTrial]:
        """Run and log a trial for each individual in `rows`, which gives its row of the population."""
        trials, log = [], self._log

        def record(individual: int, measured: Measurement | None, counters: Mapping[str, int]) -> None:
            trial = RobotTrial(
                generation=population.generation,
                individual=individual,
                fitness=measured.score if measured else None,
                simulated=float(simulated[rows[individual]]),
                emulated=self.emulated,
                target=self._bench.target_name,
                counters=dict(counters),
                genome=population.genomes[rows[individual]],
                scale=self.scale,
                scenarios=measured.scenarios if measured else {},
            )
            if measured and measured.recording:
                log.add_recording(trial, measured.recording)  # first, so that a kill leaves no trial without one
            log.add_trial(trial)
            trials.append(trial)

        sets = {individual: tuple(population.parameters[row].tolist()) for individual, row in rows.items()}
        self._bench.run(PendingTrials(population.generation, sets, record, log.set_last_start, log.last_start(), done))
        return trials

    def _stored_trials(self, population: Population) -> list[RobotTrial]:
        """Return the trials on this scale that this generation had before it was interrupted."""
        trials = list(self._log.trials(range(population.generation, population.generation + 1)))
        for trial in trials:
            if not np.array_equal(population.genomes[trial.individual : trial.individual + 1], [trial.genome]):
                raise GenomesChanged(population.generation)
        return [trial for trial in trials if trial.scale == self.scale]


def ranks(on_robot: Scores, simulated: Scores) -> Scores:
    """Rank from 0, the worst. Those tried on the robot rank by its score; the rest (NaN) below them, by simulation."""
    order = np.lexsort((simulated, np.nan_to_num(on_robot, nan=-np.inf)))
    return np.argsort(order).astype(np.float64)
