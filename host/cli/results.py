"""The commands study and report."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from host.cli import options
from host.cli.terminal import Terminal, show
from host.support.errors import GapwalkError


def study(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A study file, or a shipped one: jakobi, goosen.")],
    out: Annotated[Path | None, typer.Option(help="The study's folder. Default: FILE's name, with -results.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, max=1024, help="Local processes. Default: one a core.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="Run on the Dask cluster at this address instead.")] = None,
    as_json: options.Json = False,
) -> None:
    """Run conditions times seeds, and compare the conditions. The same command continues an unfinished study."""
    from host.study.session import run_study
    from host.study.tables import as_text

    out = out or Path(f"{Path(file).stem}-results")
    summary = run_study(file, out, workers, scheduler, Terminal())
    show(as_json, summary.as_json(), as_text(summary))
    print(f'For pictures: gapwalk report "{out}"', file=sys.stderr)
    if summary.failures:
        raise GapwalkError(f"{len(summary.failures)} of the runs failed. Remove the cause and run the command again.")


def report(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a run or a study.")],
    out: Annotated[Path | None, typer.Option(help="The page to write. Default: report.html in that folder.")] = None,
    figures: Annotated[Path | None, typer.Option(help="A folder that gets each figure and animation as SVG.")] = None,
    recording: Annotated[Path | None, typer.Option(help="A file from `trial --record`, to show.")] = None,
    run_code: Annotated[
        bool, typer.Option("--run-code", help="Run the Python that the run names as its robot, to draw that.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Write one self-contained HTML page about a run or a study."""
    from host.report.page import write_report

    with Terminal().progress("Drawing"):
        page = write_report(folder, out, figures=figures, recording=recording, run_code=run_code)
    show(as_json, {"report": str(page)}, f"The report is {page}")
