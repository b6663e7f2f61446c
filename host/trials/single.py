"""Running one trial of the controller that is flashed on a board."""

import time
from collections.abc import Callable, Mapping, Sequence

from host.boards.board import Board
from host.link import protocol
from host.link.slots import ParameterSet, Slots
from host.operator.base import Operator
from host.operator.events import TrialVoid
from host.operator.questions import OperatorCommand
from host.support.errors import GapwalkError
from host.trials.monitor import TrialMonitor, VoidReason, be_patient, explain, new_token, watch_seconds
from host.trials.scoring import FinishedTrial, Measurement, Scorer

_PATIENCE_SECONDS = 120  # for a rover to be carried back into sight
_ATTEMPTS = 3


def run_baked_in(
    board: Board,
    ticks: int,
    counter_names: Sequence[str],
    low_battery_mv: int,
    scorer: Scorer | None = None,
    parameters: ParameterSet | None = None,
) -> dict[str, int]:
    """Run the trial, and return its counters. `scorer` is only told how it goes.

    With `parameters`, those are sent and run instead.
    """
    runner, scorer = board.runner(), scorer or Scorer(None, board.operator)
    be_patient(board, _PATIENCE_SECONDS)
    monitor = TrialMonitor(board, ticks, counter_names, low_battery_mv)

    def watcher(counters: Mapping[str, int], left: float) -> OperatorCommand:
        scorer.note_progress(counters)
        return board.operator.watch("Trial", counters, left)

    outcome: dict[str, int] | VoidReason | OperatorCommand = OperatorCommand.REPEAT
    while outcome is OperatorCommand.REPEAT:
        scorer.prepare()
        if parameters is None:
            runner.copy(0, protocol.BAKED_IN)
            checksum = runner.greeting.controller_id & 0xFFFF
        else:
            Slots(runner, board.limits.request_bytes).place([parameters], range(1), ())
            checksum = protocol.checksum([parameters])
        token = new_token(board)
        board.operator.before_moving()
        scorer.note_start()
        started = runner.start(token, range(1), ticks, checksum, watch_seconds(board), 0)
        due = runner.connection.clock.now() + monitor.trial_seconds
        outcome = monitor.follow(token, 0, due, watcher, scorer.wait) if started else VoidReason.RESET
    runner.forget()
    if isinstance(outcome, VoidReason):
        raise GapwalkError(f"The trial is void: {explain(outcome, board)}.")
    if not isinstance(outcome, dict):
        raise GapwalkError(_void(outcome))
    return outcome


def measure_baked_in(
    run: Callable[[], dict[str, int]],
    fitness: Callable[[Mapping[str, int]], float],
    scorer: Scorer,
    operator: Operator,
) -> tuple[dict[str, int], Measurement]:
    """Call `run` until the scorer accepts a trial, and return that one's counters and score."""
    voided = 0
    while True:
        started, counters = time.time(), run()
        outcome = scorer(FinishedTrial(0, 0, counters, fitness(counters), started, time.time()))
        if isinstance(outcome, Measurement):
            return counters, outcome
        if outcome is not OperatorCommand.REPEAT:
            voided += 1
            if isinstance(outcome, OperatorCommand) or outcome is VoidReason.MARKER_IN_DOUBT or voided == _ATTEMPTS:
                raise GapwalkError(_void(outcome))
            operator.tell(TrialVoid("The trial", outcome.value, "repeat", voided))


def _void(outcome: VoidReason | OperatorCommand) -> str:
    return f"The trial is void: {outcome.value if isinstance(outcome, VoidReason) else 'it was skipped'}."
