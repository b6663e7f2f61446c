"""The parts that a report is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import tomlkit
from matplotlib.figure import Figure

from host.experiments.experiment import Experiment

Tone = Literal["plain", "good", "bad", "unsure"]


@dataclass(frozen=True)
class Section:
    """One titled part of a report. Whatever is left empty is not shown."""

    title: str
    text: str = ""
    points: Sequence[str] = ()  # a list of sentences
    tables: Sequence[list[list[str]]] = ()  # the first row of each is its header
    figure: Figure | None = None
    animation: str = ""  # SVG with no user's text in it
    listing: str = ""
    tone: Tone = "plain"  # any other puts it in a box


def number(value: float | None, beside: float = 0) -> str:
    """Write a score with about three figures. One that is negligible next to `beside` is written as 0."""
    if value is None:
        return "-"
    if abs(value) <= abs(beside) / 1000:
        return "0"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def as_toml(experiment: Experiment) -> str:
    """Write the settings, without a model robot's long copy of its file."""
    return tomlkit.dumps(experiment.model_dump(exclude_none=True, exclude={"robot": {"stored"}}))


def versions_section(versions: Mapping[str, str]) -> Section:
    return Section("Versions", tables=[[["software", "version"], *map(list, versions.items())]])
