"""The look that all of gapwalk's plots share."""

from typing import NamedTuple

from matplotlib.figure import Figure

BLUE, ORANGE, GREY = "#2b6ca3", "#d9730d", "#333333"


class Chart(NamedTuple):
    """A figure for a report, with its title and caption."""

    title: str
    caption: str
    figure: Figure


def new_figure(width: float, height: float) -> Figure:
    """Make an empty figure of this size in inches. It needs no display."""
    return Figure((width, height), layout="constrained")
