"""The minimal simulation as a world: from genes to parameters, and from trials to scores."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from host.network import kernel
from host.network.arithmetic import ONE
from host.network.description import Network
from host.robot import Conditions, Genes, Genomes, Parameters, Scores
from host.robots.walker import model
from host.robots.walker.batched_trials import (
    LIFT_STRIDE,
    PROGRESS,
    SAG,
    SWING_STRIDE,
    TOTALS,
    UNSUPPORTED,
    run_trial,
    trace_trial,
)
from host.robots.walker.network import EULER_STEP, TIME_CONSTANTS
from host.robots.walker.settings import WalkerSettings
from host.robots.walker.trial import draw_trial
from host.worlds.base import SIM
from host.worlds.simulated import SimulatedWorld


@dataclass(frozen=True)
class GaitRecord:
    """One controller's trial, with a row for each tick."""

    scenario: NDArray[np.int64]  # indices into SCENARIOS
    swing: NDArray[np.float64]  # each leg's command, from 0 (back) to 1
    lift: NDArray[np.float64]  # from 0 (up) to 1
    speeds: NDArray[np.float64]  # of the left and right sides; the ideal gait has 1


class MinimalWorld(SimulatedWorld):
    def __init__(self, network: Network, genes: Genes, settings: WalkerSettings) -> None:
        super().__init__(SIM, settings.sim_ticks)
        self._noise, self._shaped = settings.noise, settings.stride_shaping
        self._robot_ticks = max(settings.robot_ticks, 4 * len(model.SCENARIOS))  # so that no scenario is empty
        self._wiring = kernel.wire(network)
        self._neurons = len(network.neurons)
        self._gene_range = (genes.low, genes.high)
        self._low = np.array([parameter.low for parameter in network.parameters], np.float64)
        self._high = np.array([parameter.high for parameter in network.parameters], np.float64)
        self._rates = np.flatnonzero([parameter.kind == "rate" for parameter in network.parameters])

    def decode(self, genomes: Genomes) -> Parameters:
        parameters: Parameters = kernel.decode(genomes, *self._gene_range, self._low, self._high)
        _decode_time_constants(genomes, *self._gene_range, self._rates, parameters)
        return parameters

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        shaping = max(1 - conditions.progress / model.SHAPING_ENDS, 0.0) if self._shaped else 0.0
        scores: Scores = _fitness(self._run(parameters, conditions, self.ticks), shaping)
        return scores

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        trials = [self._run(parameters, conditions, 4 * model.JUDGING_TICKS) for _ in range(model.JUDGING_TRIALS)]
        return dict(zip(model.SCENARIOS, np.mean(trials, axis=0)[PROGRESS], strict=True))

    def forecast(self, parameters: Parameters, conditions: Conditions) -> Scores:
        trials = [self._run(parameters, conditions, self._robot_ticks) for _ in range(model.JUDGING_TRIALS)]
        mean_scenario: Scores = np.mean(trials, axis=0)[PROGRESS].mean(axis=0)
        return mean_scenario

    def trace(self, parameters: Parameters, seed: int, ticks: int) -> GaitRecord:
        """Record the first individual in the four scenarios in order, for `ticks` each, with no noise."""
        trial = draw_trial(np.random.default_rng(seed), self._neurons, 4 * ticks, noise=False)
        scenario, outputs, speeds = trace_trial(self._wiring, parameters, trial._replace(order=np.arange(4)))
        return GaitRecord(scenario, outputs[:, 0::2], outputs[:, 1::2], speeds)

    def _run(self, parameters: Parameters, conditions: Conditions, ticks: int) -> NDArray[np.float64]:
        trial = draw_trial(conditions.rng, self._neurons, ticks, self._noise)
        parameters = np.ascontiguousarray(parameters, np.int16)
        results = np.empty((TOTALS, len(model.SCENARIOS), len(parameters)))
        kernel.run_parallel(run_trial, len(parameters), conditions.workers, self._wiring, parameters, trial, results)
        return results


@njit(cache=True)
def _decode_time_constants(
    genomes: Genomes, gene_low: float, gene_high: float, rates: NDArray[np.int64], parameters: Parameters
) -> None:
    """Decode the rate genes. As in the paper they are linear in the time constant, and so not in the rate."""
    shortest, longest = TIME_CONSTANTS
    for i in range(len(genomes)):
        for j in rates:
            share = min(max((genomes[i, j] - gene_low) / (gene_high - gene_low), 0.0), 1.0)
            parameters[i, j] = np.rint(ONE * EULER_STEP / (shortest + share * (longest - shortest)))


@njit(cache=True)
def _fitness(results: NDArray[np.float64], shaping: float) -> Scores:
    """Score each individual halfway between its mean scenario and its worst.

    `shaping` falls from 1 to 0. While it lasts, strides are rewarded and a lack of support is forgiven.
    """
    scores = np.empty(results.shape[2])
    for i in range(len(scores)):
        total, worst = 0.0, np.inf
        for scenario in range(results.shape[1]):
            result = results[:, scenario, i]
            stride = min(result[SWING_STRIDE], result[LIFT_STRIDE])
            true_score = result[PROGRESS] - model.SAG_PENALTY * result[SAG]
            score = (1 - shaping) * true_score + shaping * (result[UNSUPPORTED] + model.STRIDE_REWARD * stride)
            total, worst = total + score, min(worst, score)
        scores[i] = (total / results.shape[1] + worst) / 2
    return scores
