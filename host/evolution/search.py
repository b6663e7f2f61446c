"""Running a schedule's first epoch again from the start, until its best controller is good enough.

Each try has a seed of its own, and the first good one is kept, so neither the cores nor an interruption change the
result. The first try is in the run's own store. The others have scratch stores, until one takes its place.
"""

import shutil
import threading
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

import numpy as np

from host.evolution.loop import Loop
from host.evolution.winner import SEARCH_LENGTH, choice_conditions, choose_winner
from host.experiments.experiment import Experiment
from host.experiments.seeding import Purpose, generator
from host.operator.base import Operator
from host.operator.events import Notice
from host.robots.calls import decode
from host.robots.robot import Robot
from host.robots.worlds import world_of
from host.runs.history import History, is_run
from host.runs.store import Store, create_store, open_store
from host.simulation.population import Conditions
from host.simulation.world import ROBOT
from host.support.usercode import is_reference

# A run's facts: each try's score once the search is over, and which one was kept.
SCORES, KEPT = "search_scores", "try"
_SCRATCH = "tries"
_JUDGING_ROUNDS = 16
_POPULATION_A_CORE = 64  # a smaller share is done before a second core has woken
_MOST_SPARE_CORES = 2  # a third try in the background would seldom be needed


class Try(NamedTuple):
    score: float
    robot_steps: int


def search_length(experiment: Experiment, robot: Robot) -> int:
    """Return how many of a new run's generations may be run again. Trials on a robot or its stand-in never are."""
    (world, generations), settings = experiment.plan.epochs[0], experiment.search
    is_free = world != ROBOT and not world_of(robot, world).emulated
    return len(generations) if is_free and settings.tries > 1 and len(generations) >= settings.min_generations else 0


def search_warnings(history: History) -> list[str]:
    scores, wanted = history.fact(SCORES), history.experiment.search.good_enough
    if not scores or wanted is None or max(scores) >= wanted:
        return []
    return [f"None of the search's {len(scores)} tries reached good_enough = {wanted:g}. The best of them was kept."]


class Search:
    def __init__(self, store: Store, robot: Robot, workers: int, operator: Operator) -> None:
        self._store, self._robot, self._workers, self._operator = store, robot, workers, operator
        self._experiment, self._scratch = store.experiment, store.folder / _SCRATCH
        self._world = self._experiment.plan.epochs[0].world
        # The schedule may have been cut since the run began.
        self._length = min(store.fact(SEARCH_LENGTH) or 0, search_length(self._experiment, robot))
        self._start = store.start()
        self._facts = {name: store.fact(name) for name in ("experiment", "shaping_generations", SEARCH_LENGTH)}
        self._over = threading.Event()

    @property
    def is_due(self) -> bool:
        return 0 < self._length >= self._store.completed and self._store.fact(SCORES) is None

    def run(self) -> int:
        """Leave the generations of the first good try in the store, or else of the best. Return the steps taken."""
        settings, tries = self._experiment.search, list[Try]()
        assert settings.good_enough is not None
        with closing(self._tries()) as outcomes:
            for outcome in outcomes:
                tries.append(outcome)
                if outcome.score >= settings.good_enough:
                    break
                again = "Trying again" if len(tries) < settings.tries else "Keeping the best try"
                self._operator.tell(
                    Notice(f"Try {len(tries)} scores {outcome.score:.3f}, under {settings.good_enough:g}. {again}.")
                )
        scores = [each.score for each in tries]
        facts = {SCORES: scores, KEPT: (kept := int(np.argmax(scores)))}
        if kept:
            self._store.replace_generations(self._scratch / str(kept), facts)
        else:
            self._store.set_facts(facts)
        shutil.rmtree(self._scratch, ignore_errors=True)
        return sum(each.robot_steps for each in tries)

    def _tries(self) -> Generator[Try, None, None]:
        """Yield each try's outcome in turn. Spare cores work ahead."""
        spare, later = self._spare_cores(), range(1, self._experiment.search.tries)
        first_is_over = threading.Event()
        with ThreadPoolExecutor(spare + 1) as threads:
            threads.submit(first_is_over.wait)  # one thread stays free until the first try gives up its core
            ahead = {number: threads.submit(self._scratch_try, number, 1, self._check) for number in later if spare}
            try:
                with self._operator.progress(f"Evolving in {self._world}") as report:
                    first = self._try(self._store, self._workers - spare, report)
                first_is_over.set()
                yield first
                for number in later:
                    with self._operator.progress(f"Evolving in {self._world}, try {number + 1}") as report:
                        outcome = ahead[number].result() if spare else self._scratch_try(number, self._workers, report)
                    yield outcome
            finally:
                self._over.set()
                first_is_over.set()
                threads.shutdown(cancel_futures=True)

    def _spare_cores(self) -> int:
        """Return how many cores one population cannot use. A user's Python may not be safe to run twice at once."""
        experiment = self._experiment
        if is_reference(experiment.robot["kind"]) or is_reference(experiment.optimiser["kind"]):
            return 0
        busy = -(-experiment.optimiser["population"] // _POPULATION_A_CORE)
        return min(max(self._workers - busy, 0), _MOST_SPARE_CORES)

    def _check(self, done: int, total: int) -> None:
        if self._over.is_set():
            raise CancelledError

    def _scratch_try(self, number: int, workers: int, report: Callable[[int, int], None]) -> Try:
        folder = self._scratch / str(number)
        opened = (
            open_store(folder) if is_run(folder) else create_store(folder, self._facts | {KEPT: number}, self._start)
        )
        with opened as store:
            if store.completed <= self._length:
                store.set_facts(self._facts)
                return self._try(store, workers, report)
        shutil.rmtree(folder)  # it is past the end of a schedule that has been cut
        return self._scratch_try(number, workers, report)

    def _try(self, store: Store, workers: int, report: Callable[[int, int], None]) -> Try:
        robot, world = self._robot, world_of(self._robot, self._world)
        loop = Loop(self._experiment, robot, store, workers)
        loop.run(world, self._length, lambda done: report(done, self._length))
        parameters = decode(robot, np.array([choose_winner(store, robot, choice_conditions(store, workers)).genome]))
        conditions = Conditions(generator(self._experiment.seed, Purpose.SEARCH, store.fact(KEPT) or 0))
        score = np.mean([world.worst_scores(parameters, conditions) for _ in range(_JUDGING_ROUNDS)])
        return Try(float(score), loop.robot_steps)
