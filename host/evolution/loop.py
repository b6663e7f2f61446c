"""The loop: ask, score in the world that the schedule names, store, tell."""

import time
import zlib
from collections.abc import Callable, Mapping

import numpy as np

from host.errors import BadInput
from host.evolution.experiment import Experiment
from host.evolution.genetic import Genetic
from host.evolution.history import Checkpoint, Generation, RobotTrial
from host.evolution.judging import best_first, judge, ranks
from host.evolution.optimisers import Optimiser
from host.evolution.schedule import ROBOT, Epoch
from host.evolution.seeding import Purpose, generator
from host.evolution.store import Store
from host.operator import Operator
from host.robot import Conditions, Genomes, Robot, Scores
from host.worlds.robot.trials import PendingTrials, StartRecord, TrialRunner

SAVE_SECONDS = 1.0
_REPORT_SECONDS = 0.1


class Loop:
    """Goes on from whatever the store holds. `optimiser` is new, and has not been asked yet."""

    def __init__(self, experiment: Experiment, robot: Robot, optimiser: Optimiser, store: Store, workers: int) -> None:
        self._experiment, self._robot, self._optimiser, self._store = experiment, robot, optimiser, store
        self._workers = workers
        self._genetic = optimiser if isinstance(optimiser, Genetic) else None
        self._unsaved: list[Generation] = []
        self._shaping_generations: int = store.fact("shaping_generations")
        self.robot_steps = 0
        self._restore()

    def run(self, world: TrialRunner | None, target: str, operator: Operator) -> None:
        plan = self._experiment.plan
        for epoch in plan.remaining(self._store.completed):
            if epoch.world == ROBOT:
                assert world is not None
                for number in epoch.generations:
                    self._run_on_robot(number, world, target)
            else:
                label = f"{epoch.world} (emulated)" if epoch.world in self._robot.emulated_worlds else epoch.world
                with operator.progress(f"Evolving in {label}") as report:
                    self._simulate(epoch, lambda done: report(done, len(plan)))

    def _restore(self) -> None:
        checkpoint = self._store.checkpoint()
        if checkpoint is None:
            return
        if self._genetic:
            self._genetic.population = checkpoint.population
            self._genetic.rng.bit_generator.state = checkpoint.rng_state
            self._genetic.tell(next(self._store.generations(checkpoint.generation)).told)
            return
        for generation in self._store.generations():
            if self._digest(self._optimiser.ask()) != generation.digest:
                raise self._strayed(generation.number)
            self._optimiser.tell(generation.told)

    def _simulate(self, epoch: Epoch, report: Callable[[int], None]) -> None:
        robot, seed, world = self._robot, self._experiment.seed, epoch.world
        emulated = world in robot.emulated_worlds
        first = epoch.generations.start
        simulated_before = self._experiment.plan.fitted(first).count(lambda name: name != ROBOT) if first else 0
        next_save, next_report = time.monotonic() + SAVE_SECONDS, 0.0
        for simulated, number in enumerate(epoch.generations, simulated_before + 1):
            genomes = self._optimiser.ask()
            progress = simulated / self._shaping_generations if simulated < self._shaping_generations else 1.0
            conditions = Conditions(generator(seed, Purpose.SIMULATION, number), world, progress, self._workers)
            scores = np.asarray(robot.simulate(robot.decode(genomes), conditions), dtype=np.float64)
            self.robot_steps += len(genomes) * (robot.robot_ticks if emulated else robot.sim_ticks)
            self._unsaved.append(Generation(number, world, emulated, scores, scores, self._digest(genomes)))
            now = time.monotonic()
            if now >= next_save or number + 1 == epoch.generations.stop:
                self._save(genomes)
                next_save = time.monotonic() + SAVE_SECONDS
            if now >= next_report:
                report(number + 1)
                next_report = now + _REPORT_SECONDS
            self._optimiser.tell(scores)

    def _run_on_robot(self, number: int, world: TrialRunner, target: str) -> None:
        genomes = self._optimiser.ask()
        parameters = self._robot.decode(genomes)
        rng = generator(self._experiment.seed, Purpose.SIMULATION, number)
        simulated = judge(self._robot, parameters, Conditions(rng, workers=self._workers))
        trials = {trial.individual: trial for trial in self._store.trials(range(number, number + 1))}
        for individual, trial in trials.items():
            if not np.array_equal(genomes[individual : individual + 1], [trial.genome]):
                raise self._strayed(number)

        def record(individual: int, fitness: float | None, counters: Mapping[str, int]) -> None:
            score, genome = float(simulated[individual]), genomes[individual]
            trial = RobotTrial(number, individual, fitness, score, world.emulated, target, dict(counters), genome)
            self._store.add_trial(trial)
            trials[individual] = trial
            self.robot_steps += counters.get("ticks", 0)

        # In the population's order, so that a mutant follows its parent and can be sent as a difference.
        chosen = sorted(best_first(simulated)[: self._experiment.trials.best].tolist())
        pending = {i: tuple(parameters[i].tolist()) for i in chosen if i not in trials}
        order = self._store.fact("order")
        world.run(PendingTrials(number, pending, record, self._remember, order and StartRecord(*order), len(trials)))

        fitness = np.full(len(genomes), np.nan)
        for individual, trial in trials.items():
            fitness[individual] = np.nan if trial.fitness is None else trial.fitness
        told: Scores = ranks(fitness, simulated) if np.isnan(fitness).any() else fitness
        emulated = any(trial.emulated for trial in trials.values())
        self._unsaved.append(Generation(number, ROBOT, emulated, fitness, told, self._digest(genomes)))
        self._save(genomes)
        self._optimiser.tell(told)

    def _remember(self, order: StartRecord) -> None:
        self._store.set_facts({"order": order})

    def _save(self, genomes: Genomes) -> None:
        rng_state = dict(self._genetic.rng.bit_generator.state) if self._genetic else {}
        self._store.add_generations(self._unsaved, Checkpoint(self._unsaved[-1].number, genomes, rng_state))
        self._unsaved.clear()

    def _digest(self, genomes: Genomes) -> int | None:
        return None if self._genetic else zlib.crc32(genomes.tobytes())

    def _strayed(self, number: int) -> BadInput:
        return BadInput(
            f"The optimiser {self._experiment.optimiser['kind']} asks other genomes in generation {number} than it "
            "did before, so the stored scores do not fit them. It must be unchanged, run on the same libraries, and "
            "draw only from the `rng` it is given. To go on anyway, begin a new run with --start-from."
        )
