"""An operator for a front that runs in another thread. It keeps what there is to show, and waits for replies."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from host.operator.base import Operator
from host.operator.events import CalibrationUsed, Event, LinkDown, LinkUp, TrialDropped, TrialScored, TrialVoid
from host.operator.questions import OperatorCommand, Question
from host.support.clock import wait_for_person
from host.support.errors import GapwalkError

SILENT_SECONDS = 0.5  # a front that gives no sign of life for this long has gone
_POLL_SECONDS = 0.04
_KEPT_MESSAGES = 6

TrialEnded = TrialScored | TrialVoid | TrialDropped


class Cancelled(BaseException):
    """The person has gone on to something else. Like Ctrl-C, it passes through users' code."""


class Interrupted(Exception):
    """The person wants to leave a part's dialogue."""


class Progress(NamedTuple):
    description: str
    share: float | None  # None: it is not known how long this takes


class Attendant(Operator):
    """The front reads its fields and calls the first group of methods. A workflow calls the rest."""

    def __init__(self) -> None:
        self.messages: deque[str] = deque(maxlen=_KEPT_MESSAGES)
        self.problem = ""
        self.task: Progress | None = None
        self.question: Question[Any] | None = None
        self.reading = ""  # of the sensor that the question is about
        self.trial: str | None = None  # the title of the one that is running
        self.trials: list[TrialEnded] = []
        self.is_halted = self.is_paused = False
        self.is_cancelled: Callable[[], bool] = lambda: False
        self.let_go: Callable[[], None] = lambda: None  # of the part that a question moves
        self._heard_at = -math.inf
        self._reply: tuple[Question[Any], object] | None = None
        self._wish = OperatorCommand.GO_ON

    def heartbeat(self) -> None:
        """Note that a person is watching. Nothing moves unless this is called several times a second."""
        self._heard_at = time.monotonic()

    def halt(self) -> None:
        """Stop all motion until `go_on`. A trial that this cuts short is run again."""
        self.is_halted = True

    def pause(self) -> None:
        """Let the running trial end, and start no other until `go_on`."""
        self.is_paused = True

    def go_on(self) -> None:
        self.is_halted = self.is_paused = False

    def end_trial(self, wish: OperatorCommand) -> None:
        """Have the running trial repeated or skipped."""
        if self.trial:
            self._wish = wish

    def reply(self, question: Question[Any], answer: object) -> None:
        """Answer a question. It is named, so that a second click does not answer the next one."""
        if question.accepts(answer):
            self._reply = question, answer

    def interrupt(self, question: Question[Any]) -> None:
        self._reply = question, Interrupted

    @property
    def may_move(self) -> bool:
        return not self.is_halted and time.monotonic() - self._heard_at < SILENT_SECONDS

    def check_cancelled(self) -> None:
        if self.is_cancelled():
            raise Cancelled

    def tell(self, event: Event) -> None:
        if isinstance(event, TrialEnded):
            self.trials.append(event)
            self.trial, self._wish = None, OperatorCommand.GO_ON
        elif isinstance(event, LinkDown | LinkUp):
            self.problem = str(event) if isinstance(event, LinkDown) else ""
        elif not isinstance(event, CalibrationUsed) and str(event) not in self.messages:
            self.messages.append(str(event))

    @contextmanager
    def progress(self, description: str) -> Iterator[Callable[[int, int], None]]:
        def report(done: int, total: int) -> None:
            self.task = Progress(description, done / total if total else None)

        self.task = Progress(description, None)
        try:
            yield report
        finally:
            self.task = None

    def before_moving(self) -> None:
        while self.is_paused or not self.may_move:
            self.wait()
        self.check_cancelled()

    def while_starting(self) -> None:
        self.check_cancelled()
        if not self.may_move:
            raise GapwalkError("The robot was stopped while its servos were starting, so it has let go of them.")

    def watch(self, trial: str, counters: Mapping[str, int], seconds_left: float) -> OperatorCommand:
        self.check_cancelled()
        self.trial = trial
        if not self.may_move:
            self.halt()
            return OperatorCommand.REPEAT
        return self._wish

    def answer(self, question: Question[Any]) -> object:
        self.question, self.reading, self.trial = question, "", None
        hold, is_asked_again = getattr(question, "hold", None), False
        try:
            while (answer := self._answer_to(question)) is None:
                if hold and self.may_move:
                    hold()
                elif hold:
                    self.let_go()
                if read := getattr(question, "read", None):
                    self.reading = read().text
                self.wait()
            is_asked_again = type(answer) is int and hold is not None  # a setting to try, so the question stays in view
            return answer
        finally:
            self.question, self._reply = question if is_asked_again else None, None

    def _answer_to(self, question: Question[Any]) -> object:
        asked, answer = self._reply or (None, None)
        if asked is question and answer is Interrupted:
            raise Interrupted
        if asked is question and hasattr(question, "hold") and not self.may_move:
            self._reply = answer = None  # it would move the part
        return answer if asked is question else None

    def wait(self) -> None:
        """Let a moment pass, also on an emulated board."""
        wait_for_person(_POLL_SECONDS)
        self.check_cancelled()
