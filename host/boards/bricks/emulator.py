"""What the emulated RCX and NXT share: a pty, and a thread that serves it."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

from host.boards.emulation.pty_port import PtyPort

# How often to look for a reply or for delayed bytes: soon after a request, and later.
_EAGER_SECONDS, _IDLE_SECONDS = 0.002, 0.05
_EAGER_FOR_SECONDS = 0.2


class Program(Protocol):
    """What an emulated firmware needs of brick_program.BrickProgram."""

    speed: float

    @property
    def running(self) -> bool: ...

    def start(self, image: bytes) -> None: ...

    def deliver(self, message: bytes) -> None: ...

    def stop(self) -> None: ...

    def press_button(self) -> None: ...

    def set_battery(self, millivolts: int) -> None: ...

    def close(self) -> None: ...


# Takes the function through which the program sends its messages.
MakeProgram = Callable[[Callable[[bytes], None]], Program]


class EmulatedBrick(ABC):
    def __init__(self) -> None:
        self.pty = PtyPort()
        self.port = self.pty.path
        self.lock = threading.Lock()  # held during `exchange`
        self.failure: Exception | None = None
        self._heard_at = float("-inf")
        self._plugged = True
        self._stopping = False

    @abstractmethod
    def exchange(self, from_host: bytes) -> bytes:
        """Takes what the host has written, often nothing, and gives what it can read now."""

    @abstractmethod
    def switch_off(self) -> None: ...

    @property
    def quiet_seconds(self) -> float:
        """Since the host last wrote."""
        return time.monotonic() - self._heard_at

    def unplug(self) -> None:
        with self.lock:
            self._plugged = False
            self.pty.unplug()

    def plug(self) -> None:
        with self.lock:
            self._plugged = True
            self.pty.plug()

    def hang_up(self) -> None:
        """The host's open port fails, and can be opened again. Call it with the lock held."""
        if self._plugged:
            self.pty.unplug()
            self.pty.plug()

    def serve(self) -> None:
        try:
            while not self._stopping:
                self.pty.wait(_EAGER_SECONDS if self.quiet_seconds < _EAGER_FOR_SECONDS else _IDLE_SECONDS)
                with self.lock:
                    if from_host := self.pty.read():
                        self._heard_at = time.monotonic()
                    self.pty.write(self.exchange(from_host))
        except Exception as error:
            # With the port gone, the host does not wait for a dead brick.
            self.failure = error
            self.pty.unplug()

    def stop_serving(self) -> None:
        self._stopping = True
        self.pty.wake()


Brick = TypeVar("Brick", bound=EmulatedBrick)


@contextmanager
def serving(brick: Brick) -> Iterator[Brick]:
    with brick.pty:
        thread = threading.Thread(target=brick.serve, name=type(brick).__name__, daemon=True)
        thread.start()
        try:
            yield brick
        finally:
            brick.stop_serving()
            thread.join()
            brick.switch_off()
            if brick.failure is not None:
                raise brick.failure
