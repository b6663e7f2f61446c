"""Writing a run's evaluations as CSV."""

from pathlib import Path
from typing import TextIO

from host.runs.export import write_csv
from host.runs.history import open_history


def export_run(run: Path, file: TextIO) -> None:
    with open_history(run) as history:
        write_csv(history, file)
