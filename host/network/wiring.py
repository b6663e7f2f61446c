"""A network laid out as tables for the kernel.

A block is an int16 array with a column for each of LANES individuals. Its rows are the parameters, the signals, the
neurons' states, and then one for each pair of a gate and a weight, which is zero while that gate is closed.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from host.network.description import Network
from host.network.lanes import LANES

IndexTable = NDArray[np.uint32]


class Wiring(NamedTuple):
    """Where each part of a network lies in a block.

    Simulations need only `inputs` and `outputs`. The tables hold offsets, which are rows times LANES.
    """

    rows: int
    inputs: int  # the row of the first input; the neurons' outputs follow the last
    activations: int  # the row of the first neuron's output
    states: int  # the row of the first neuron's state
    lowest: int  # the lowest value of a neuron's output
    outputs: NDArray[np.int64]  # the row of each output
    starts: NDArray[np.int16]
    terms: IndexTable  # weight, signal; those of the gates and then those of the neurons
    gates: IndexTable  # the end of its terms, the end of its gated weights
    gated: IndexTable  # weight, its gated copy
    neurons: IndexTable  # the end of its terms, rate, bias


def wire(network: Network) -> Wiring:
    """Lay a network out for the kernel."""
    one = len(network.parameters)
    activations = one + network.first_neuron
    states = activations + len(network.neurons)
    row = states + len(network.neurons)

    gated_weights: list[set[int]] = [set() for _ in network.gates]
    for neuron in network.neurons:
        for synapse in neuron.synapses:
            if synapse.gate is not None:
                gated_weights[synapse.gate].add(synapse.weight)

    terms: list[tuple[int, int]] = []
    copies: dict[tuple[int | None, int], int] = {}
    gates, neurons = [], []
    for number, gate in enumerate(network.gates):
        terms += [(term.weight, one + term.source) for term in gate.terms]
        for weight in sorted(gated_weights[number]):
            copies[number, weight] = row + len(copies)
        gates.append((len(terms), len(copies)))
    for neuron in network.neurons:
        terms += [(copies.get((s.gate, s.weight), s.weight), one + s.source) for s in neuron.synapses]
        neurons.append((len(terms), LANES * (one if neuron.rate is None else neuron.rate), LANES * neuron.bias))

    return Wiring(
        rows=row + len(copies),
        inputs=one + 1,
        activations=activations,
        states=states,
        lowest=network.output_range[0],
        outputs=np.array([activations + output.neuron for output in network.outputs], np.int64),
        starts=np.array([neuron.start for neuron in network.neurons], np.int16),
        terms=_table(terms, 2, LANES),
        gates=_table(gates, 2),
        gated=_table(((weight, copy) for (_, weight), copy in copies.items()), 2, LANES),
        neurons=_table(neurons, 3),
    )


def _table(rows: Iterable[tuple[int, ...]], columns: int, scale: int = 1) -> IndexTable:
    return (np.array(list(rows), np.int64).reshape(-1, columns) * scale).astype(np.uint32)
