"""The operator's interface, which each front implements."""

import logging
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, cast, final

from host.operator.events import Caution, Event
from host.operator.questions import Answer, OperatorCommand, Question
from host.support.errors import BadInput, NoOperator

_log = logging.getLogger(__name__)


class Operator:
    """The default operator, for work that nobody watches. It logs events, never steps in, and answers no question."""

    def tell(self, event: Event) -> None:
        """Show an event."""
        _log.log(logging.WARNING if isinstance(event, Caution) else logging.INFO, "%s", event)

    def answer(self, question: Question[Any]) -> object:
        """Return the answer to a question."""
        raise NoOperator(
            f"Nobody is there to answer {question}. Give an `operator` that does, or go on at a terminal; "
            "what is done is stored."
        )

    def watch(self, trial: str, counters: Mapping[str, int], seconds_left: float) -> OperatorCommand:
        """Show a running trial, and return what the operator wants done.

        It is called several times a second. `seconds_left` is for the whole generation.
        """
        return OperatorCommand.GO_ON

    def before_moving(self) -> None:
        """Return once the robot may move. It is called just before each trial, and before a drive."""

    def while_starting(self) -> None:
        """Raise to end a drive whose servos are starting, one after another. It is called every 40 ms meanwhile."""

    def check_cancelled(self) -> None:
        """Raise to end the work. It is called now and then during a long wait, when it is safe to leave."""

    def progress(self, description: str) -> AbstractContextManager[Callable[[int, int], None]]:
        """Open a progress display. Its context yields a function to call with (done, total)."""
        return nullcontext(lambda done, total: None)

    def trace(self, direction: str, data: bytes) -> None:
        """Log bytes that were sent or received on the wire."""

    @final
    def ask(self, question: Question[Answer]) -> Answer:
        """Get an answer, and check that it fits the question."""
        if not question.accepts(answer := self.answer(question)):
            raise BadInput(f"{answer!r} is no answer to {question}. docs/api.md lists the answers to each question.")
        return cast(Answer, answer)


class Silent(Operator):
    """An operator that does not even log."""

    def tell(self, event: Event) -> None:
        pass
