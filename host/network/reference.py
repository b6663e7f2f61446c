"""The definition of a network step. The kernel and all firmware give the same bits."""

from collections.abc import Iterable, Sequence

from host.network.arithmetic import ONE, high, leak, sigmoid
from host.network.description import Network, Term


class Reference:
    """One network with one parameter set, stepped in plain Python."""

    def __init__(self, network: Network, parameters: Iterable[int]) -> None:
        self.network = network
        self.parameters = [int(value) for value in parameters]
        self.states = [neuron.start for neuron in network.neurons]

    def step(self, inputs: Sequence[int]) -> list[int]:
        """Run one tick, and return the outputs.

        Gates and neurons all read this tick's inputs and the last tick's neuron outputs.
        """
        signals = [ONE, *(max(-ONE, min(int(value), ONE)) for value in inputs), *self._activations()]

        def total(terms: Iterable[Term]) -> int:
            return sum(high(self.parameters[term.weight], signals[term.source]) for term in terms)

        is_open = [total(gate.terms) > 0 for gate in self.network.gates]
        for i, neuron in enumerate(self.network.neurons):
            drive = total(synapse for synapse in neuron.synapses if synapse.gate is None or is_open[synapse.gate])
            rate = ONE if neuron.rate is None else self.parameters[neuron.rate]
            self.states[i] = leak(self.states[i], drive, rate)
        activations = self._activations()
        return [activations[output.neuron] for output in self.network.outputs]

    def _activations(self) -> list[int]:
        lowest, _ = self.network.output_range
        return [
            lowest + sigmoid(state + self.parameters[neuron.bias])
            for state, neuron in zip(self.states, self.network.neurons, strict=True)
        ]
