"""The network step for a whole population, with the same bits as reference.py.

NumPy simulations use `Batch`. Compiled ones take LANES individuals at a time through a whole trial with `start` and
`step`, and `run_parallel` gives each core a share of them.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from host.errors import BadInput
from host.network.arithmetic import ONE, SATURATION
from host.network.description import Network
from host.network.lanes import (
    LANES,
    Lanes,
    above,
    fill,
    high,
    high_unsigned,
    load,
    maximum,
    minimum,
    shift_unsigned,
    store,
)
from host.network.wiring import IndexTable, Wiring, wire

__all__ = ["LANES", "Batch", "Wiring", "activate", "decode", "run_parallel", "start", "step", "wire"]

Block = NDArray[np.int16]


@njit(cache=True)
def _leak(state: Lanes, drive: Lanes, rate: Lanes) -> Lanes:
    # The gap needs 17 bits: its low 16 are taken as unsigned, and the sign is put right in the product's high half.
    gap = drive - state
    upper = high_unsigned(rate, gap) - (rate & above(state, drive))
    return state + (upper << 2) + ((shift_unsigned(rate * gap, 13) + 1) >> 1)


@njit(cache=True)
def _sigmoid(x: Lanes) -> Lanes:
    distance = (SATURATION - minimum(maximum(x, 0 - x), SATURATION)) << 5
    tail = high(distance, distance) << 1
    return tail + ((ONE - tail - tail) & above(x, -1))


# Without Numba's runtime (_nrt), a function counts no references to its arrays, which would cost more than its work.
@njit(cache=True, _nrt=False, inline="always")
def _total(block: Block, terms: IndexTable, first: int, last: int) -> Lanes:
    total = fill(0)
    for term in range(first, last):
        total += high(load(block, terms[term, 0]), load(block, terms[term, 1]))
    return total


@njit(cache=True, _nrt=False)
def activate(wiring: Wiring, block: Block) -> None:
    """Set the neurons' outputs from their states."""
    for i in range(len(wiring.neurons)):
        x = load(block, (wiring.states + i) * LANES) + load(block, wiring.neurons[i, 2])
        store(block, (wiring.activations + i) * LANES, _sigmoid(x) + wiring.lowest)


@njit(cache=True, _nrt=False)
def step(wiring: Wiring, block: Block) -> None:
    """Run one tick, on the inputs that are in the block."""
    for row in range(wiring.inputs, wiring.activations):
        store(block, row * LANES, maximum(minimum(load(block, row * LANES), ONE), -ONE))
    term = copy = np.uint32(0)
    for i in range(len(wiring.gates)):
        last_term, last_copy = wiring.gates[i, 0], wiring.gates[i, 1]
        is_open = above(_total(block, wiring.terms, term, last_term), 0)
        for gated in range(copy, last_copy):
            store(block, wiring.gated[gated, 1], load(block, wiring.gated[gated, 0]) & is_open)
        term, copy = last_term, last_copy
    for i in range(len(wiring.neurons)):
        last_term, state = wiring.neurons[i, 0], (wiring.states + i) * LANES
        drive = _total(block, wiring.terms, term, last_term)
        store(block, state, _leak(load(block, state), drive, load(block, wiring.neurons[i, 1])))
        term = last_term
    activate(wiring, block)


@njit(cache=True)
def start(wiring: Wiring, parameters: NDArray[np.int16], first: int) -> Block:
    """Make a block of LANES individuals from `first` on, as after a reset. Spare lanes repeat the last individual."""
    if parameters.shape[1] != wiring.inputs - 1:
        raise ValueError("the parameters are not those of this network")
    block = np.zeros((wiring.rows, LANES), np.int16)
    for lane in range(LANES):
        individual = min(first + lane, len(parameters) - 1)
        for row in range(parameters.shape[1]):
            block[row, lane] = parameters[individual, row]
    store(block, (wiring.inputs - 1) * LANES, fill(ONE))
    for i, state in enumerate(wiring.starts):
        store(block, (wiring.states + i) * LANES, fill(state))
    activate(wiring, block)
    return block


