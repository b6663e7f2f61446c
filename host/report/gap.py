"""The reality gap: each robot trial against what simulation expected of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from host.report.sections import Section, number
from host.simulation.scales import COUNTERS, measure_of, numbered
from host.simulation.world import ROBOT
from host.study.curve import world_label
from host.support.plotting import BLUE, GREY, ORANGE, new_figure
from host.trials.records import RobotTrial

Floats = NDArray[np.float64]

_MOST_SCALES, _MOST_DOTS = 3, 300
_FEWEST_TO_CORRELATE = 5


def gap_sections(trials: Sequence[RobotTrial], forecast_measures: Sequence[str]) -> Iterator[Section]:
    """Yield a section for each of the last few scales. The trials must all have a score."""
    labels = numbered(((each.scale, each.emulated), world_label(ROBOT, each.emulated, each.scale)) for each in trials)
    for key, label in list(labels.items())[-_MOST_SCALES:]:
        own = [trial for trial in trials if (trial.scale, trial.emulated) == key]
        measure, noise = measure_of(own[0].scale), trial_noise(own)
        is_alike = measure in forecast_measures
        has_one_unit = is_alike or measure in ("", COUNTERS)
        text = "Each dot is one trial, against the same genome's score on fresh simulated trials. " + (
            "Those are as long as the robot's, and summed up in the same way."
            if is_alike
            else "Those may differ in length, unit and how they are summed up, so trust only the dots' order."
        )
        points = [_correlation_sentence(own), _noise_sentence(noise)]
        if is_alike:
            shortfall = float(np.mean([trial.simulated - (trial.fitness or 0) for trial in own]))
            side = "less" if shortfall > 0 else "more"
            points.insert(0, f"On average a trial scores {number(abs(shortfall))} {side} than simulation expects.")
        title = "The reality gap" + (f": {label}" if len(labels) > 1 else "")
        yield Section(title, text, points, figure=_figure(own, label, noise, has_one_unit))


def trial_noise(trials: Sequence[RobotTrial]) -> float | None:
    """Return the standard deviation between trials of one genome, pooled. None if no genome was tried twice."""
    scores = defaultdict(list)
    for trial in trials:
        scores[trial.genome.tobytes()].append(trial.fitness or 0)
    freedom = len(trials) - len(scores)
    return float(sum(np.var(own) * len(own) for own in scores.values()) / freedom) ** 0.5 if freedom else None


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Return Spearman's coefficient, or None if either never varies."""
    ranks = [_ranks(first), _ranks(second)]
    return float(np.corrcoef(ranks).min()) if all(each.std() for each in ranks) else None


def _ranks(values: Sequence[float]) -> Floats:
    ordered = np.sort(values)
    ranks: Floats = (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2
    return ranks


def _correlation_sentence(trials: Sequence[RobotTrial]) -> str:
    chosen = [trial for trial in trials if trial.individual >= 0]  # the winner's many trials would weigh too much
    if len(chosen) < _FEWEST_TO_CORRELATE:
        return f"With under {_FEWEST_TO_CORRELATE} trials, a correlation would say nothing."
    found = rank_correlation([trial.simulated for trial in chosen], [trial.fitness or 0 for trial in chosen])
    if found is None:
        return "There is no correlation to give, since one of the two scores never varies."
    return (
        f"The rank correlation is {found:.2f} over {len(chosen):,} trials. At 1, simulation orders controllers as the "
        f"robot does. Chance alone gives up to about {2 / (len(chosen) - 1) ** 0.5:.2f}."
    )


def _noise_sentence(noise: float | None) -> str:
    if noise is None:
        return "No genome was tried twice, so the noise is unknown."
    return f"Trials of one genome differ with a standard deviation of {number(noise)}. Smaller leads may be luck."


def _figure(trials: Sequence[RobotTrial], label: str, noise: float | None, has_one_unit: bool) -> Figure:
    figure = new_figure(4.6)
    panel = figure.subplots()
    for is_fresh, colour, name in ((False, BLUE, "trial"), (True, ORANGE, "winner")):
        if dots := [(each.simulated, each.fitness or 0) for each in trials if (each.individual < 0) == is_fresh]:
            x, y = np.transpose(dots[:: len(dots) // _MOST_DOTS + 1])
            panel.scatter(x, y, s=22, alpha=0.7, linewidths=0, color=colour, label=name)
    if has_one_unit:
        ends = np.array([*panel.get_xlim(), *panel.get_ylim()])
        line = np.array([ends.min(), ends.max()])
        panel.plot(line, line, color=GREY, linewidth=1, label="equality")
        if noise:
            panel.fill_between(line, line - noise, line + noise, color=GREY, alpha=0.1, linewidth=0, label="noise")
        panel.set(xlim=line, ylim=line)
    elif noise:
        x, y = np.mean([(trial.simulated, trial.fitness or 0) for trial in trials], axis=0)
        panel.errorbar(x, y, noise, color=GREY, capsize=4, linestyle="", label="noise")
    panel.set(xlabel="score in simulation", ylabel=f"score on the {label}")
    figure.legend(loc="outside upper center", ncols=4, columnspacing=1)
    return figure
