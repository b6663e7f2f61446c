"""Sharing a population's blocks out among threads.

A generation lasts a third of a millisecond, and a sleeping thread can take as long to wake. So a helper spins briefly
in case more work comes, and only then sleeps. Numba's own threads spin for ever, which starves a busy machine.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from itertools import pairwise
from queue import SimpleQueue
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from host.network.compiling import compiled
from host.network.layout import LANES

Work = Callable[[int, int], None]  # takes the first individual and the one after the last, and calls compiled code

_MOST_THREADS = 1024
_SPINS = 500_000  # about a third of a millisecond
# Once a flag is set, the thread that set it still holds Python's lock for a moment. Asking for it then means sleeping.
_SPINS_AFTER_POSTING, _SPINS_AFTER_FINISHING = 20_000, 5_000


def run_parallel(work: Work, population: int, workers: int) -> None:
    """Call `work` on shares of whole blocks that cover the population. The caller takes any that no helper has."""
    shares = _shares(population, workers)
    if len(shares) == 1:
        work(0, population)
        return
    job = _Job(work, shares)
    _crew.post(job, min(workers, len(shares)) - 1)
    job.take_shares()
    job.wait()


@lru_cache
def _shares(population: int, workers: int) -> list[tuple[int, int]]:
    """With shares that shrink, taken in turn, all threads end together even if one is late."""
    blocks, ends = -(-population // LANES), [0]
    while ends[-1] < blocks:
        ends.append(ends[-1] + -(-(blocks - ends[-1]) // (2 * workers - 1)))
    return [(LANES * first, min(LANES * last, population)) for first, last in pairwise(ends)]


class _Job:
    def __init__(self, work: Work, shares: list[tuple[int, int]]) -> None:
        self._work, self._untaken = work, enumerate(shares)
        self._are_done, self._failures = np.zeros(len(shares), np.int64), SimpleQueue[Exception | None]()
        self.next: _Job | None = None
        self.has_next = np.zeros(1, np.int64)

    def take_shares(self) -> None:
        for number, share in self._untaken:
            try:
                self._work(*share)
                self._failures.put(None)
            except Exception as error:
                self._failures.put(error)
            self._are_done[number] = 1

    def wait(self) -> None:
        if self._failures.qsize() < len(self._are_done):
            _spin_until_set(self._are_done, _SPINS_AFTER_FINISHING)
        for failure in filter(None, [self._failures.get() for _ in range(len(self._are_done))]):
            raise failure


class _Crew(threading.local):
    """The helpers of one calling thread. They follow the chain of its jobs, for as long as those come quickly."""

    def __init__(self) -> None:
        self._last: _Job | None = None
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "kernel")  # which starts only as many as are needed
        self._helpers: list[Future[None]] = []

    def post(self, job: _Job, wanted: int) -> None:
        self._helpers = [helper for helper in self._helpers if not helper.done()]
        self._helpers += [self._threads.submit(_help, [job]) for _ in range(wanted - len(self._helpers))]
        if last := self._last:
            last.next = job
            last.has_next[0] = 1
        self._last = job


def _help(first: list[_Job]) -> None:
    job: _Job | None = first.pop()  # or the executor would keep the whole chain alive
    while job:
        job.take_shares()
        _spin_until_set(job.has_next, _SPINS_AFTER_POSTING)
        job = job.next


_crew = _Crew()


@intrinsic
def _read(_: Any, flags: Any, index: Any) -> Any:
    """Read a flag from memory every time, which the compiler would otherwise do once."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(flags)(context, builder, values[0]).data
        return builder.load_atomic(builder.gep(data, [values[1]]), "acquire", 8)

    return types.int64(flags, types.intp), generate


@compiled
def _spin_until_set(flags: NDArray[np.int64], spins_after: int) -> None:
    seen = 0
    for _ in range(_SPINS):
        if _read(flags, seen):
            seen += 1
        if seen == len(flags):
            for _ in range(spins_after):
                _read(flags, 0)
            return
