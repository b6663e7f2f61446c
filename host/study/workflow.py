"""Running a study and summarising it, as `gapwalk study` does."""

from pathlib import Path
from typing import TYPE_CHECKING

from host.operator.base import Operator
from host.operator.events import Notice
from host.study.session import run_study
from host.support.errors import BadInput
from host.support.files import write_text

if TYPE_CHECKING:
    from host.study.summary import Summary


def study(
    file: str, out: Path | None, workers: int | None, scheduler: str | None, operator: Operator
) -> tuple[Path, "Summary", str]:
    """Do the study's missing runs, and write runs.csv. Return its folder, its summary, and that as a table."""
    if scheduler and workers:
        raise BadInput("--workers counts local processes, and a cluster has its own. Give it or --scheduler.")
    out = out or Path(f"{Path(file).stem}-results")
    try:
        folder = run_study(file, out, workers, scheduler, operator.progress, lambda text: operator.tell(Notice(text)))
    except KeyboardInterrupt:
        operator.tell(Notice("Interrupted. Finished runs are kept; run the same command to go on."))
        raise

    from host.study.summary import summarise  # these need SciPy, which `run_study` has checked for
    from host.study.tables import as_csv, as_text

    summary = summarise(folder)
    write_text(out / "runs.csv", as_csv(summary))
    return out, summary, as_text(summary)