@njit(cache=True)
def decode(
    genomes: NDArray[np.float64], gene_low: float, gene_high: float, low: NDArray[Any], high_end: NDArray[Any]
) -> NDArray[np.int16]:
    """Turn genomes into parameters, by mapping each gene's range onto its parameter's, from `low` to `high_end`."""
    parameters = np.empty(genomes.shape, np.int16)
    for i in range(genomes.shape[0]):
        for j in range(genomes.shape[1]):
            share = min(max((genomes[i, j] - gene_low) / (gene_high - gene_low), 0.0), 1.0)
            parameters[i, j] = np.rint(low[j] + share * (high_end[j] - low[j]))
    return parameters


@cache
def _threads(count: int) -> ThreadPoolExecutor:
    # These sleep when idle. Numba's own threads spin, which starves everything else on a busy machine.
    return ThreadPoolExecutor(count, "kernel")


def run_parallel(work: Callable[..., None], population: int, workers: int, *arguments: Any) -> None:
    """Call work(first, last, *arguments), compiled with nogil, on shares of whole blocks that cover the population."""
    blocks = -(-population // LANES)
    # A thread can take half a millisecond to wake. With shares that shrink, taken in turn, all end together anyway.
    ends = [0]
    while ends[-1] < blocks:
        ends.append(ends[-1] + -(-(blocks - ends[-1]) // (2 * workers - 1)))
    shares = iter([(LANES * first, min(LANES * last, population)) for first, last in pairwise(ends)])

    def take_shares() -> None:
        for first, last in shares:
            work(first, last, *arguments)

    others = [_threads(workers - 1).submit(take_shares) for _ in range(min(workers, blocks) - 1)]
    take_shares()
    for other in others:
        if not other.cancel():
            other.result()


@njit(cache=True)
def _step_blocks(wiring: Wiring, blocks: Block, inputs: NDArray[np.int16]) -> NDArray[np.int16]:
    outputs = np.empty((len(inputs), len(wiring.outputs)), np.int16)
    for number in range(len(blocks)):
        block, first = blocks[number], number * LANES
        lanes = min(LANES, len(inputs) - first)
        for i in range(inputs.shape[1]):
            for lane in range(lanes):
                block[wiring.inputs + i, lane] = inputs[first + lane, i]
        step(wiring, block)
        for i, row in enumerate(wiring.outputs):
            for lane in range(lanes):
                outputs[first + lane, i] = block[row, lane]
    return outputs


class Batch:
    """A population of one network, for simulations written in NumPy. `parameters` has a row for each individual."""

    def __init__(self, network: Network, parameters: ArrayLike) -> None:
        given = np.asarray(parameters)
        if given.ndim != 2 or not len(given) or given.shape[1] != len(network.parameters):
            raise BadInput(
                f"The parameters have the shape {given.shape}. "
                f"Give a row of {len(network.parameters)} for each individual."
            )
        self._wiring = wire(network)
        self._parameters = given.astype(np.int16, order="C")
        self._shape = (len(given), len(network.inputs))
        self.reset()

    def reset(self) -> None:
        firsts = range(0, len(self._parameters), LANES)
        self._blocks = np.stack([start(self._wiring, self._parameters, first) for first in firsts])

    def step(self, inputs: ArrayLike) -> NDArray[np.int16]:
        """Run one tick, and return a row of outputs for each individual.

        The inputs, from -ONE to ONE, are a row for each individual or one row for all.
        """
        given = np.asarray(inputs)
        if given.shape not in (self._shape, self._shape[1:]):
            raise BadInput(
                f"The network's inputs have the shape {given.shape}. Give {self._shape}: a row for each individual."
            )
        if np.isnan(given).any():
            raise BadInput("A network input is NaN. Check the simulation's sensors for a division by zero.")
        rows = np.empty(self._shape, np.int16)
        rows[:] = np.rint(given.astype(np.float64).clip(-ONE, ONE))
        return _step_blocks(self._wiring, self._blocks, rows)
