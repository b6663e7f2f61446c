"""Running jobs on a Dask cluster, which hands a lost worker's jobs to the others."""

from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError

from host.operator.base import Operator
from host.operator.events import Notice
from host.study.replicate import Job, Outcome, run_replicate
from host.support.errors import GapwalkError, import_extra
from host.support.parallel import on_cluster


def run_on_cluster(jobs: Sequence[Job], address: str, operator: Operator) -> Generator[tuple[Job, Outcome], None, None]:
    """Run the jobs on the cluster at this address, and yield each with its outcome as it ends."""
    distributed = import_extra("distributed", "cluster")
    with on_cluster(address, lambda text: operator.tell(Notice(text))) as client:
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
