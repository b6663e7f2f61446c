"""Jakobi's gated leg network. The genes, their order and their ranges are those of the 1998 paper."""

import random

from host.network.builder import NetworkBuilder
from host.network.description import CONSTANT, Network

SIDES = ("left", "right")
INPUTS = ("ir_left", "ir_right", "bumper")
LEG_NEURONS = 6
TIME_CONSTANTS = (0.5, 5.0)
EULER_STEP = 0.5  # a neuron's rate is this over its time constant
START_SPREAD = 0.2

_NEURONS = range(LEG_NEURONS)
_LINKS = [(source, target) for target in _NEURONS for source in _NEURONS]
_SENSES = ("ir", "bumper", "bias")
_OPPOSITE = {"left": "right", "right": "left"}


def leg_names(legs: int) -> list[str]:
    """Name the legs from left front to left rear, then from right front to right rear."""
    return [f"{side}{place + 1}" for side in SIDES for place in range(legs // 2)]


def build_network(legs: int) -> Network:
    net = NetworkBuilder(INPUTS)
    links = {link: net.weight("link_{}_to_{}".format(*link), -16, 16) for link in _LINKS}
    across = [net.weight(f"across_{n}", -16, 16) for n in _NEURONS]
    along = [net.weight(f"along_{n}", -16, 16) for n in _NEURONS]
    gating = {
        (sense, link): net.weight("{}_gate_{}_to_{}".format(sense, *link), -6.5, 25.5)
        for sense in _SENSES
        for link in _LINKS
    }
    units = (*_NEURONS, *_SENSES)
    biases = {unit: net.bias(f"threshold_{unit}", -4, 4) for unit in units}
    fastest, slowest = (EULER_STEP / tau for tau in TIME_CONSTANTS)
    rates = {unit: net.rate(f"rate_{unit}", slowest, fastest) for unit in units}
    gains = {sense: net.weight(f"input_{sense}", -16, 16) for sense in _SENSES}

    for name, sense, source in zip((*INPUTS, "bias"), ("ir", *_SENSES), (*INPUTS, CONSTANT), strict=True):
        net.neuron(f"{name}_neuron", biases[sense], rates[sense])
        net.connect(source, f"{name}_neuron", gains[sense])

    rng = random.Random(0)
    places = range(1, legs // 2 + 1)
    is_ring = len(places) % 2 == 0 and len(places) > 2  # the legs of an odd ring could not all alternate
    for side, other in _OPPOSITE.items():
        # To turn away from an obstacle, it is the far side that has to reverse.
        senders = {"ir": f"ir_{other}_neuron", "bumper": "bumper_neuron", "bias": "bias_neuron"}
        gates = {link: net.gate({senders[sense]: gating[sense, link] for sense in _SENSES}) for link in _LINKS}
        for place in places:
            leg = f"{side}{place}"
            # Neighbours start opposite: identical legs with identical starts would never fall out of step.
            start = (-1) ** (place + (side == "left"))
            for n in _NEURONS:
                net.neuron(f"{leg}_{n}", biases[n], rates[n], START_SPREAD * (2 * rng.random() - 1) + start)
                for sender in _NEURONS:
                    net.connect(f"{leg}_{sender}", f"{leg}_{n}", links[sender, n], gates[sender, n])
                net.connect(f"{other}{place}_{n}", f"{leg}_{n}", across[n])
                for neighbour in (place - 1, place + 1):
                    if is_ring:
                        neighbour = (neighbour - 1) % len(places) + 1
                    if neighbour in places:
                        net.connect(f"{side}{neighbour}_{n}", f"{leg}_{n}", along[n])
            net.output(f"{leg}_swing", f"{leg}_0")
            net.output(f"{leg}_lift", f"{leg}_1")
    return net.build()
