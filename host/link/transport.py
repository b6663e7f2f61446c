"""What carries the runner's frames to a board, and the ways in which that fails."""

from collections.abc import Callable
from typing import Literal, Protocol

from host.support.errors import GapwalkError

# A function that is shown the bytes as they are on the wire.
Trace = Callable[[Literal["sent", "received"], bytes], None]


def no_trace(direction: str, data: bytes) -> None:
    """The trace that keeps nothing."""


class LinkLost(GapwalkError):
    """The port is not there, or went away. Opening it again later may work."""


class HungUp(LinkLost):
    """The link closed, as it does when the robot leaves its program. Opening it again restarts the program."""


class NoReply(GapwalkError):
    """The port works but the robot does not answer."""


class WrongRobot(GapwalkError):
    """A robot answers, but with another firmware or program. Waiting will not help."""


class NotFlashed(NoReply, WrongRobot):
    """The firmware answers, and does not have gapwalk's program."""


class NotRunning(NotFlashed):
    """The firmware answers, and the link was asked not to start the program that it holds."""

    def __init__(self) -> None:
        super().__init__("The brick is not running gapwalk's program. Run `gapwalk flash`.")


class Transport(Protocol):
    """Carries the runner's frames. It never retries, and may lose, repeat or damage a frame."""

    reply_seconds: float  # how long a reply can take
    boot_seconds: float  # how long after opening the runner can stay silent
    poll_seconds: float  # how long to wait between polls of a busy robot
    silence_advice: str  # what the user can do when nothing answers

    def send(self, frame: bytes) -> None: ...

    def receive(self, seconds: float) -> bytes | None:
        """Return the next frame, or None if none came in time."""

    def close(self) -> None: ...
