"""The parts that a report is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import tomlkit
from matplotlib.figure import Figure

from host.evolution.experiment import Experiment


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


def as_toml(experiment: Experiment) -> str:
    """Write the settings, without a model robot's long copy of its file."""
    return tomlkit.dumps(experiment.model_dump(exclude_none=True, exclude={"robot": {"stored"}}))


def versions_section(versions: Mapping[str, str]) -> Section:
    return Section("Versions", tables=[[["software", "version"], *map(list, versions.items())]])
