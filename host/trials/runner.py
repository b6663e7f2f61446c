"""Running trials on a board: each parameter set gets one good trial, which is stored before the next one starts."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from host.boards.board import Board
from host.experiments.trial_settings import TrialSettings
from host.link import protocol
from host.link.slots import ParameterSet, Slots
from host.operator.events import Caution, TrialDropped, TrialScored, TrialVoid
from host.operator.questions import OperatorCommand, PlaceRobot
from host.robots.calls import fitness_of
from host.robots.robot import Robot
from host.support.errors import GapwalkError
from host.trials.monitor import TrialMonitor, VoidReason, be_patient, explain, new_token, watch_seconds
from host.trials.records import StartRecord
from host.trials.scoring import FinishedTrial, Measurement, Outcome, Scorer

_LOAD_ATTEMPTS = 10


@dataclass
class PendingTrials:
    """The trials that a generation still needs, and where their results go."""

    generation: int
    sets: dict[int, ParameterSet]  # by individual
    record: Callable[[int, Measurement | None, Mapping[str, int]], None]  # individual, score (None: skipped), counters
    remember: Callable[[StartRecord], None]
    last_start: StartRecord | None = None
    done_before: int = 0
    title: str = ""  # in place of the usual label
    command: str = "resume"  # that goes on after a failure
    voided: Counter[int] = field(default_factory=Counter)
    lost: Counter[int] = field(default_factory=Counter)  # of those, the trials in which the camera lost the marker
    doubted: set[int] = field(default_factory=set)  # individuals that wait for another to show the marker straight

    def __post_init__(self) -> None:
        self._total = self.done_before + len(self.sets)

    def label(self, individual: int) -> str:
        number = self._total - len(self.sets) + 1
        if self.title:
            return self.title
        if individual < 0:
            return f"The winner, fresh trial {number} of {self._total}"
        return f"Generation {self.generation}, trial {number} of {self._total} (individual {individual})"

    def finish(self, individual: int, score: Measurement | None, counters: Mapping[str, int]) -> None:
        """Record a trial's result, and take it off the list."""
        self.record(individual, score, counters)
        del self.sets[individual]


class Bench(NamedTuple):
    """Whatever runs trials: a board that is ready for them, or a user's function."""

    run: Callable[[PendingTrials], None]
    scale: str  # of the scores that it gives
    emulated: bool = False
    target_name: str = ""


