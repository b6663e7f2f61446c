"""Fitness by generation. Each world has a panel, whose axis holds only that world's generations."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from host.simulation.scales import numbered
from host.simulation.world import ROBOT, SIM
from host.study.curve import TOP, CurveSegment
from host.support.plotting import BLUE, GREY, ORANGE, PALE, new_figure

Curve = Sequence[CurveSegment]
Floats = NDArray[np.float64]

_MOST_PANELS, _MOST_POINTS, _MOST_EPOCHS_MARKED, _FEW_POINTS = 6, 400, 30, 25


class WorldCurve:
    """The epochs of one world, laid end to end. A generation's place counts only those in this world."""

    def __init__(self, segments: Curve) -> None:
        self._firsts = np.array([segment.first for segment in segments])
        lengths = [segment.last + 1 - segment.first for segment in segments]
        self.starts, self.length = np.cumsum([0, *lengths[:-1]]), sum(lengths)
        points = [np.concatenate([getattr(each, name) for each in segments]) for name in ("generations", "best", "top")]
        if len(points[0]) > _MOST_POINTS:
            parts = np.array_split(np.transpose([self.place_of(points[0]), *points[1:]]), _MOST_POINTS)
            self.places, self.best, self.top = np.transpose([part.mean(axis=0) for part in parts])
        else:
            self.places, self.best, self.top = self.place_of(points[0]), points[1], points[2]

    def place_of(self, generations: ArrayLike) -> Floats:
        epoch = np.searchsorted(self._firsts, generations, "right") - 1
        return np.asarray(generations - self._firsts[epoch] + self.starts[epoch], np.float64)

    def generation_at(self, place: float) -> int:
        epoch = max(int(np.searchsorted(self.starts, place, "right")) - 1, 0)
        return round(place - self.starts[epoch] + self._firsts[epoch])


def run_figure(curve: Curve, true_scores: Mapping[int, float], trials: Sequence[tuple[int, str, float]]) -> Figure:
    """Plot one run. `true_scores` are by generation, and a robot trial is its generation, its scale and its score."""
    labels = numbered(((segment.label, segment.scale), segment.label) for segment in curve)
    keys = list(labels)
    keys = keys[:1] + keys[1:][1 - _MOST_PANELS :]
    figure = new_figure(0.3 + 2.5 * len(keys))
    for key, panel in zip(keys, figure.subplots(len(keys), squeeze=False)[:, 0], strict=True):
        segments = [segment for segment in curve if (segment.label, segment.scale) == key]
        world, is_sim = WorldCurve(segments), segments[0].world == SIM
        own = {number for segment in segments if not is_sim for number in range(segment.first, segment.last + 1)}
        dots = [(number, score) for number, scale, score in trials if number in own and scale == segments[0].scale]
        mean = "mean" if 0 < len(dots) <= TOP * world.length else f"mean of the {TOP} best"
        marker = "o" * (len(world.places) < _FEW_POINTS)
        panel.plot(world.places, world.best, color=PALE if is_sim else GREY, linewidth=1, marker=marker, label="best")
        panel.plot(world.places, world.top, color=BLUE, marker=marker, label=mean)
        if dots:
            numbers, scores = np.transpose(dots[:: len(dots) // _MOST_POINTS + 1])
            panel.plot(world.place_of(numbers), scores, ".", color=ORANGE, zorder=3, label="one trial")
        if is_sim and true_scores:
            places = world.place_of(list(true_scores))
            panel.plot(places, list(true_scores.values()), color=ORANGE, linewidth=2, marker=marker, label="true score")
        for start in world.starts[1:] if len(world.starts) <= _MOST_EPOCHS_MARKED else ():
            panel.axvline(start - 0.5, color=GREY, linewidth=0.7, linestyle=":")
        _label(panel, labels[key], "generation", world.length)
        panel.xaxis.set_major_formatter(lambda place, _, world=world: f"{world.generation_at(place):,}")
        panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.27), ncols=3, columnspacing=1, borderaxespad=0)
    return figure


def study_figure(conditions: Mapping[str, Sequence[Curve]]) -> Figure:
    """Plot each condition's mean over its runs, with a band of two standard errors."""
    panels: dict[str, dict[str, list[WorldCurve]]] = defaultdict(lambda: defaultdict(list))
    for name, curves in conditions.items():
        for curve in curves:
            for label in dict.fromkeys(segment.label for segment in curve if segment.generations):
                panels[label][name].append(WorldCurve([segment for segment in curve if segment.label == label]))
    figure, lines = new_figure(0.3 + 2.6 * len(panels) + 0.25 * ((len(conditions) + 1) // 2)), {}
    for (label, runs), panel in zip(panels.items(), figure.subplots(len(panels), squeeze=False)[:, 0], strict=True):
        for name, worlds in runs.items():
            number, places = list(conditions).index(name), worlds[0].places
            tops = np.array([np.interp(places, world.places, world.top) for world in worlds])
            mean, error = tops.mean(axis=0), tops.std(axis=0, ddof=len(tops) > 1) / len(tops) ** 0.5
            style = {"linestyle": ("-", "--", ":")[number % 3], "marker": "." * (len(places) < _FEW_POINTS)}
            [lines[name]] = panel.plot(places + 1, mean, color=f"C{number % 10}", **style)
            panel.fill_between(
                places + 1, mean - 2 * error, mean + 2 * error, color=f"C{number % 10}", alpha=0.15, lw=0
            )
        lengths = [world.length for worlds in runs.values() for world in worlds]
        _label(panel, label, "generations in this world", max(lengths), 1)
        if max(lengths) > 5 * min(lengths):  # or the short ones could not be seen
            panel.set(xscale="log", xlim=(1, max(lengths)))
            panel.xaxis.set_major_formatter("{x:,.0f}")
            panel.xaxis.set_minor_formatter("")
    figure.legend(lines.values(), [name[:30] for name in lines], loc="outside lower center", ncols=2)
    return figure


def _label(panel: Axes, world: str, x_label: str, length: int, first: int = 0) -> None:
    panel.set_title(
        f"On the {world}" if world.startswith(ROBOT) else f"In the world {world}", loc="left", size="medium"
    )
    panel.set(xlabel=x_label, ylabel="fitness", xlim=(first - 0.5, first + length - 0.5))
    panel.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
