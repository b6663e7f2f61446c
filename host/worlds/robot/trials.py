"""The robot as a world: each parameter set gets one good trial, stored before the next one starts."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from host.boards.board import Board
from host.errors import BadInput, GapwalkError
from host.link import protocol
from host.link.slots import ParameterSet, Slots
from host.operator import OperatorCommand
from host.robot import Robot
from host.worlds.robot.monitor import TrialMonitor, VoidReason, new_token, watch_seconds
from host.worlds.robot.scoring import FinishedTrial, Scorer
from host.worlds.robot.settings import TrialSettings

_LOAD_ATTEMPTS = 10


class StartRecord(NamedTuple):
    """One START. Stored first, so that a later host can collect what a brick finished while nobody listened."""

    generation: int
    token: int
    first_slot: int
    individuals: list[int]  # in the order of their slots


@dataclass
class PendingTrials:
    """The trials that a generation still needs, and where their results go."""

    generation: int
    pending: dict[int, ParameterSet]  # by individual
    record: Callable[[int, float | None, Mapping[str, int]], None]  # individual, fitness (None: skipped), counters
    remember: Callable[[StartRecord], None]
    underway: StartRecord | None = None
    done_before: int = 0
    voided: Counter[int] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._total = self.done_before + len(self.pending)

    def label(self, individual: int) -> str:
        number = self._total - len(self.pending) + 1
        return f"Generation {self.generation}, trial {number} of {self._total} (individual {individual})"

    def finish(self, individual: int, fitness: float | None, counters: Mapping[str, int]) -> None:
        self.record(individual, fitness, counters)
        del self.pending[individual]


class TrialRunner:
    def __init__(self, board: Board, robot: Robot, settings: TrialSettings, measure: Scorer, low_battery_mv: int):
        self.emulated = board.emulated
        self._board, self._robot, self._settings, self._measure = board, robot, settings, measure
        self._operator, self._runner = board.operator, board.runner()
        self._runner.connection.patience_seconds = settings.patience_seconds
        self._slots = Slots(self._runner, board.limits.request_bytes)
        self._monitor = TrialMonitor(board, robot.robot_ticks, robot.body.counters, low_battery_mv)
        self._token: int | None = None
        self._paused = False
        self._all_collected = False
        self._rested_at = 0.0

    def run(self, pending_trials: PendingTrials) -> None:
        try:
            self._run_pending(pending_trials)
        finally:
            if self._all_collected:
                self._runner.forget()

    def _run_pending(self, pending_trials: PendingTrials) -> None:
        order = pending_trials.underway
        if order and order.generation == pending_trials.generation and self._runner.fetch(0).token == order.token:
            self._collect(pending_trials, order, inherited=True)
        while pending_trials.pending:
            count = self._runner.greeting.slots if self._settings.untethered else 1
            individuals = list(pending_trials.pending)[:count]
            if self._wait_for_operator(pending_trials, individuals[0]):
                self._collect(pending_trials, self._start(pending_trials, individuals), inherited=False)

    def _wait_for_operator(self, pending_trials: PendingTrials, individual: int) -> bool:
        time.sleep(max(self._rested_at - time.monotonic(), 0))
        if not (self._paused or self._settings.pause):
            return True
        question = f"{pending_trials.label(individual)} is next. Put the robot in place and press Enter (s skips it)."
        if self._operator.answer(question).lower() == "s":
            pending_trials.finish(individual, None, {})
            return False
        self._paused = False
        return True

    def _start(self, pending_trials: PendingTrials, individuals: list[int]) -> StartRecord:
        settings, runner = self._settings, self._runner
        self._all_collected = False
        pause = protocol.PAUSE_FOR_BUTTON if settings.pause else settings.rest_seconds
        # The slots of one START are neighbours.
        choices = range(len(individuals) if len(individuals) > 1 else runner.greeting.slots)
        for _ in range(_LOAD_ATTEMPTS):
            places = self._slots.place(
                [pending_trials.pending[i] for i in individuals], choices, set(pending_trials.pending.values())
            )
            token = new_token(self._board, self._token)
            ordered = [individual for _, individual in sorted(zip(places, individuals, strict=True))]
            order = StartRecord(pending_trials.generation, token, min(places), ordered)
            pending_trials.remember(order)
            checksum = protocol.checksum(pending_trials.pending[individual] for individual in ordered)
            slots = range(min(places), max(places) + 1)
            if runner.start(token, slots, self._robot.robot_ticks, checksum, watch_seconds(self._board), pause):
                self._token = token
                return order
            self._slots.forget()  # the board was reset on the way
        raise GapwalkError("The board keeps losing the parameters that it is sent. Check its power, then resume.")

    def _collect(self, pending_trials: PendingTrials, order: StartRecord, inherited: bool) -> None:
        seconds = self._monitor.trial_seconds + self._settings.rest_seconds / self._runner.connection.speed
        began, started = time.monotonic(), time.time()
        for position, individual in enumerate(order.individuals):
            if individual not in pending_trials.pending:
                continue

            def watcher(counters: Mapping[str, int], left: float, individual: int = individual) -> OperatorCommand:
                to_come = (len(pending_trials.pending) - 1) * seconds
                command = self._operator.watch(pending_trials.label(individual), counters, left + to_come)
                self._paused |= command is OperatorCommand.PAUSE
                return command

            due = 0.0 if inherited else began + self._monitor.trial_seconds + position * seconds
            outcome = self._monitor.follow(order.token, order.first_slot + position, due, watcher)
            if inherited and not isinstance(outcome, dict | OperatorCommand):
                return  # the earlier host stopped it on its way out
            if not self._settle(pending_trials, individual, outcome, started):
                break
        self._all_collected = True
        self._rested_at = time.monotonic() + self._settings.rest_seconds / self._runner.connection.speed

    def _settle(
        self,
        pending_trials: PendingTrials,
        individual: int,
        outcome: dict[str, int] | VoidReason | OperatorCommand,
        started: float,
    ) -> bool:
        """Gives whether later slots of the same START can still finish."""
        label = pending_trials.label(individual)
        if isinstance(outcome, VoidReason):
            self._void(pending_trials, individual, outcome)
            return False
        score: float | OperatorCommand = outcome if isinstance(outcome, OperatorCommand) else 0.0
        if isinstance(outcome, dict):
            fitness = self._robot.fitness(outcome)
            score = self._measure(
                FinishedTrial(pending_trials.generation, individual, outcome, fitness, started, time.time())
            )
            if not isinstance(score, OperatorCommand):
                pending_trials.finish(individual, score, outcome)
                counters = ", ".join(f"{name} {value}" for name, value in outcome.items())
                self._operator.tell(f"{label}: {score:.5g}{' (emulated)' if self.emulated else ''}; {counters}")
                return True
        if score is OperatorCommand.SKIP:
            pending_trials.finish(individual, None, {})
        self._operator.tell(f"{label}: {'skipped' if score is OperatorCommand.SKIP else 'to be repeated'}")
        return False

    def _void(self, pending_trials: PendingTrials, individual: int, reason: VoidReason) -> None:
        message = f"{pending_trials.label(individual)} is void: {reason.value}."
        if reason is VoidReason.RESET:
            self._slots.forget()
        if reason is VoidReason.BUTTON:
            self._paused = True  # whoever stopped it may have their hands on it
        else:
            pending_trials.voided[individual] += 1
        if pending_trials.voided[individual] >= self._settings.attempts:
            raise GapwalkError(
                f"{message} That was attempt {pending_trials.voided[individual]}. `gapwalk resume` goes on here."
            )
        self._operator.tell(f"{message} It will be repeated.")


def check_trial_length(robot: Robot) -> None:
    if robot.robot_ticks > protocol.MAX_TICKS:
        raise BadInput(f"robot_ticks is {robot.robot_ticks:,}, and the limit is {protocol.MAX_TICKS:,}. Lower it.")
