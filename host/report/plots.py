"""The plots that any robot's report has."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from host.plotting import BLUE, GREY, ORANGE, new_figure
from host.robots.drawing import Line, Sketch
from host.study.curve import TOP, CurveSegment, world_label
from host.worlds.base import ROBOT
from host.worlds.robot.records import RobotTrial
from host.worlds.scales import numbered

if TYPE_CHECKING:
    from host.study.summary import Finding


def fitness(curves: Sequence[Sequence[CurveSegment]]) -> Figure:
    """Plot fitness by generation, for one run or for the runs of one condition.

    Each world, and each scale within it, has a panel of its own.
    """
    labels = numbered(((segment.label, segment.scale), segment.label) for curve in curves for segment in curve)
    worlds = list(labels.values())
    figure = new_figure(9, 0.8 + 2 * len(worlds))
    panels = dict(zip(worlds, figure.subplots(len(worlds), sharex=True, squeeze=False)[:, 0], strict=True))
    for world, panel in panels.items():
        panel.set_ylabel("fitness in\n" + world.replace(", ", ",\n"))
        for segment in curves[0]:
            if segment.world == ROBOT or segment.emulated:
                panel.axvspan(segment.first - 0.5, segment.last + 0.5, color=ORANGE, alpha=0.15)
    for curve in curves:
        for segment in curve:
            panel, marker = panels[labels[segment.label, segment.scale]], "." if len(segment.generations) < 8 else ""
            if len(curves) == 1:
                panel.plot(segment.generations, segment.best, color=GREY, linewidth=0.8, marker=marker)
            alpha = 1 if len(curves) == 1 else 0.35
            panel.plot(segment.generations, segment.top, color=BLUE, linewidth=1.2, marker=marker, alpha=alpha)
    if len(curves) == 1:
        panels[worlds[0]].legend(panels[worlds[0]].lines[:2], ["best", f"mean of the {TOP} best"], frameon=False)
    panels[worlds[-1]].set_xlabel("generation")
    return figure


def reality_gap(trials: Sequence[RobotTrial]) -> Figure:
    """Plot each robot trial's score against what simulation expected of it, with a panel for each scale."""
    labels = numbered(((each.scale, each.emulated), world_label(ROBOT, each.emulated, each.scale)) for each in trials)
    figure = new_figure(5.5, 0.4 + 4 * len(labels))
    for (key, label), panel in zip(labels.items(), figure.subplots(len(labels), squeeze=False)[:, 0], strict=True):
        rows = [
            (each.simulated, each.fitness, each.generation) for each in trials if (each.scale, each.emulated) == key
        ]
        simulated, on_robot, generations = np.array(rows).T
        dots = panel.scatter(simulated, on_robot, c=generations, s=18)
        figure.colorbar(dots, label="generation", format="%d", ticks=MaxNLocator(integer=True, min_n_ticks=1))
        panel.set(xlabel="score in sim", ylabel=f"score on the {label}")
    return figure


def path(scenery: Sequence[Line], sketches: Sequence[Sketch], tick_seconds: float) -> Figure:
    """Plot the robot's path through the arena, coloured by time."""
    figure = new_figure(5.5, 4.4)
    panel = figure.subplots()
    for line in scenery:
        panel.plot(*np.array(line).T, color=GREY)
    x, y = np.array([sketch.position for sketch in sketches]).T
    figure.colorbar(panel.scatter(x, y, c=np.arange(len(x)) * tick_seconds, s=3), label="seconds")
    panel.fill(*np.array(sketches[0].body).T, color=BLUE, alpha=0.4)
    panel.set(aspect="equal", xlabel="metres")
    return figure


def runs(finding: "Finding") -> Figure:
    """Plot a dot for each run, and each condition's mean with its interval."""
    values = finding.values
    figure = new_figure(9, 0.9 + 0.5 * len(values))
    panel = figure.subplots()
    for row, (name, by_seed) in enumerate(values.items()):
        panel.scatter(list(by_seed.values()), row + np.linspace(-0.2, 0.2, len(by_seed)), s=12, color=BLUE, alpha=0.6)
        estimate = finding.estimates[name]
        if estimate.interval and estimate.mean is not None:
            panel.plot(estimate.interval, [row, row], color=ORANGE, linewidth=3)
            panel.plot([estimate.mean], [row], "o", color=ORANGE)
    panel.set_yticks(range(len(values)), [name[:30] for name in values])
    panel.set(xlabel=finding.title, ylim=(len(values) - 0.5, -0.5))
    return figure
