"""What trials so far say about every controller of a repertoire.

The repertoire's scores on many bodies give a Gaussian prior over their scores on this one: controllers that fail on the
same bodies will fail together here. The robot's measure may have any unit, zero and noise. Those are weighed too, as a
grid of hypotheses.
"""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from host.adaptation.repertoire import Repertoire

Floats = NDArray[np.float64]

_OWN_VARIANCE = 0.05  # what no other controller can tell about one, as a share of the usual variance
_UNITS = np.logspace(-3, 1.5, 64)  # of the measure, relative to a first guess
_ZERO_DOUBTS = (0, 100)  # the variance of the measure's zero, in usual variances and squared means
_MEASURE_NOISES = (0.003, 0.05)  # in usual variances
_OPTIMISM = 1.0  # standard deviations
_LEAST_GAIN, _FEWEST_TRIALS = 0.002, 4  # for an early end: the expected gain, as a share of the best score


class Belief:
    """`trials` are pairs of a controller's number and its score. A skipped one has None, and is ruled out."""

    def __init__(self, repertoire: Repertoire, trials: Sequence[tuple[int, float | None]]) -> None:
        table = np.array(repertoire.scores)
        prior, covariance = table.mean(axis=1), np.atleast_2d(np.cov(table))
        usual = float(np.diag(covariance).mean()) or 1.0
        covariance += _OWN_VARIANCE * usual * np.eye(len(prior))
        self._tried = [number for number, score in trials if score is not None]
        self._allowed = np.setdiff1d(range(len(prior)), [number for number, score in trials if score is None])
        self.mean, self.sd = prior, np.sqrt(np.diag(covariance))  # in the simulation's units
        self.expected: Floats | None = None  # in the measure's, which the first trial tells
        if self._tried:
            scores = np.array([score for _, score in trials if score is not None])
            self._learn(covariance, usual, np.array(repertoire.noise)[self._tried], scores)

    def next_trial(self) -> int | None:
        """Return the controller that may turn out best, or None if no trial is likely to change the choice."""
        if not len(self._allowed) or (len(self._tried) >= _FEWEST_TRIALS and self._is_settled()):
            return None
        return int(self._allowed[np.argmax((self.mean + _OPTIMISM * self.sd)[self._allowed])])

    def best(self) -> int:
        """Return the best of those that were tried, or with no trial the best on average."""
        choices = np.unique(self._tried) if self._tried else np.arange(len(self.mean))
        return int(choices[np.argmax(self.mean[choices])])

    def _is_settled(self) -> bool:
        others, best = np.setdiff1d(self._allowed, [self.best()]), self.mean[self.best()]
        lead, sd = self.mean[others] - best, self.sd[others]
        chance = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in lead / sd])
        gains = lead * chance + sd * np.exp(-((lead / sd) ** 2) / 2) / math.sqrt(math.tau)
        return bool((gains < _LEAST_GAIN * abs(best)).all())

    def _learn(self, covariance: Floats, usual: float, noise: Floats, scores: Floats) -> None:
        prior, tried = self.mean, self._tried
        size = usual + float(np.mean(prior**2))
        units = _UNITS * (np.abs(scores).max() or 1.0) / math.sqrt(size)
        surprises = scores / units[:, None] - prior[tried]  # by unit and trial
        evidence, means, variances, measured = [], [], [], []
        for doubt, measure_noise in product(_ZERO_DOUBTS, _MEASURE_NOISES):
            among_tried = covariance[np.ix_(tried, tried)] + doubt * size + np.diag(noise + measure_noise * usual)
            inverse, links = np.linalg.inv(among_tried), covariance[tried]
            weights = surprises @ inverse
            misfit = (weights * surprises).sum(axis=1) + np.linalg.slogdet(among_tried)[1]
            evidence.append(-misfit / 2 - len(tried) * np.log(units))
            means.append(prior + weights @ links)
            variances.append(np.diag(covariance) - (links * (inverse @ links)).sum(axis=0))
            measured.append(units[:, None] * (means[-1] + doubt * size * weights.sum(axis=1, keepdims=True)))
        odds = np.exp(np.array(evidence) - np.max(evidence))[..., None]
        odds /= odds.sum()
        self.mean = (odds * means).sum(axis=(0, 1))
        self.sd = np.sqrt((odds * (np.array(variances)[:, None] + (means - self.mean) ** 2)).sum(axis=(0, 1)))
        self.expected = (odds * measured).sum(axis=(0, 1))
