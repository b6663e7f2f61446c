"""Goosen's network: ten units, each fed by all ten. The genes are the 100 weights and then the 10 biases."""

from host.network.builder import NetworkBuilder
from host.network.description import Network

UNITS = 10
GENES = UNITS * UNITS + UNITS
SIDES = ("left", "right")
GENE_LIMIT = 16  # genes are unbounded, and are cut off here as they become parameters


def build_network(tick_ms: int, input_gain: float) -> Network:
    """Build the network. The first two units take the light sensors, and the last two drive the motors."""
    net = NetworkBuilder([f"dark_{side}" for side in SIDES], tick_ms=tick_ms, centred=True)
    for target in range(UNITS):
        for source in range(UNITS):
            weight = net.weight(f"weight_{source}_to_{target}", -GENE_LIMIT, GENE_LIMIT)
            net.connect(f"unit_{source}", f"unit_{target}", weight)
    for unit in range(UNITS):
        net.neuron(f"unit_{unit}", net.bias(f"bias_{unit}", -GENE_LIMIT, GENE_LIMIT))
    gain = net.weight("input_gain", input_gain, input_gain)
    for i, side in enumerate(SIDES):
        net.connect(f"dark_{side}", f"unit_{i}", gain)
        net.output(side, f"unit_{UNITS - len(SIDES) + i}")
    return net.build()
