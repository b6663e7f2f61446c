"""Running a study's jobs in local processes.

Each process is a pool of its own, since a process that dies fails every job in its pool.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from multiprocessing.connection import Connection

from host.study.replicate import Job, Outcome, run_replicate

_CLEANUP_SECONDS = 5
_DIED = "Its process ended early. Check that there is enough memory."


def run_locally(jobs: Sequence[Job], count: int) -> Generator[tuple[Job, Outcome], None, None]:
    """Run the jobs in up to `count` processes, and yield each with its outcome as it ends."""
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)  # the workers stop when it closes, also if this process is killed
    waiting = list(reversed(jobs))
    running: dict[Future[Outcome], tuple[Job, ProcessPoolExecutor]] = {}

    def new_pool() -> ProcessPoolExecutor:
        return pools.enter_context(ProcessPoolExecutor(1, context, _start_worker, (lifeline,)))

    def start_next(pool: ProcessPoolExecutor) -> None:
        # A new worker inherits this, and so leaves Ctrl-C to its parent even while it starts.
        previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            future = pool.submit(_run, waiting[-1])
            running[future] = waiting.pop(), pool
        except BrokenProcessPool:
            start_next(new_pool())
        finally:
            signal.signal(signal.SIGINT, previous)

    with lifeline, ExitStack() as pools, our_end:
        while waiting and len(running) < count:
            start_next(new_pool())
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, pool = running.pop(future)
                if waiting:
                    start_next(pool)
                yield job, _DIED if future.exception() else future.result()


def _start_worker(lifeline: Connection) -> None:
    def stop_when_closed() -> None:
        multiprocessing.connection.wait([lifeline])
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_CLEANUP_SECONDS)
        os._exit(1)

    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # like Ctrl-C, that is for the parent
    threading.Thread(target=stop_when_closed, daemon=True).start()


def _run(job: Job) -> Outcome:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind, so that the scratch folder goes
    try:
        return run_replicate(job)
    except KeyboardInterrupt:
        os._exit(1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
