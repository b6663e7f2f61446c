"""Describing a network by names and real numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

from host.network.arithmetic import INT16_MAX, SCALES, STATE_ONE
from host.network.description import CONSTANT, Network
from host.support.errors import BadInput
from host.support.files import validate


class NetworkBuilder:
    """Builds a Network from named inputs, parameters, neurons and connections.

    Parameters keep the order in which they are declared. The signal "one" is always 1.
    """

    def __init__(self, inputs: Sequence[str], *, tick_ms: int = 100, centred: bool = False) -> None:
        self._inputs = list(inputs)
        self._settings = {"tick_ms": tick_ms, "centred": centred}
        self._parameters: list[dict[str, Any]] = []
        self._neurons: list[dict[str, Any]] = []
        self._gates: list[Mapping[str, int]] = []
        self._synapses: list[tuple[str, str, int, int | None]] = []
        self._outputs: list[tuple[str, str]] = []

    def weight(self, name: str, low: float, high: float) -> int:
        """Declare a weight within +-64. Equal ends make it a constant."""
        return self._parameter(name, "weight", low, high)

    def bias(self, name: str, low: float, high: float) -> int:
        """Declare a bias, which is added to a neuron's state before the sigmoid."""
        return self._parameter(name, "bias", low, high)

    def rate(self, name: str, low: float, high: float) -> int:
        """Declare a rate: the share of the way, 0 to 1, that a neuron's state moves towards its drive in a tick."""
        return self._parameter(name, "rate", low, high)

    def neuron(self, name: str, bias: int, rate: int | None = None, start: float = 0.0) -> None:
        """Add a neuron, given a declared bias and rate. With no rate, its state is its drive."""
        self._neurons.append({"name": name, "bias": bias, "rate": rate, "start": round(start * STATE_ONE)})

    def gate(self, weights: Mapping[str, int]) -> int:
        """Declare a gate from a weight for each of its signals. It is open while their weighted sum is above 0."""
        self._gates.append(dict(weights))
        return len(self._gates) - 1

    def connect(self, source: str, target: str, weight: int, gate: int | None = None) -> None:
        """Add a synapse from a signal to a neuron. With a gate, it counts only while that is open."""
        self._synapses.append((source, target, weight, gate))

    def output(self, name: str, neuron: str) -> None:
        """Make a neuron's output an output of the network, under this name."""
        self._outputs.append((name, neuron))

    def build(self) -> Network:
        """Return the network, once it is proved that its arithmetic cannot overflow."""
        neurons = _Indices("neuron", [neuron["name"] for neuron in self._neurons])
        signals = _Indices("signal", [CONSTANT, *self._inputs, *(neuron["name"] for neuron in self._neurons)])
        wired = [{**neuron, "synapses": []} for neuron in self._neurons]
        for source, target, weight, gate in self._synapses:
            wired[neurons[target]]["synapses"].append({"source": signals[source], "weight": weight, "gate": gate})
        gates = [{"terms": [{"source": signals[s], "weight": w} for s, w in gate.items()]} for gate in self._gates]
        outputs = [{"name": name, "neuron": neurons[neuron]} for name, neuron in self._outputs]
        parts = {"inputs": self._inputs, "parameters": self._parameters, "gates": gates, "neurons": wired}
        return validate(Network, {**self._settings, **parts, "outputs": outputs}, "The network")

    def _parameter(self, name: str, kind: str, low: float, high: float) -> int:
        scale = SCALES[kind]
        if not all(abs(end * scale) < INT16_MAX + 0.5 for end in (low, high)):
            raise BadInput(f"The {kind} {name} runs from {low} to {high}, which 16 bits do not hold. Narrow its range.")
        self._parameters.append({"name": name, "kind": kind, "low": round(low * scale), "high": round(high * scale)})
        return len(self._parameters) - 1


class _Indices(dict[str, int]):
    """Maps names to their indices, and refuses an unknown name."""

    def __init__(self, what: str, names: Sequence[str]) -> None:
        super().__init__((name, number) for number, name in enumerate(names))
        self._what = what

    def __missing__(self, name: str) -> int:
        raise BadInput(f"The network has no {self._what} named {name!r}. Declare it, or correct the name.")
