"""One self-contained HTML page about a run or a study."""

import base64
import io
import warnings
from pathlib import Path

import jinja2
import matplotlib
from matplotlib.figure import Figure

from host.errors import BadInput
from host.evolution.history import is_run, open_history
from host.files import write_text
from host.report.run import of_run
from host.report.sections import Section
from host.study.folder import StudyFolder, is_study


def write_report(folder: Path, out: Path | None = None) -> Path:
    """Write the page for a run's or a study's folder, and return its path."""
    out = out or folder / "report.html"
    if out.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"The report is a web page, and would replace {out}. Give an --out that ends in .html.")
    # Do not read a user's dollar signs as formulas, or warn about letters that the font lacks.
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        write_text(out, _render(*_read(folder)))
    return out


def _read(folder: Path) -> tuple[str, list[Section]]:
    if is_study(folder):
        from host.report.study import of_study  # needs SciPy, which a run's report does not
        from host.study.summary import summarise

        summary = summarise(StudyFolder.open(folder))
        return summary.plan.name, list(of_study(summary))
    if not is_run(folder):
        raise BadInput(f"{folder} is no run or study. Give the --out folder of `gapwalk evolve` or `gapwalk study`.")
    with open_history(folder) as history:
        return history.experiment.name, list(of_run(history))


def _render(name: str, parts: list[Section]) -> str:
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    return environment.get_template("page.html.j2").render(name=name, sections=parts, as_url=_as_url)


def _as_url(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
