"""A network as data. Building one proves that its arithmetic cannot overflow."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from host.network.arithmetic import INT16_MAX, INT16_MIN, ONE, STATE_ONE, high
from host.support.files import Model

MAX_NEURONS = 1000
MAX_PARAMETERS = 10_000
MAX_TERMS = 50_000
CONSTANT = "one"

# Names become parts of identifiers in C and Java, so nothing else may be in them.
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Int16 = Annotated[int, Field(ge=INT16_MIN, le=INT16_MAX)]
Index = Annotated[int, Field(ge=0)]


class Parameter(Model):
    """One integer that evolution may set from `low` to `high`. Any number of synapses or neurons can share it."""

    name: Name
    kind: Literal["weight", "bias", "rate"]
    low: Int16
    high: Int16

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.low > self.high:
            raise ValueError(f"parameter {self.name} has its low end above its high end")
        if self.kind == "rate" and not 0 <= self.low <= self.high <= ONE:
            raise ValueError(f"rate {self.name} must stay between 0 and 1")
        return self


class Term(Model):
    """One product in a sum: high(parameters[weight], signals[source])."""

    source: Index
    weight: Index


class Synapse(Term):
    """A term of a neuron's drive. With a gate, it counts only while that is open."""

    gate: Index | None = None


class Gate(Model):
    """A switch for synapses. It is open while the sum of its terms is above zero."""

    terms: tuple[Term, ...]


class Neuron(Model):
    """A leaky integrator. Its state moves towards its drive, the sum of its synapses, by `rate` each tick."""

    name: Name
    bias: Index
    rate: Index | None = None  # None: no leak, the state is the drive
    start: Int16 = 0
    synapses: tuple[Synapse, ...] = ()


class Output(Model):
    name: Name
    neuron: Index


class Network(Model):
    """A network's inputs, parameters, gates, neurons and outputs.

    Signals are numbered: the constant one, then the inputs, then the neurons' outputs.
    """

    tick_ms: int = Field(ge=10, le=1000)
    centred: bool = False  # neuron outputs run from -ONE/2 to ONE/2 in place of 0 to ONE
    inputs: tuple[Name, ...] = Field(max_length=MAX_NEURONS)
    outputs: tuple[Output, ...] = Field(min_length=1, max_length=MAX_NEURONS)
    parameters: tuple[Parameter, ...] = Field(max_length=MAX_PARAMETERS)
    gates: tuple[Gate, ...] = ()
    neurons: tuple[Neuron, ...] = Field(min_length=1, max_length=MAX_NEURONS)

    @property
    def first_neuron(self) -> int:
        """The signal number of neuron 0."""
        return 1 + len(self.inputs)

    @property
    def signal_names(self) -> tuple[str, ...]:
        return (CONSTANT, *self.inputs, *(neuron.name for neuron in self.neurons))

    @property
    def parameters_near_zero(self) -> tuple[int, ...]:
        """Each parameter as near to zero as its range allows: a controller that has learnt nothing."""
        return tuple(min(max(0, parameter.low), parameter.high) for parameter in self.parameters)

    @property
    def output_names(self) -> tuple[str, ...]:
        return tuple(output.name for output in self.outputs)

    @property
    def output_range(self) -> tuple[int, int]:
        return (-ONE // 2, ONE // 2) if self.centred else (0, ONE)

    @property
    def term_count(self) -> int:
        return sum(len(gate.terms) for gate in self.gates) + sum(len(neuron.synapses) for neuron in self.neurons)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.term_count > MAX_TERMS:
            raise ValueError(f"the network has {self.term_count} synapses and gate terms; the limit is {MAX_TERMS}")
        require_unique(self.signal_names)
        require_unique((*self.inputs, *self.output_names))
        require_unique(parameter.name for parameter in self.parameters)
        for output in self.outputs:
            if output.neuron >= len(self.neurons):
                raise ValueError(f"output {output.name} names a neuron that does not exist")
        for number, gate in enumerate(self.gates):
            _require_int16(f"gate {number}", *self._sum_range(gate.terms))
        for neuron in self.neurons:
            self._prove(neuron)
        return self

    def _prove(self, neuron: Neuron) -> None:
        """Check a neuron's indices, and that its state plus its bias always fits 16 bits."""
        if any(synapse.gate is not None and synapse.gate >= len(self.gates) for synapse in neuron.synapses):
            raise ValueError(f"neuron {neuron.name} names a gate that does not exist")
        if neuron.rate is not None:
            self._parameter(neuron.rate, "rate")
        bias = self._parameter(neuron.bias, "bias")
        low, high_end = self._sum_range(neuron.synapses)
        # A leak never overshoots, so the state stays between its start and the extremes of its drive.
        low, high_end = min(low, neuron.start), max(high_end, neuron.start)
        _require_int16(f"neuron {neuron.name}", low + min(bias.low, 0), high_end + max(bias.high, 0))

    def _sum_range(self, terms: Sequence[Term]) -> tuple[int, int]:
        """Bound the sum of any subset of the terms, which covers any order of adding and any state of the gates."""
        lowest = highest = 0
        for term in terms:
            weight = self._parameter(term.weight, "weight")
            corners = [high(w, signal) for w in (weight.low, weight.high) for signal in self._signal_range(term.source)]
            lowest += min(0, *corners)
            highest += max(0, *corners)
        return lowest, highest

    def _signal_range(self, signal: int) -> tuple[int, int]:
        if signal >= self.first_neuron + len(self.neurons):
            raise ValueError(f"signal {signal} does not exist")
        if signal == 0:
            return ONE, ONE
        return (-ONE, ONE) if signal < self.first_neuron else self.output_range

    def _parameter(self, index: int, kind: str) -> Parameter:
        if index >= len(self.parameters) or self.parameters[index].kind != kind:
            raise ValueError(f"parameter {index} is used as a {kind} but is not one")
        return self.parameters[index]


def require_unique(names: Iterable[str]) -> None:
    for name, uses in Counter(names).items():
        if uses > 1:
            raise ValueError(f"the name {name} is used twice")


def _require_int16(what: str, low: int, high_end: int) -> None:
    # The lowest int16 is left out so that negating is safe.
    reach = max(-low, high_end)
    if reach > INT16_MAX:
        raise ValueError(
            f"{what} could overflow: its sum can reach {reach / STATE_ONE:.0f} and must stay under "
            f"{(INT16_MAX + 1) // STATE_ONE}, so narrow its weights or give it fewer"
        )
