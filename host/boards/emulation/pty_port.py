"""A serial port for an emulator to sit behind: a pty, under a path that survives unplugging. Linux only."""

import contextlib
import os
import selectors
import sys
import tempfile
import threading
from pathlib import Path
from typing import Self

from host.support.errors import GapwalkError

with contextlib.suppress(ImportError):  # Windows lacks them, and a family's other roles import this module too
    import termios
    import tty

    import inotify_simple

_CONTROL_FLAGS = 2


def require_linux() -> None:
    """Raise GapwalkError on a system that lacks what an emulator's port is made of."""
    has_all = hasattr(os, "eventfd") and hasattr(os, "openpty") and hasattr(selectors, "EpollSelector")
    if not (sys.platform == "linux" and has_all and "inotify_simple" in globals()):
        raise GapwalkError(
            "The emulated boards need Linux; on Windows, use WSL. Real boards work here, and so do the worlds "
            "`closed_loop` and `emulated`, which need no board."
        )


class PtyPort:
    """The emulator's end of a pty. One thread waits, reads and writes; any thread may wake, unplug or plug it."""

    def __init__(self) -> None:
        require_linux()
        self._folder = tempfile.TemporaryDirectory(prefix="gapwalk-")
        # Clients take a path with "usb" in it for a USB tower, and a random name could hold that.
        while "usb" in self._folder.name.rpartition("-")[2]:
            self._folder.cleanup()
            self._folder = tempfile.TemporaryDirectory(prefix="gapwalk-")
        self.path = str(Path(self._folder.name) / "port")
        self._lock = threading.RLock()
        self._opens = inotify_simple.INotify()
        self._wakeup = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self._selector = selectors.EpollSelector()
        self._selector.register(self._wakeup, selectors.EVENT_READ)
        self._selector.register(self._opens, selectors.EVENT_READ)
        self._ends: tuple[int, int] | None = None
        self._opened = False
        self.plug()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.unplug()
        with self._lock:
            self._selector.close()
        os.close(self._wakeup)
        self._opens.close()
        self._folder.cleanup()

    def plug(self) -> None:
        with self._lock:
            if self._ends is None:
                # Holding the client's end too keeps the pty raw, and readable, between clients.
                ours, theirs = self._ends = os.openpty()
                tty.setraw(theirs)
                os.set_blocking(ours, False)
                self._opens.add_watch(os.ttyname(theirs), inotify_simple.flags.OPEN)
                self._selector.register(ours, selectors.EVENT_READ)
                os.symlink(os.ttyname(theirs), self.path)

    def unplug(self) -> None:
        """Act as a pulled cable: the path goes away, and a client that has it open gets errors."""
        with self._lock:
            if self._ends is not None:
                os.unlink(self.path)
                self._selector.unregister(self._ends[0])
                for end in self._ends:
                    os.close(end)
                self._ends = None

    def wait(self, seconds: float | None) -> None:
        """Block until a client opens the port or writes, `wake` is called, or `seconds` pass. None sets no limit."""
        self._selector.select(seconds)
        _drain(self._wakeup)
        self._note_opens()

    def wake(self) -> None:
        with self._lock:
            if self._selector.get_map():  # a client may outlive the port
                os.eventfd_write(self._wakeup, 1)

    def was_opened(self) -> bool:
        """Whether a client has opened the port since the last call. It stands in for DTR, which a pty lacks."""
        self._note_opens()
        with self._lock:
            opened, self._opened = self._opened, False
        return opened

    def read(self) -> bytes:
        """Return what the client has written, without waiting."""
        with self._lock:
            if self._ends is None:
                return b""
            data = _drain(self._ends[0])
            if data:
                _forget_parity(self._ends[1])
            return data

    def write(self, data: bytes) -> None:
        """Send bytes to the client. Those that nobody collects are lost, as on a wire."""
        with self._lock, contextlib.suppress(BlockingIOError):
            if data and self._ends is not None:
                os.write(self._ends[0], data)

    def _note_opens(self) -> None:
        # Not all events are opens: the end of a watch is one too.
        with self._lock:
            self._opened |= any(event.mask & inotify_simple.flags.OPEN for event in self._opens.read(timeout=0))


def _drain(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 4096)
    except BlockingIOError:
        return b""


def _forget_parity(terminal: int) -> None:
    """Clear odd parity. A pty keeps PARODD but not PARENB, and would refuse the next client's with EINVAL."""
    settings = termios.tcgetattr(terminal)
    if settings[_CONTROL_FLAGS] & termios.PARODD:
        settings[_CONTROL_FLAGS] &= ~termios.PARODD
        termios.tcsetattr(terminal, termios.TCSANOW, settings)
