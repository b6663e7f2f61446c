"""The thread that serves an emulated board's port."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from host.boards.emulation.pty_port import PtyPort


class ServedBoard(ABC):
    """An emulated board behind a pty. `serving` runs it."""

    def __init__(self) -> None:
        self.pty = PtyPort()
        self.port = self.pty.path
        self.lock = threading.Lock()  # held during `step`
        self.plugged = True

    @abstractmethod
    def step(self) -> None:
        """Take what the host has written, let the board work, and write its answer."""

    @abstractmethod
    def wait(self) -> None:
        """Pause between two steps, with `pty.wait`, so that a request or the end cuts it short."""

    @abstractmethod
    def switch_off(self) -> None:
        """Free what the board holds, after its last step."""

    def unplug(self) -> None:
        with self.lock:
            self.plugged = False
            self.pty.unplug()

    def plug(self) -> None:
        with self.lock:
            self.plugged = True
            self.pty.plug()


B = TypeVar("B", bound=ServedBoard)


@contextmanager
def serving(board: B) -> Iterator[B]:
    """Run the board in a thread until the context ends. If it failed meanwhile, its error is raised then."""
    stopping = threading.Event()
    failures: list[Exception] = []

    def serve() -> None:
        try:
            while not stopping.is_set():
                with board.lock:
                    board.step()
                board.wait()
        except Exception as error:
            # A user's plant can fail. With the port gone, the host does not wait for a dead board.
            failures.append(error)
            board.pty.unplug()

    with board.pty:
        thread = threading.Thread(target=serve, name=type(board).__name__, daemon=True)
        thread.start()
        try:
            yield board
        finally:
            stopping.set()
            board.pty.wake()
            thread.join()
            board.switch_off()
            if failures:
                raise failures[0]
