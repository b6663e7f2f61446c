"""What the emulated RCX and NXT share: each is a firmware of ours that runs the downloaded program."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

from typing_extensions import override

from host.boards.base import Emulator
from host.boards.catalog import toolchain_of
from host.boards.emulation.server import ServedBoard

# How often to look for a reply or for delayed bytes: soon after a request, and later.
_EAGER_SECONDS, _IDLE_SECONDS = 0.002, 0.05
_EAGER_FOR_SECONDS = 0.2


class Program(Protocol):
    """What an emulated firmware needs of the program that it runs. BrickProgram in program.py implements it."""

    speed: float

    @property
    def running(self) -> bool: ...

    def start(self, image: bytes) -> None: ...

    def deliver(self, message: bytes) -> None: ...

    def stop(self) -> None: ...

    def press_button(self) -> None: ...

    def set_battery(self, millivolts: int) -> None: ...

    def close(self) -> None: ...


# Makes a Program, given the function through which that sends its messages.
MakeProgram = Callable[[Callable[[bytes], None]], Program]


class BrickEmulator(Emulator, ABC):
    """The emulator role for a brick. It is plain Python, but runs a program that the toolchain builds specially."""

    @override
    def check_tools(self) -> None:
        toolchain_of(self.target).check_emulator_tools()


class EmulatedBrick(ServedBoard):
    """A brick that answers the bytes on its port. Its program keeps time by itself."""

    def __init__(self) -> None:
        super().__init__()
        self._heard_at = float("-inf")

    @abstractmethod
    def exchange(self, from_host: bytes) -> bytes:
        """Take what the host has written, often nothing, and return what it can read now."""

    @property
    def quiet_seconds(self) -> float:
        """The time since the host last wrote."""
        return time.monotonic() - self._heard_at

    def hang_up(self) -> None:
        """Make the host's open port fail, so that it must be opened again. Call it with the lock held."""
        if self.plugged:
            self.pty.unplug()
            self.pty.plug()

    @override
    def step(self) -> None:
        if from_host := self.pty.read():
            self._heard_at = time.monotonic()
        self.pty.write(self.exchange(from_host))

    @override
    def wait(self) -> None:
        self.pty.wait(_EAGER_SECONDS if self.quiet_seconds < _EAGER_FOR_SECONDS else _IDLE_SECONDS)
