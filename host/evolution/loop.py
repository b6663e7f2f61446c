"""The loop of evolution: ask the optimiser, score in the world that the schedule names, store, and tell."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from host.evolution.optimisers import Optimiser, build_optimiser
from host.evolution.winner import BLIND, is_blind, keep_best_so_far
from host.experiments.digests import world_scale
from host.experiments.experiment import Experiment
from host.experiments.seeding import Purpose, generator, seed_of_try
from host.operator.base import Operator
from host.operator.events import Caution, Notice
from host.robots.calls import decode
from host.robots.robot import Robot
from host.runs.records import Champion, Checkpoint, Generation
from host.runs.store import Store
from host.simulation.population import Conditions, Genomes
from host.simulation.world import ROBOT, GenomesChanged, Population, World
from host.support.errors import BadInput

SAVE_SECONDS = 1.0
_REPORT_SECONDS = 0.1
_CHAMPIONS = 200  # the most that a run keeps, evenly spaced, unless it is extended


def new_optimiser(experiment: Experiment, robot: Robot, start: Genomes | None, seed: int) -> Optimiser:
    return build_optimiser(experiment.optimiser, robot.genes, generator(seed, Purpose.OPTIMISER), start)


class Loop:
    """Runs the generations that the store does not hold yet. It brings a new optimiser up to date first."""

    def __init__(self, experiment: Experiment, robot: Robot, store: Store, workers: int) -> None:
        self._experiment, self._robot, self._store, self._workers = experiment, robot, store, workers
        self._seed = seed_of_try(experiment.seed, store.fact("try") or 0)
        self._optimiser = new_optimiser(experiment, robot, store.start(), self._seed)
        self._unsaved: list[Generation] = []
        self._champions: list[Champion] = []
        self._champion_every = -(-len(experiment.plan) // _CHAMPIONS)
        self._shaping_generations: int = store.fact("shaping_generations")
        self._simulated_generations = experiment.plan.simulated(store.completed)
        self.robot_steps = 0
        if checkpoint := store.checkpoint():
            with self._explain_changed_genomes():
                self._optimiser.resume(checkpoint, store.generations)

    def run(self, world: World, end: int, report: Callable[[int], None]) -> None:
        """Run generations in this world until the store holds `end`. Now and then, `report` gets the count."""
        with self._explain_changed_genomes():
            self._run_epoch(world, range(self._store.completed, end), report)

    def _run_epoch(self, world: World, generations: range, report: Callable[[int], None]) -> None:
        next_save, next_report = time.monotonic() + SAVE_SECONDS, 0.0
        scale = world_scale(self._experiment, self._robot, world, self._store.inherited_hashes)
        stands_in = world.simulated and world.emulated
        for number in generations:
            genomes = self._optimiser.ask()
            self._simulated_generations += world.simulated
            scored = world.score(Population(number, genomes, decode(self._robot, genomes)), self._conditions(number))
            self.robot_steps += scored.robot_steps
            digest = self._optimiser.digest(genomes)
            ids = tuple(zlib.crc32(genome.tobytes()) for genome in genomes) if stands_in else ()
            self._unsaved.append(
                Generation(number, world.name, scored.emulated, scored.fitness, scored.ranking, digest, scale, ids)
            )
            if number % self._champion_every == 0:
                best = int(scored.ranking.argmax())
                self._champions.append(Champion(number, best, genomes[best].copy()))
            now = time.monotonic()
            if not world.simulated or now >= next_save or number == generations[-1]:
                self._save(genomes)
                next_save = time.monotonic() + SAVE_SECONDS
            if now >= next_report:
                report(number + 1)
                next_report = now + _REPORT_SECONDS
            self._optimiser.tell(scored.ranking)

    def _conditions(self, generation: int) -> Conditions:
        done, shaped = self._simulated_generations, self._shaping_generations
        rng = generator(self._seed, Purpose.SIMULATION, generation)
        return Conditions(rng, progress=done / shaped if done < shaped else 1.0, workers=self._workers)

    def _save(self, genomes: Genomes) -> None:
        checkpoint = Checkpoint(self._unsaved[-1].number, genomes, self._optimiser.state())
        self._store.add_generations(self._unsaved, checkpoint, self._champions)
        self._unsaved.clear()
        self._champions.clear()

    @contextmanager
    def _explain_changed_genomes(self) -> Iterator[None]:
        """Turn GenomesChanged into a message: the resumed optimiser did not ask for the genomes scored before."""
        try:
            yield
        except GenomesChanged as changed:
            raise BadInput(
                f"The optimiser {self._experiment.optimiser['kind']} asks other genomes in generation "
                f"{changed.generation} than it did before, so the stored scores do not fit them. It must be unchanged, "
                "run on the same libraries, and draw only from the `rng` it is given. To go on anyway, begin a new "
                "run with --start-from."
            ) from changed


def begin_epoch(store: Store, robot: Robot, world: World, operator: Operator, workers: int) -> None:
    """Prepare for generations on the robot or its stand-in, and say if their scale is new or cannot see motion."""
    if world.simulated and not world.emulated:
        return
    scale, last = world_scale(store.experiment, robot, world, store.inherited_hashes), store.last_generation()
    if world.name == ROBOT:
        store.begin_trials(scale, world.emulated)
    unfinished = list(store.trials(range(store.completed, store.completed + 1)))
    earlier = [each.scale for each in ([last] if last and last.world == world.name else [])]
    earlier += [trial.scale for trial in unfinished if world.name == ROBOT]
    if earlier and scale not in earlier:
        again = " The unfinished generation's trials are run again." if unfinished else ""
        operator.tell(
            Notice(
                "The measure, the calibration, the robot's code or flaws, or whether it is emulated may have changed. "
                f"Earlier trials stay in the run, but are on another scale and are not compared with new ones.{again}"
            )
        )
    if is_blind(scale, robot):
        operator.tell(Caution(BLIND))
        keep_best_so_far(store, robot, workers)
