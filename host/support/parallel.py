"""Running independent jobs on this computer's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from host.support.errors import BadInput, GapwalkError, import_extra

Job = TypeVar("Job")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_client: ContextVar[Any] = ContextVar("client", default=None)


def map_jobs(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> list[Result]:
    """Return each job's result. Within `on_cluster` the jobs run there, and else in threads."""
    if (client := _client.get()) is None:
        return list(map(work, jobs) if workers == 1 else _threads(workers).map(work, jobs))
    try:
        return list(client.gather(client.map(work, jobs, pure=False)))
    except GapwalkError:
        raise
    except (Exception, CancelledError) as error:
        raise GapwalkError(
            f"The cluster failed ({error!r:.200}). Check its scheduler, and that its workers have this gapwalk with "
            "the same extras. What is done is stored."
        ) from error


@contextmanager
def on_cluster(address: str, say: Callable[[str], None]) -> Iterator[Any]:
    """Connect to a Dask scheduler, and yield the client."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise BadInput(f"--scheduler {address} is not an address: {error}. Write it like tcp://host:8786.") from error
    except OSError as error:
        raise GapwalkError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, or leave --scheduler out."
        ) from error
    with client:
        if not client.nthreads():
            say(f"The cluster has no worker yet. Waiting; start one with: dask worker {address}")
        token = _client.set(client)
        try:
            yield client
        finally:
            _client.reset(token)


@cache
def _threads(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count, "jobs")
