"""Following one started trial to its end."""

import random
from collections.abc import Callable, Mapping, Sequence
from enum import Enum

from host.boards.board import Board
from host.body.description import RUNNER_COUNTERS
from host.link.protocol import AnyCommand, Command, OptionalCommand, State
from host.link.runner import DRIVER_FAULT, SlotResult
from host.operator.questions import OperatorCommand
from host.support.clock import Clock

WATCH_SECONDS = 3  # of silence, after which a tethered robot stops
_WATCHER_SECONDS = 0.1  # between calls to the watcher


class VoidReason(Enum):
    """Why a trial gave no score. A void trial is never counted as a low score."""

    RESET = "the board was reset. Check its power, and give servos a supply of their own"
    LOW_BATTERY = "the battery fell below low_battery_mv. Charge or change it"
    POWER_DIP = DRIVER_FAULT
    HOST_GONE = "the robot stopped because it heard nothing from this computer. Check the cable"
    BUTTON = "the robot was stopped"
    MARKER_LOST = "the camera lost the robot's marker. It must stay in view and uncovered for the whole trial"
    CAMERA_FROZE = "the camera's picture froze or stopped arriving. Restart the camera, and check its cable or Wi-Fi"
    SPARE_MARKER = "the camera could not tell the robot's marker from a spare print. Take the spare out of view"
    MOTION_UNSEEN = "the camera did not see the robot move. Either it is frozen, or it sees only a spare marker"
    MARKER_TURNED = "the marker's arrow did not point to the robot's front"
    MARKER_IN_DOUBT = (
        "the marker may be fixed on at an angle, and nobody is there to say. Turn its arrow to the robot's front. "
        "If it points there already, answer y at a terminal, or have your script's operator answer IsMarkerStraight"
    )


_VOID_STATES = {
    State.IDLE: VoidReason.RESET,
    State.STOPPED: VoidReason.BUTTON,
    State.HOST_GONE: VoidReason.HOST_GONE,
    State.POWER_DIP: VoidReason.POWER_DIP,
}

# Is given the counters so far and the seconds that this trial still needs, and returns what the operator wants.
Watcher = Callable[[Mapping[str, int], float], OperatorCommand]


def new_token(board: Board, last: int | None = None) -> int:
    """Draw a random token for the next START.

    It differs from the board's last, or START would do nothing and the old counters would be taken for new ones.
    """
    last = board.runner().fetch(0).token if last is None else last
    return (last + random.randrange(0xFFFE)) % 0xFFFF + 1


def explain(reason: VoidReason, board: Board) -> str:
    """Return the reason in words. The board can say which of its servos has failed."""
    return board.runner().driver_fault() if reason is VoidReason.POWER_DIP else reason.value


def be_patient(board: Board, seconds: float) -> None:
    """Wait this long for a robot that is away. Meanwhile the operator can end the work, or hold a trial back."""

    def before_retry(command: AnyCommand) -> None:
        board.operator.check_cancelled()
        if command in (Command.START, OptionalCommand.CALIBRATE):  # which START follows at once
            board.operator.before_moving()

    connection = board.runner().connection
    connection.patience_seconds, connection.before_retry = seconds, before_retry


def watch_seconds(board: Board) -> int:
    """Return how long a silence makes this board stop a trial. 0, for an untethered one, means never."""
    return WATCH_SECONDS if board.limits.tethered else 0


def named(result: SlotResult, names: Sequence[str]) -> dict[str, int]:
    """Return a slot's counters by name, with the runner's own first."""
    counts = (result.ticks, result.missed_deadlines, *result.counters)
    return dict(zip((*RUNNER_COUNTERS, *names), counts, strict=False))


class TrialMonitor:
    """Polls the board during a trial, and decides whether its result counts."""

    def __init__(self, board: Board, ticks: int, counter_names: Sequence[str], low_battery_mv: int) -> None:
        self._board, self._ticks, self._names, self._low_battery_mv = board, ticks, counter_names, low_battery_mv

    @property
    def trial_seconds(self) -> float:
        runner = self._board.runner()
        return self._ticks * runner.greeting.tick_ms / 1000 / runner.connection.speed

    def follow(
        self, token: int, slot: int, due: float, watcher: Watcher, wait: Callable[[float, Clock], None]
    ) -> dict[str, int] | VoidReason | OperatorCommand:
        """Wait for a slot's trial, which should end at the time `due`. `wait` passes the seconds between questions.

        Return its counters, the reason why there are none, or the operator's REPEAT or SKIP.
        """
        runner = self._board.runner()
        clock = runner.connection.clock
        poll_seconds = runner.connection.transport.poll_seconds / runner.connection.speed
        counters: dict[str, int] = {}
        # Infrared is slow and the robot may be out of sight, so an untethered one is left alone until it is due.
        ask_at = 0.0 if self._board.limits.tethered else due
        while True:
            command = watcher(counters, max(due - clock.now(), 0))
            if command in (OperatorCommand.REPEAT, OperatorCommand.SKIP):
                runner.stop()
                return command
            if (early := ask_at - clock.now()) > 0:
                wait(min(early, _WATCHER_SECONDS), clock)
                continue
            result = runner.fetch(slot)
            if result.token != token:
                return VoidReason.RESET
            if result.state in _VOID_STATES:
                return _VOID_STATES[result.state]
            if result.ticks and 0 < result.lowest_mv < self._low_battery_mv:
                if result.state != State.DONE:
                    runner.stop()
                return VoidReason.LOW_BATTERY
            counters = named(result, self._names)
            if result.state == State.DONE:
                return counters
            left = self.trial_seconds * (1 - result.ticks / self._ticks)
            due = clock.now() + left
            ask_at = clock.now() + (poll_seconds if self._board.limits.tethered else max(left, poll_seconds))
