"""Charts of a walker's gait through the four scenarios."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from host.robots.walker.minimal import GaitRecord
from host.robots.walker.model import SCENARIOS
from host.robots.walker.network import SIDES, leg_names
from host.support.plotting import BLUE, GREY, ORANGE, Chart, new_figure, stretches


def gait_charts(trace: GaitRecord, tick_seconds: float) -> Iterator[Chart]:
    caption = "Each leg's swing, forward up, and the speed of each side, in the minimal simulation."
    yield Chart("Legs", caption, leg_traces(trace, tick_seconds))
    yield Chart("Footfalls", "A bar is a leg that is down.", footfalls(trace, tick_seconds))


def leg_traces(trace: GaitRecord, tick_seconds: float) -> Figure:
    """Plot each leg's swing and each side's speed over time, like Jakobi's figure 7."""
    names, seconds = leg_names(trace.swing.shape[1]), np.arange(len(trace.scenario)) * tick_seconds
    figure = new_figure(0.8 + 0.4 * (len(names) + len(SIDES)))
    panels = figure.subplots(len(names) + len(SIDES), sharex=True)
    for leg, name in enumerate(names):
        panels[leg].plot(seconds, trace.swing[:, leg], color=BLUE, linewidth=1)
        panels[leg].set(yticks=[0.5], yticklabels=[name], ylim=(-0.1, 1.1))
    for side, (name, panel) in enumerate(zip(SIDES, panels[len(names) :], strict=True)):
        panel.fill_between(seconds, trace.speeds[:, side], color=ORANGE, linewidth=0)
        panel.set(yticks=[0], yticklabels=[f"{name} speed"], ylim=(-1.2, 1.2))
    _mark_scenarios(list(panels), trace, tick_seconds)
    return figure


def footfalls(trace: GaitRecord, tick_seconds: float) -> Figure:
    """Plot a bar wherever a leg is down."""
    names = leg_names(trace.lift.shape[1])
    figure = new_figure(0.9 + 0.22 * len(names))
    panel = figure.subplots()
    for leg in range(len(names)):
        bars = stretches(trace.lift[:, leg] > 0.5, tick_seconds)
        panel.broken_barh(bars, (leg - 0.35, 0.7), color=BLUE, linewidth=0.3)
    panel.set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    _mark_scenarios([panel], trace, tick_seconds)
    return figure


def _mark_scenarios(panels: list[Axes], trace: GaitRecord, tick_seconds: float) -> None:
    spans = [np.flatnonzero(trace.scenario == number) * tick_seconds for number in range(len(SCENARIOS))]
    for panel in panels:
        for span in spans[1:]:
            panel.axvline(span[0], color=GREY, linewidth=0.8, linestyle=":")
    top = panels[0].secondary_xaxis("top")
    top.set_xticks([span.mean() for span in spans], [name.replace("_", " ") for name in SCENARIOS])
    top.tick_params(length=0)
    panels[-1].set(xlabel="seconds", xlim=(0, len(trace.scenario) * tick_seconds))
