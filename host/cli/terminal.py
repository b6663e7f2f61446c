"""The operator at a terminal. All output goes to standard error."""

import select
import shutil
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager

from host.cli.common import progress_bar
from host.operator.base import Operator, OperatorCommand
from host.support.clock import wait_for_person

_KEYS = {"p": OperatorCommand.PAUSE, "r": OperatorCommand.REPEAT, "s": OperatorCommand.SKIP}
_ERASE_LINE = "\r\x1b[K"


class Terminal(Operator):
    def __init__(self, trace: bool = False) -> None:
        self._tracing, self._began = trace, time.monotonic()
        self._live = sys.stderr.isatty()
        self._watched, self._shown_at = "", 0.0

    def progress(self, description: str) -> AbstractContextManager[Callable[[int, int], None]]:
        return progress_bar(description)

    def trace(self, direction: str, data: bytes) -> None:
        if self._tracing:
            self.tell(f"{time.monotonic() - self._began:9.3f} {direction:<8} {data.hex(' ')}")

    def tell(self, message: str) -> None:
        print(_ERASE_LINE * self._live + message, file=sys.stderr, flush=True)

    def _status(self, line: str) -> None:
        """Show a status line, which the next one replaces."""
        if self._live and time.monotonic() - self._shown_at > 0.2:
            self._shown_at = time.monotonic()
            print(_ERASE_LINE + line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)

    def watch(self, trial: str, counters: Mapping[str, int], seconds_left: float) -> OperatorCommand:
        left = f"{int(seconds_left // 60)}:{int(seconds_left % 60):02} left"
        if trial != self._watched:
            self._watched = trial
            keys = " Type p, r or s and Enter to pause, repeat or skip." if sys.stdin.isatty() else ""
            self.tell(f"{trial} is running; {left}.{keys}")
        self._status(", ".join([left, *(f"{name} {value}" for name, value in counters.items())]))
        # Piped lines are answers to questions, never keys.
        if sys.stdin.isatty() and _line_is_waiting():
            return _KEYS.get(sys.stdin.readline().strip().lower(), OperatorCommand.GO_ON)
        return OperatorCommand.GO_ON

    def answer(self, question: str, meanwhile: Callable[[], str | None] = lambda: None) -> str:
        self.tell(question)
        if line := meanwhile():
            self.tell(line)
        while sys.stdin.isatty() and not _line_is_waiting():
            if (newer := meanwhile()) and newer != line and self._live:
                # Rewrite the line above, and leave the cursor where the operator is typing.
                print(f"\x1b7\x1b[A{_ERASE_LINE}{(line := newer)}\x1b8", end="", file=sys.stderr, flush=True)
            wait_for_person(0.1)
        return (sys.stdin.readline() or super().answer("The input has ended.")).strip()


def _line_is_waiting() -> bool:
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.kbhit()
    return bool(select.select([sys.stdin], [], [], 0)[0])
