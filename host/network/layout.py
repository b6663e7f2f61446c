"""Where each part of a network lies in a block, which is the memory for LANES individuals.

A block is a flat int16 array, with a row of LANES numbers for each parameter, each signal and each neuron's state. Then
comes one for each pair of a gate and a weight, which is zero while that gate is closed.
"""

from host.network.description import Network, Synapse

LANES = 32
ALIGNMENT = 64  # bytes. A row that straddles two of the processor's cache lines takes twice as long to read


class Layout:
    """Each attribute is the number of a row."""

    def __init__(self, network: Network) -> None:
        self.one = len(network.parameters)  # the first signal; then come the inputs and the neurons' outputs
        self.inputs = self.one + 1
        self.activations = self.one + network.first_neuron
        self.states = self.activations + len(network.neurons)
        self.outputs = [self.activations + output.neuron for output in network.outputs]
        synapses = (synapse for neuron in network.neurons for synapse in neuron.synapses)
        pairs = sorted({(synapse.gate, synapse.weight) for synapse in synapses if synapse.gate is not None})
        self.gated = {pair: row for row, pair in enumerate(pairs, self.states + len(network.neurons))}
        self.rows = self.states + len(network.neurons) + len(pairs)

    def weight_of(self, synapse: Synapse) -> int:
        return synapse.weight if synapse.gate is None else self.gated[synapse.gate, synapse.weight]
