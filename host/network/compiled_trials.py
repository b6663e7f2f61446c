"""What a compiled simulation needs to take LANES individuals at a time through a whole trial."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from host.network.arithmetic import ONE
from host.network.compiling import compiled, inner
from host.network.kernel import Kernel, aligned_zeros
from host.network.lanes import call, check_lanes, fill, store
from host.network.layout import LANES

Block = NDArray[np.int16]  # flat, as layout.py describes it


class Wiring(NamedTuple):
    """A kernel, in the form that compiled code takes. It is valid only while that kernel lives."""

    step: int  # the addresses of the kernel's two functions
    activate: int
    size: int  # of a block
    inputs: int  # the row of the first input
    states: int  # and of the first neuron's state
    outputs: NDArray[np.int64]  # the row of each output
    starts: NDArray[np.int16]  # each neuron's state after a reset

    def new_block(self) -> Block:
        return aligned_zeros(self.size)


@lru_cache(maxsize=32)
def wire(kernel: Kernel) -> Wiring:
    check_lanes()
    layout, starts = kernel.layout, np.array([neuron.start for neuron in kernel.network.neurons], np.int16)
    rows = (layout.inputs, layout.states, np.array(layout.outputs, np.int64))
    return Wiring(kernel.addresses["step"], kernel.addresses["activate"], layout.rows * LANES, *rows, starts)


def checked_parameters(wiring: Wiring, parameters: NDArray[Any]) -> NDArray[np.int16]:
    """Check the parameters' shape, since compiled code checks no bounds, and return them as contiguous int16."""
    rows = np.ascontiguousarray(parameters, np.int16)
    if rows.ndim != 2 or not len(rows) or rows.shape[1] != wiring.inputs - 1:
        raise ValueError("the parameters are not those of this network")
    return rows


@inner
def start(wiring: Wiring, block: Block, parameters: NDArray[np.int16], first: int) -> None:
    """Fill the block with LANES individuals from `first` on, as after a reset. Spare lanes repeat the last one."""
    for lane in range(LANES):
        individual = min(first + lane, len(parameters) - 1)
        for row in range(parameters.shape[1]):
            block[row * LANES + lane] = parameters[individual, row]
    store(block, wiring.inputs - 1, fill(ONE))
    for i in range(len(wiring.starts)):
        store(block, wiring.states + i, fill(wiring.starts[i]))
    call(wiring.activate, block)


@compiled
def decode(
    genomes: NDArray[np.float64],
    gene_low: float,
    gene_high: float,
    low: NDArray[np.float64],
    high: NDArray[np.float64],
    parameters: NDArray[np.int16],
) -> None:
    """Fill in the parameters, by mapping each gene's range onto its parameter's, from `low` to `high`."""
    for i in range(genomes.shape[0]):
        for j in range(genomes.shape[1]):
            share = min(max((genomes[i, j] - gene_low) / (gene_high - gene_low), 0.0), 1.0)
            parameters[i, j] = np.rint(low[j] + share * (high[j] - low[j]))
