"""Goosen's network: fully connected units. The genes are the weights and then the biases."""

from host.network.builder import NetworkBuilder
from host.network.description import Network

SIDES = ("left", "right")
GENE_LIMIT = 16  # genes are unbounded, and are cut off here as they become parameters
_MOST_TOTAL_WEIGHT = 352  # into one unit. With more, its sum could overflow


def build_network(units: int, tick_ms: int, input_gain: float) -> Network:
    """Build the network. The first two units take the light sensors, and the last two drive the motors."""
    net = NetworkBuilder([f"dark_{side}" for side in SIDES], tick_ms=tick_ms, centred=True)
    most = min(GENE_LIMIT, _MOST_TOTAL_WEIGHT / units)
    for target in range(units):
        for source in range(units):
            weight = net.weight(f"weight_{source}_to_{target}", -most, most)
            net.connect(f"unit_{source}", f"unit_{target}", weight)
    for unit in range(units):
        net.neuron(f"unit_{unit}", net.bias(f"bias_{unit}", -GENE_LIMIT, GENE_LIMIT))
    gain = net.weight("input_gain", input_gain, input_gain)
    for i, side in enumerate(SIDES):
        net.connect(f"dark_{side}", f"unit_{i}", gain)
        net.output(side, f"unit_{units - len(SIDES) + i}")
    return net.build()
