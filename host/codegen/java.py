"""The expressions and numbers that the Java templates print."""

from collections.abc import Iterable
from itertools import groupby

from host.body.description import Body
from host.network.description import Network, Synapse, Term

BAKED_AT_ONCE = 8  # parameters to a call; the RCX's linker allows 16 arguments
_TERMS_BETWEEN_WATCHES = 30  # about 25 ms on the RCX


def has_servos(body: Body) -> bool:
    return any(actuator.device.has_speed_limit for actuator in body.actuators)


def switch_watches(network: Network, body: Body) -> set[int]:
    """The neurons after which a step looks at the switches. The RCX's step is slow enough to miss a bump."""
    if not any(sensor.device.is_watched for sensor in body.sensors):
        return set()
    watches, terms = set(), 0
    for number, neuron in enumerate(network.neurons):
        terms += len(neuron.synapses)
        if terms >= _TERMS_BETWEEN_WATCHES:
            watches.add(number)
            terms = 0
    return watches


def products(terms: Iterable[Term]) -> list[str]:
    """Return a sum's parts as Java. Terms with consecutive weights and sources share a loop, to save memory."""

    def run_of(placed: tuple[int, Term]) -> tuple[int, int, int | None]:
        place, term = placed
        return term.weight - place, term.source - place, term.gate if isinstance(term, Synapse) else None

    parts = []
    for (*_, gate), run in groupby(enumerate(terms), run_of):
        first, *others = (term for _, term in run)
        part = f"dot({first.weight}, {first.source}, {1 + len(others)})"
        parts.append(part if gate is None else f"(open[{gate}] ? {part} : 0)")
    return parts or ["0"]


def range_runs(network: Network) -> list[tuple[int, int, int]]:
    """Group consecutive parameters that have one range. Return each group's end index, low and high."""
    runs, end = [], 0
    for (low, high), run in groupby(network.parameters, lambda parameter: (parameter.low, parameter.high)):
        end += len(list(run))
        runs.append((end, low, high))
    return runs
