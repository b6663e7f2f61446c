"""One self-contained HTML page about a run or a study."""

import base64
import io
import re
import warnings
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from markupsafe import Markup, escape

from host.report.run import RunReport
from host.report.sections import Section
from host.runs.history import is_run, open_history
from host.study.folder import StudyFolder, is_study
from host.support.errors import BadInput
from host.support.files import write_text
from host.support.names import slug

_STYLE: Any = {
    "text.parse_math": False,  # a user's dollar signs are no formulas
    "font.size": 10.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "svg.hashsalt": "gapwalk",  # so that the same run gives the same page
}


def write_report(
    folder: Path, out: Path | None, *, figures: Path | None, recording: Path | None, run_code: bool
) -> Path:
    """Write the page for a run's or a study's folder, and return its path. `figures` gets each picture as SVG."""
    out = out or folder / "report.html"
    if out.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"The report is a web page, and would replace {out}. Give an --out that ends in .html.")
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # letters that the font lacks
        name, sections = _read(folder, recording, run_code)
        pictures = list(map(_svg, sections))
    write_text(out, _render(name, sections, pictures))
    if figures:
        _save(figures, sections, pictures)
    return out


def _read(folder: Path, recording: Path | None, run_code: bool) -> tuple[str, list[Section]]:
    if is_study(folder):
        from host.report.study import of_study  # needs SciPy, which a run's report does not
        from host.study.summary import summarise

        if recording:
            raise BadInput(f"A recording belongs to one run, and {folder} is a study. Leave --recording out.")
        summary = summarise(StudyFolder.open(folder))
        return summary.plan.name, list(of_study(summary))
    if not is_run(folder):
        raise BadInput(f"{folder} is no run or study. Give the --out folder of `gapwalk evolve` or `gapwalk study`.")
    with open_history(folder) as history:
        return history.experiment.name, list(RunReport(history, run_code, recording).sections())


def _svg(section: Section) -> str:
    if section.figure is None:
        return section.animation
    picture = io.StringIO()
    section.figure.savefig(picture, format="svg", metadata={"Date": None})
    return picture.getvalue()


def _render(name: str, sections: list[Section], pictures: list[str]) -> str:
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    environment.filters["code"] = _with_code
    urls = [svg and "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode() for svg in pictures]
    return environment.get_template("page.html.j2").render(name=name, sections=zip(sections, urls, strict=True))


def _with_code(text: str) -> Markup:
    """Escape the text, set what is between backticks as code, and keep a line from breaking within an option."""
    html = re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(re.sub(r"(?<= )--[a-z-]+", r"<span class=whole>\g<0></span>", html))


def _save(folder: Path, sections: list[Section], pictures: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names: list[str] = []
    for section, svg in zip(sections, pictures, strict=True):
        if svg:
            name = slug(section.title)[:60] or "figure"
            names.append(name)
            write_text(folder / f"{name}{f'-{names.count(name)}' * (names.count(name) > 1)}.svg", svg)
