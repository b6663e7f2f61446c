"""The operator: the person who looks after the robot during its trials."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from enum import Enum, auto

from host.support.errors import NoOperator


class OperatorCommand(Enum):
    """What the operator can ask for during a trial."""

    GO_ON = auto()
    PAUSE = auto()  # once this trial has ended
    REPEAT = auto()
    SKIP = auto()


class Operator:
    """The default operator, for runs that nobody watches. It prints nothing, never steps in, and cannot be asked.

    The command line uses a subclass that talks to the terminal.
    """

    def progress(self, description: str) -> AbstractContextManager[Callable[[int, int], None]]:
        """Open a progress display. Its context yields a function to call with (done, total)."""
        return nullcontext(lambda done, total: None)

    def trace(self, direction: str, data: bytes) -> None:
        """Log bytes that were sent or received on the wire."""

    def tell(self, message: str) -> None:
        """Show a message: a result, or something that went wrong and is being dealt with."""

    def watch(self, trial: str, counters: Mapping[str, int], seconds_left: float) -> OperatorCommand:
        """Show a running trial, and return what the operator wants done.

        It is called several times a second. `seconds_left` is for the whole generation.
        """
        return OperatorCommand.GO_ON

    def answer(self, question: str, meanwhile: Callable[[], str | None] = lambda: None) -> str:
        """Ask a question, and return the operator's answer.

        `meanwhile` is called again and again until the answer comes, and may return a line to show.
        """
        raise NoOperator(f"{question} Nobody is there to answer. Go on at a terminal; what is done is stored.")
