"""The person at the bench, as robot trials see them."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from enum import Enum, auto

from host.errors import GapwalkError


class OperatorCommand(Enum):
    GO_ON = auto()
    PAUSE = auto()  # once this trial has ended
    REPEAT = auto()
    SKIP = auto()


class Operator:
    """Nobody: it sees nothing, never steps in, and cannot be asked. The command line has one at the terminal."""

    def progress(self, description: str) -> AbstractContextManager[Callable[[int, int], None]]:
        """Opens a display, and gives a function to call with (done, total)."""
        return nullcontext(lambda done, total: None)

    def trace(self, direction: str, data: bytes) -> None:
        """Sees the bytes on the wire."""

    def tell(self, message: str) -> None:
        """A result, or something that went wrong and is being dealt with."""

    def watch(self, trial: str, counters: Mapping[str, int], seconds_left: float) -> OperatorCommand:
        """Called several times a second during a trial. The time is that of the whole generation."""
        return OperatorCommand.GO_ON

    def answer(self, question: str, meanwhile: Callable[[], str | None] = lambda: None) -> str:
        """`meanwhile` is called again and again until the answer comes, and may give a line to show."""
        raise GapwalkError(f"{question} Nobody is there to answer. Go on at a terminal; what is done is stored.")