class TrialRunner:
    """Loads parameter sets, starts them and collects their scores. A void trial is run again."""

    def __init__(self, board: Board, robot: Robot, settings: TrialSettings, scorer: Scorer, low_battery_mv: int):
        self._board, self._robot, self._settings, self._scorer = board, robot, settings, scorer
        self._operator, self._runner = board.operator, board.runner()
        be_patient(board, settings.patience_seconds)
        self._slots = Slots(self._runner, board.limits.request_bytes)
        self._monitor = TrialMonitor(board, robot.robot_ticks, robot.body.counters, low_battery_mv)
        self._token: int | None = None
        self._paused = False
        self._all_collected = False
        self._clock, self._rested_at = self._runner.connection.clock, 0.0

    def run(self, pending: PendingTrials) -> None:
        """Run trials until none is pending."""
        try:
            self._run_pending(pending)
        finally:
            if self._all_collected:
                self._runner.forget()

    def _run_pending(self, pending: PendingTrials) -> None:
        start = pending.last_start
        if start and start.generation == pending.generation and self._runner.fetch(0).token == start.token:
            self._collect(pending, start, inherited=True)
        while pending.sets:
            count = self._runner.greeting.slots if self._settings.untethered else 1
            individuals = list(pending.sets)[:count]
            if self._wait_for_operator(pending, individuals[0]):
                self._operator.before_moving()
                self._scorer.prepare()
                self._collect(pending, self._start(pending, individuals), inherited=False)

    def _wait_for_operator(self, pending: PendingTrials, individual: int) -> bool:
        """Rest, and wait for the operator if paused. Return False if they skip this individual."""
        self._clock.sleep(self._rested_at - self._clock.now())
        if not (self._paused or self._settings.pause):
            return True
        if self._operator.ask(PlaceRobot(pending.label(individual))) is OperatorCommand.SKIP:
            pending.finish(individual, None, {})
            return False
        self._paused = False
        return True

    def _start(self, pending: PendingTrials, individuals: list[int]) -> StartRecord:
        settings, runner = self._settings, self._runner
        self._all_collected = False
        pause = protocol.PAUSE_FOR_BUTTON if settings.pause else settings.rest_seconds
        # One START runs consecutive slots, so several sets must go into the first ones.
        choices = range(len(individuals) if len(individuals) > 1 else runner.greeting.slots)
        for _ in range(_LOAD_ATTEMPTS):
            places = self._slots.place([pending.sets[i] for i in individuals], choices, set(pending.sets.values()))
            token = new_token(self._board, self._token)
            ordered = [individual for _, individual in sorted(zip(places, individuals, strict=True))]
            start = StartRecord(pending.generation, token, min(places), ordered)
            pending.remember(start)
            checksum = protocol.checksum(pending.sets[individual] for individual in ordered)
            slots = range(min(places), max(places) + 1)
            self._operator.before_moving()  # again, since the camera and the link can take long
            self._scorer.note_start()
            if runner.start(token, slots, self._robot.robot_ticks, checksum, watch_seconds(self._board), pause):
                self._token = token
                return start
            self._slots.forget()  # the board was reset on the way
        raise GapwalkError("The board keeps losing the parameters that it is sent. Check its power, then resume.")

    def _collect(self, pending: PendingTrials, start: StartRecord, inherited: bool) -> None:
        """Follow the trials of one START in turn. `inherited` says that an earlier host sent it."""
        seconds = self._monitor.trial_seconds + self._settings.rest_seconds / self._runner.connection.speed
        began, started = self._clock.now(), time.time()
        for position, individual in enumerate(start.individuals):
            if individual not in pending.sets:
                continue

            def watcher(counters: Mapping[str, int], left: float, individual: int = individual) -> OperatorCommand:
                self._scorer.note_progress(counters)
                to_come = (len(pending.sets) - 1) * seconds
                command = self._operator.watch(pending.label(individual), counters, left + to_come)
                self._paused |= command is OperatorCommand.PAUSE
                return command

            due = 0.0 if inherited else began + self._monitor.trial_seconds + position * seconds
            outcome = self._monitor.follow(start.token, start.first_slot + position, due, watcher, self._scorer.wait)
            if inherited and not isinstance(outcome, dict | OperatorCommand):
                return  # the earlier host stopped it on its way out
            if not self._settle(pending, individual, outcome, started):
                break
        self._all_collected = True
        self._rested_at = self._clock.now() + self._settings.rest_seconds / self._runner.connection.speed

    def _settle(
        self,
        pending: PendingTrials,
        individual: int,
        outcome: dict[str, int] | VoidReason | OperatorCommand,
        started: float,
    ) -> bool:
        """Score a trial, or void or skip it. Return whether later slots of the same START can still finish."""
        label = pending.label(individual)
        score: Outcome
        if isinstance(outcome, dict):
            fitness, parameters = fitness_of(self._robot, outcome), pending.sets[individual]
            trial = FinishedTrial(pending.generation, individual, outcome, fitness, started, time.time(), parameters)
            score = self._scorer(trial)
            if isinstance(score, Measurement):
                pending.finish(individual, score, outcome)
                self._operator.tell(
                    TrialScored(label, score.score, self._board.emulated, score.scenarios, outcome, score.poses)
                )
                for warning in score.recording.warnings if score.recording else ():
                    self._operator.tell(Caution(warning))
                return True
        else:
            score = outcome
        if isinstance(score, VoidReason):
            self._void(pending, individual, score)
            return False
        if score is OperatorCommand.SKIP:
            pending.finish(individual, None, {})
        self._operator.tell(TrialDropped(label, "skip" if score is OperatorCommand.SKIP else "repeat"))
        return False

    def _void(self, pending: PendingTrials, individual: int, reason: VoidReason) -> None:
        """Repeat, postpone or skip a void trial. Raise if the fault does not go away."""
        label, why, attempts = pending.label(individual), explain(reason, self._board), self._settings.attempts
        message, go_on = f"{label} is void: {why}.", f"`gapwalk {pending.command}` goes on here."
        if reason is VoidReason.MARKER_IN_DOUBT:
            # This controller may just walk at an angle, and another's trial may show that the marker is straight.
            pending.doubted.add(individual)
            if pending.doubted >= set(pending.sets) or len(pending.doubted) >= attempts:
                raise GapwalkError(f"{message} {go_on}")
            pending.sets[individual] = pending.sets.pop(individual)
            self._operator.tell(TrialVoid(label, why, "postpone", pending.voided[individual]))
            return
        if reason is VoidReason.MARKER_LOST:
            pending.lost[individual] += 1
        if reason is VoidReason.RESET:
            self._slots.forget()
        if reason is VoidReason.BUTTON:
            self._paused = True  # whoever stopped it may have their hands on it
        else:
            pending.voided[individual] += 1
        if (attempt := pending.voided[individual]) < attempts:
            self._operator.tell(TrialVoid(label, why, "repeat", attempt))
        elif pending.lost[individual] == attempt:  # the camera saw each start, so it is this controller that runs off
            pending.finish(individual, None, {})
            self._operator.tell(TrialVoid(label, why, "skip", attempt))
        else:
            raise GapwalkError(f"{message} That was attempt {attempt}. {go_on}")
