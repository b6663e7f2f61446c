"""What the emulated RCX and NXT share: each is a firmware of ours that runs the downloaded program."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

from typing_extensions import override

from host.boards.base import Emulator
from host.boards.catalog import toolchain_of
from host.boards.emulation.server import STEP_MS, STEP_SECONDS, ServedBoard

_RESTING_SPEED = 20  # a brick whose motors rest need not keep a core busy


class Program(Protocol):
    """What an emulated firmware needs of the program that it runs. BrickProgram in program.py implements it."""

    speed: float
    is_driving: bool

    @property
    def running(self) -> bool: ...

    def start(self, image: bytes) -> None: ...

    def run(self, milliseconds: int) -> None: ...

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
    """A brick that answers the bytes on its port, and runs its program."""

    def __init__(self) -> None:
        super().__init__()
        self._heard_at = float("-inf")

    @property
    @abstractmethod
    def running_program(self) -> Program | None: ...

    @abstractmethod
    def exchange(self, from_host: bytes) -> bytes:
        """Take what the host has written, often nothing, and return what it can read now."""

    @property
    def quiet_seconds(self) -> float:
        """The time since the host last wrote."""
        return self.clock.now() - self._heard_at

    def hang_up(self) -> None:
        """Make the host's open port fail, so that it must be opened again. Call it with the lock held."""
        if self.plugged:
            self.pty.unplug()
            self.pty.plug()

    @override
    def step(self) -> None:
        if from_host := self.pty.read():
            self._heard_at = self.clock.now()
        self.pty.write(self.exchange(from_host))
        if program := self.running_program:
            program.run(STEP_MS)

    @override
    def wait(self) -> None:
        if (program := self.running_program) is None:
            self.pty.wait(STEP_SECONDS)
        elif not program.is_driving:
            self.pty.wait(STEP_SECONDS / _RESTING_SPEED)
