"""Predicting the score of every controller in a repertoire from the trials so far.

The repertoire's scores on many variants of the robot give the prior. The real robot scores like one of them, plus a
Gaussian difference with the table's covariance, so controllers that fail on the same variants will fail together.
The measure may have any unit and any zero, so each hypothesis is a variant, a unit and a variance of the zero.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from host.adaptation.repertoire import Repertoire

Floats = NDArray[np.float64]

_BETWEEN_VARIANTS = 0.7  # the share of the table's covariance that lies between hypotheses, not within each
_OWN_VARIANCE = 0.05  # what no other controller can tell about one, as a share of the usual variance
_MEASURE_NOISE = 0.005  # likewise
_UNITS = np.logspace(-2.5, 1.5, 64)  # of the measure, relative to a first guess
_ZERO_VARIANCES = {0: 0.9, 100: 0.1}  # the variance of its zero, in squared scores, and the chance of that
_OPTIMISM = 2.0  # standard deviations
_LEAST_GAIN, _FEWEST_TRIALS = 0.002, 4  # for an early end: the expected gain, as a share of the best score


class Belief:
    """`trials` are pairs of a controller's number and its score. A skipped one has None, and is ruled out."""

    def __init__(self, repertoire: Repertoire, trials: Sequence[tuple[int, float | None]]) -> None:
        table = np.array(repertoire.scores)
        self._tried = [number for number, score in trials if score is not None]
        self._allowed = np.setdiff1d(range(len(table)), [number for number, score in trials if score is None])
        self.mean, self._covariance = table.mean(axis=1), np.atleast_2d(np.cov(table))  # in the simulation's unit
        self.expected: Floats | None = None  # in the measure's, which the first trial tells
        if self._tried:
            scores = np.array([score for _, score in trials if score is not None])
            self._learn(table, np.array(repertoire.noise)[self._tried], scores)

    def next_trial(self) -> int | None:
        """Return the most promising controller, or None if no trial is likely to change the choice."""
        best, covariance = self.best(), self._covariance
        others = np.setdiff1d(self._allowed, [best]) if self._tried else self._allowed
        if not len(others):
            return None
        # Only differences between controllers matter. Their common level is unknown, like the measure's unit.
        lead = self.mean[others] - self.mean[best]
        sd = np.sqrt((np.diag(covariance) - 2 * covariance[best] + covariance[best, best])[others].clip(0))
        if not self._tried:
            return int(others[lead.argmax()])
        if len(self._tried) >= _FEWEST_TRIALS and _expected_gain(lead, sd).max() < _LEAST_GAIN * abs(self.mean[best]):
            return None
        return int(others[np.argmax(lead + _OPTIMISM * sd)])

    def best(self) -> int:
        """Return the best of those that were tried, or with no trial the best on average."""
        choices = np.unique(self._tried) if self._tried else np.arange(len(self.mean))
        return int(choices[np.argmax(self.mean[choices])])

    def _learn(self, table: Floats, noise: Floats, scores: Floats) -> None:
        tried, usual = self._tried, float(np.diag(self._covariance).mean()) or 1.0
        centres = self.mean + math.sqrt(_BETWEEN_VARIANTS) * (table.T - self.mean)  # by variant and controller
        within = (1 - _BETWEEN_VARIANTS) * self._covariance + _OWN_VARIANCE * usual * np.eye(len(table))
        links, size = within[tried], usual + float(np.mean(self.mean**2))
        units = _UNITS[:, None, None] * (np.abs(scores).max() or 1.0) / math.sqrt(size)
        surprises = scores / units - centres[:, tried]  # by unit, variant and trial
        evidence, means, covariances, measured = [], [], [], []
        for doubt, chance in _ZERO_VARIANCES.items():
            among_tried = links[:, tried] + doubt * size + np.diag(noise + _MEASURE_NOISE * usual)
            inverse = np.linalg.inv(among_tried)
            weights = surprises @ inverse
            misfit = (weights * surprises).sum(axis=-1) + np.linalg.slogdet(among_tried)[1]
            evidence.append(math.log(chance) - misfit / 2 - len(tried) * np.log(units[..., 0]))
            means.append(centres + weights @ links)
            covariances.append(within - links.T @ inverse @ links)
            measured.append(units * (means[-1] + doubt * size * weights.sum(axis=-1, keepdims=True)))
        odds = np.exp(np.array(evidence) - np.max(evidence))
        odds /= odds.sum()
        self.mean, self.expected = np.tensordot(odds, means, 3), np.tensordot(odds, measured, 3)
        apart = (np.sqrt(odds)[..., None] * (np.array(means) - self.mean)).reshape(-1, len(table))
        self._covariance = np.tensordot(odds.sum(axis=(1, 2)), covariances, 1) + apart.T @ apart


def _expected_gain(lead: Floats, sd: Floats) -> Floats:
    """Return the mean of a normally distributed gain, with a loss counted as 0."""
    z = lead / sd
    chance = np.array([math.erfc(-each / math.sqrt(2)) / 2 for each in z])
    gain: Floats = lead * chance + sd * np.exp(-(z**2) / 2) / math.sqrt(math.tau)
    return gain
