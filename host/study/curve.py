"""Fitness by generation, thinned to what a plot can show. Goosen et al. plot the mean of the ten best."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from host.evolution.winner import spends_trials
from host.runs.history import History
from host.runs.records import Generation
from host.simulation.scales import COUNTERS, UNKNOWN, measure_of
from host.support.files import Model

TOP = 10
_POINTS, _FEWEST_POINTS = 300, 20  # of a run, and of an epoch
_SAMPLES_A_POINT = 10


class CurveSegment(Model):
    """Consecutive generations in one world and on one scale. A point is the mean over a few of them."""

    world: str
    emulated: bool
    first: int
    last: int
    generations: tuple[float, ...]
    best: tuple[float, ...]
    top: tuple[float, ...]
    scale: str = UNKNOWN  # of scores from the robot or its stand-in

    @property
    def label(self) -> str:
        return world_label(self.world, self.emulated, self.scale)


def world_label(world: str, emulated: bool, scale: str = UNKNOWN) -> str:
    """Name a world for a reader, saying so if it was emulated or not scored by counters."""
    name = f"{world} (emulated)" if emulated and world != "emulated" else world
    return name if measure_of(scale) in ("", COUNTERS) else f"{name}, {measure_of(scale)}"


def top_mean(generation: Generation, count: int) -> float:
    """Return the mean of a generation's `count` best scores, or NaN if no individual had a trial."""
    tried = generation.fitness[~np.isnan(generation.fitness)]
    return float(np.sort(tried)[-count:].mean()) if len(tried) else np.nan


def fitness_curve(history: History) -> list[CurveSegment]:
    """Return a run's fitness by generation, with a segment for each stretch in one world."""
    width, segments = max(1, history.completed // _POINTS), []
    for (world, emulated, scale), generations in groupby(_sample(history, width), _kind):
        rows = np.array([(each.number, top_mean(each, 1), top_mean(each, TOP)) for each in generations])
        scored = rows[~np.isnan(rows[:, 1])]
        # A short epoch keeps all its generations.
        parts = min(len(scored), max(int(np.ptp(rows[:, 0]) + 1) // width, _FEWEST_POINTS))
        points = np.array([part.mean(axis=0) for part in np.array_split(scored, parts)]) if parts else scored
        numbers, best, top = map(tuple, points.T.tolist())
        first, last = int(rows[0, 0]), int(rows[-1, 0])
        segments.append(
            CurveSegment(
                world=world,
                emulated=emulated,
                first=first,
                last=last,
                generations=numbers,
                best=best,
                top=top,
                scale=scale,
            )
        )
    return segments


def _sample(history: History, width: int) -> Iterator[Generation]:
    """Yield each epoch's first and last generation, and enough between them for points that are `width` apart."""
    for _, span in history.experiment.plan.fitted(history.completed).epochs if history.completed else ():
        every = max(1, min(width, len(span) // _FEWEST_POINTS) // _SAMPLES_A_POINT)
        yield from history.generations_in(span, every)


def _kind(generation: Generation) -> tuple[str, bool, str]:
    return generation.world, generation.emulated, generation.scale if spends_trials(generation) else UNKNOWN
