"""Means, intervals, effect sizes and tests, with the run as the unit. Conditions share seeds, so tests are paired."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from host.support.errors import import_extra

stats = import_extra("scipy.stats", "study")

CONFIDENCE = 0.95
Interval = tuple[float, float] | None


class Estimate(NamedTuple):
    """One condition's mean over its runs, with its confidence interval."""

    runs: int
    mean: float | None
    interval: Interval


class Difference(NamedTuple):
    """The mean difference between two conditions, with its interval, effect size and p value."""

    pairs: int
    mean: float
    interval: Interval
    effect: float | None  # Hedges' g, or Cohen's h for shares
    p: float


def estimate(values: Sequence[float], is_yes_no: bool) -> Estimate:
    """Return the mean with its interval: Wilson's for a share of yeses, and otherwise Student's."""
    if not values:
        return Estimate(0, None, None)
    if is_yes_no:
        low, high = stats.binomtest(round(sum(values)), len(values)).proportion_ci(CONFIDENCE, "wilson")
        return Estimate(len(values), float(np.mean(values)), (float(low), float(high)))
    return Estimate(len(values), float(np.mean(values)), _t_interval(np.array(values)))


def difference(first: Mapping[int, float], second: Mapping[int, float], is_yes_no: bool) -> Difference | None:
    """Compare two conditions, the first minus the second, over the seeds that both have.

    Return None if those are fewer than two.
    """
    seeds = sorted(first.keys() & second.keys())
    if len(seeds) < 2:
        return None
    a, b = (np.array([values[seed] for seed in seeds]) for values in (first, second))
    gaps = a - b
    if is_yes_no:
        effect = 2 * (math.asin(math.sqrt(a.mean())) - math.asin(math.sqrt(b.mean())))
        return Difference(len(seeds), float(gaps.mean()), None, effect, _sign_test(gaps))  # McNemar's exact test
    # The t test is undefined when all gaps are the same.
    p = _sign_test(gaps) if np.ptp(gaps) == 0 else float(stats.ttest_rel(a, b).pvalue)
    return Difference(len(seeds), float(gaps.mean()), _t_interval(gaps), _hedges_g(a, b), p)


def holm(ps: Sequence[float]) -> list[float]:
    """Adjust p values for multiple comparisons, by Holm's method."""
    adjusted, floor = [0.0] * len(ps), 0.0
    for rank, i in enumerate(np.argsort(ps)):
        adjusted[i] = floor = min(1.0, max(floor, (len(ps) - rank) * ps[i]))
    return adjusted


def _t_interval(values: NDArray[np.float64]) -> Interval:
    if len(values) < 2:
        return None
    half_width = stats.t.ppf((1 + CONFIDENCE) / 2, len(values) - 1) * values.std(ddof=1) / math.sqrt(len(values))
    return float(values.mean() - half_width), float(values.mean() + half_width)


def _sign_test(gaps: NDArray[np.float64]) -> float:
    unequal = np.count_nonzero(gaps)
    return float(stats.binomtest(int(np.sum(gaps > 0)), int(unequal)).pvalue) if unequal else 1.0


def _hedges_g(a: NDArray[np.float64], b: NDArray[np.float64]) -> float | None:
    if np.ptp(a) == np.ptp(b) == 0:
        return None
    pooled_sd = math.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2)
    return float((a.mean() - b.mean()) / pooled_sd * (1 - 3 / (8 * len(a) - 9)))
