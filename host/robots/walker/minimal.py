"""The minimal simulation as a world: from genes to parameters, and from trials to scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from host.network.arithmetic import ONE
from host.network.compiled_trials import checked_parameters, decode, wire
from host.network.compiling import compiled
from host.network.description import Network
from host.network.kernel import kernel_of
from host.network.sharing import run_parallel
from host.robots.walker import model
from host.robots.walker.batched_trials import (
    LIFT_STRIDE,
    PROGRESS,
    SAG,
    SWING_STRIDE,
    TOTALS,
    UNSUPPORTED,
    ideal_tick,
    new_memory,
    run_trial,
    trace_trial,
    units,
)
from host.robots.walker.network import EULER_STEP, TIME_CONSTANTS
from host.robots.walker.settings import WalkerSettings
from host.robots.walker.trial import draw_trial
from host.simulation.population import Conditions, Genes, Genomes, Parameters, Scores
from host.simulation.world import SIM, SimulatedWorld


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
        self._kernel, self._legs = kernel_of(network), settings.legs
        self._units = units(settings.legs)
        self._neurons = len(network.neurons)
        self._gene_range = (float(genes.low), float(genes.high))
        self._low = np.array([parameter.low for parameter in network.parameters], np.float64)
        self._high = np.array([parameter.high for parameter in network.parameters], np.float64)
        self._rates = np.flatnonzero([parameter.kind == "rate" for parameter in network.parameters])

    def decode(self, genomes: Genomes) -> Parameters:
        genomes = np.ascontiguousarray(genomes, np.float64)
        if genomes.shape[1:] != self._low.shape:
            raise ValueError("the genomes are not those of this network")
        parameters = np.empty(genomes.shape, np.int16)
        decode(genomes, *self._gene_range, self._low, self._high, parameters)
        _decode_time_constants(genomes, *self._gene_range, self._rates, parameters)
        return parameters

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        shaping = max(1 - conditions.progress / model.SHAPING_ENDS, 0.0) if self._shaped else 0.0
        scores = np.empty(len(parameters))
        _fitness(self._run(parameters, conditions, self.ticks), float(shaping), scores)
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
        trace, wiring = np.zeros((4 * ticks, 3 + 2 * self._legs), np.int64), wire(self._kernel)
        trace[:, 0] = np.repeat(range(4), trial.ticks)
        trace_trial(wiring, checked_parameters(wiring, parameters), trial, *new_memory(wiring), trace)
        speeds = 2 * trace[:, 1:3] / ideal_tick(self._legs)
        return GaitRecord(trace[:, 0], trace[:, 3::2] / ONE, trace[:, 4::2] / ONE, speeds)

    def _run(self, parameters: Parameters, conditions: Conditions, ticks: int) -> NDArray[np.float64]:
        trial = draw_trial(conditions.rng, self._neurons, ticks, self._noise)
        parameters = checked_parameters(wiring := wire(self._kernel), parameters)
        results = np.empty((TOTALS, len(model.SCENARIOS), len(parameters)))

        def work(first: int, last: int) -> None:
            run_trial(first, last, wiring, parameters, trial, *new_memory(wiring), results, self._units)

        run_parallel(work, len(parameters), conditions.workers)
        return results


@compiled
def _decode_time_constants(
    genomes: Genomes, gene_low: float, gene_high: float, rates: NDArray[np.int64], parameters: Parameters
) -> None:
    """Decode the rate genes. As in the paper they are linear in the time constant, and so not in the rate."""
    shortest, longest = TIME_CONSTANTS
    for i in range(len(genomes)):
        for k in range(len(rates)):
            j = rates[k]
            share = min(max((genomes[i, j] - gene_low) / (gene_high - gene_low), 0.0), 1.0)
            parameters[i, j] = np.rint(ONE * EULER_STEP / (shortest + share * (longest - shortest)))


@compiled
def _fitness(results: NDArray[np.float64], shaping: float, scores: Scores) -> None:
    """Score each individual halfway between its mean scenario and its worst.

    `shaping` falls from 1 to 0. While it lasts, strides are rewarded and a lack of support is forgiven.
    """
    for i in range(len(scores)):
        total, worst = 0.0, np.inf
        for scenario in range(results.shape[1]):
            stride = min(results[SWING_STRIDE, scenario, i], results[LIFT_STRIDE, scenario, i])
            true_score = results[PROGRESS, scenario, i] - model.SAG_PENALTY * results[SAG, scenario, i]
            shaped = results[UNSUPPORTED, scenario, i] + model.STRIDE_REWARD * stride
            score = (1 - shaping) * true_score + shaping * shaped
            total, worst = total + score, min(worst, score)
        scores[i] = (total / results.shape[1] + worst) / 2
