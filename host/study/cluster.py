"""Running jobs on a Dask cluster, which hands a lost worker's jobs to the others."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError

from host.errors import BadInput, GapwalkError, import_extra
from host.study.replicate import Job, Outcome, run_replicate

_CONNECT_SECONDS = 10


def run_on_cluster(
    jobs: Sequence[Job], address: str, say: Callable[[str], None]
) -> Generator[tuple[Job, Outcome], None, None]:
    """Run the jobs on the cluster at this address, and yield each with its outcome as it ends."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise BadInput(f"--scheduler {address} is no address: {error}. Write it like tcp://host:8786.") from error
    except OSError as error:
        raise GapwalkError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, or leave --scheduler out."
        ) from error
    with client:
        if not client.nthreads():
            say(f"The cluster has no worker yet. Waiting; start one with: dask worker {address}")
        futures = {client.submit(run_replicate, job, pure=False): job for job in jobs}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except CancelledError as error:
                raise GapwalkError(
                    f"The scheduler at {address} was lost. Finished runs are kept: run the same command again."
                ) from error
            except Exception as error:
                outcome = f"The cluster could not run it ({error}). Check that its workers have this gapwalk."
            yield futures[future], outcome
