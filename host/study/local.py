"""Running jobs in local processes. Unlike in a standard pool, one that dies takes only its own job with it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from host.study.replicate import Job, Outcome, run_replicate

_CLEANUP_SECONDS = 5


class _Worker:
    """A process that runs one job at a time."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        # The child inherits this, and so leaves Ctrl-C to its parent even while it starts.
        previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, previous)
        theirs.close()

    def begin(self, job: Job) -> None:
        self.job = job
        with suppress(OSError):  # if it is dead, `finish` says so
            self.pipe.send(job)

    def finish(self) -> Outcome:
        try:
            outcome: Outcome = self.pipe.recv()
        except (EOFError, OSError):
            self.stop()
            return f"Its process ended early, with code {self._process.exitcode}. Check that there is memory enough."
        return outcome

    def stop(self) -> None:
        self._process.terminate()
        self._process.join(_CLEANUP_SECONDS)
        self._process.kill()
        self.pipe.close()


def run_locally(jobs: Sequence[Job], count: int) -> Generator[tuple[Job, Outcome], None, None]:
    """Run the jobs in up to `count` processes, and yield each with its outcome as it ends."""
    waiting = list(reversed(jobs))
    idle: list[_Worker] = []
    busy: dict[Any, _Worker] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                worker = idle.pop() if idle else _Worker()
                busy[worker.pipe] = worker
                worker.begin(waiting.pop())
            for pipe in wait(busy):
                outcome, worker = busy[pipe].finish(), busy.pop(pipe)
                if not worker.pipe.closed:
                    idle.append(worker)
                yield worker.job, outcome
    finally:
        for worker in (*idle, *busy.values()):
            worker.stop()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind, so that the scratch folder goes
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # like Ctrl-C, that is for the parent
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError, KeyboardInterrupt):
        try:
            while True:
                pipe.send(run_replicate(pipe.recv()))
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, so each watches for that."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
