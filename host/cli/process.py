"""Setting up the process: its standard streams, its signals and its log."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# A kill, a closed terminal, and Ctrl-Break on Windows.
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


def open_streams() -> None:
    """Put an empty stream in place of a closed one, and write results as UTF-8 on every system."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    encoding = None if sys.stdout.isatty() else "utf-8"
    sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]


def collect_garbage_less() -> None:
    """Run the garbage collector seldom, and not at exit: imports make very many objects, and all of them stay."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def drop_output() -> None:
    """Discard output that could not be written. Python would otherwise try again at exit, and print an error."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def ending_as_at_ctrl_c() -> Iterator[None]:
    """Treat any signal to end like Ctrl-C, so that the motors are stopped and temporary folders are removed."""

    def interrupt(*_: object) -> None:
        for number in before:  # a closed terminal signals twice, which must not cut the stopping short
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    # Under nohup, SIGHUP is ignored and stays so.
    before = {number: signal.getsignal(number) for number in _ENDINGS if signal.getsignal(number) != signal.SIG_IGN}
    for number in before:
        signal.signal(number, interrupt)
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def showing_log() -> Iterator[None]:
    """Print each thing that gapwalk logs on standard error, once."""
    log, handler = logging.getLogger("host"), _EachOnce()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


class _EachOnce(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            print(message, file=sys.stderr, flush=True)  # looked up now, since a progress bar replaces it
