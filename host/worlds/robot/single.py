"""One trial of the controller that a board has baked in."""

import time
from collections.abc import Mapping, Sequence

from host.boards.board import Board
from host.errors import GapwalkError
from host.link import protocol
from host.operator import OperatorCommand
from host.worlds.robot.monitor import TrialMonitor, VoidReason, new_token, watch_seconds

_PATIENCE_SECONDS = 120  # for a rover to be carried back into sight


def run_baked_in(board: Board, ticks: int, counter_names: Sequence[str], low_battery_mv: int) -> dict[str, int]:
    """Run one trial, repeating it if the operator asks, and return its counters. A void trial raises GapwalkError."""
    runner = board.runner()
    runner.connection.patience_seconds = _PATIENCE_SECONDS
    monitor = TrialMonitor(board, ticks, counter_names, low_battery_mv)

    def watcher(counters: Mapping[str, int], left: float) -> OperatorCommand:
        return board.operator.watch("Trial", counters, left)

    outcome: dict[str, int] | VoidReason | OperatorCommand = OperatorCommand.REPEAT
    while outcome is OperatorCommand.REPEAT:
        runner.copy(0, protocol.BAKED_IN)
        token, checksum = new_token(board), runner.greeting.controller_id & 0xFFFF
        started = runner.start(token, range(1), ticks, checksum, watch_seconds(board), 0)
        outcome = (
            monitor.follow(token, 0, time.monotonic() + monitor.trial_seconds, watcher) if started else VoidReason.RESET
        )
    runner.forget()
    if not isinstance(outcome, dict):
        raise GapwalkError(
            f"The trial is void: {outcome.value if isinstance(outcome, VoidReason) else 'it was skipped'}."
        )
    return outcome
