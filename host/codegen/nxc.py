"""Tables for the NXC templates. Their rules come from nxc_rules.py."""

import binascii
from itertools import accumulate

from host.network.description import Network, Synapse, Term

NONE = -1
# The NXT interprets its programs slowly, so it takes the CRC a byte at a time.
CRC_TABLE = [binascii.crc_hqx(bytes([byte]), 0) for byte in range(256)]


class Layout:
    """The terms of each gate and then of each neuron, in one list."""

    def __init__(self, network: Network) -> None:
        sums: list[tuple[Term, ...]] = [gate.terms for gate in network.gates]
        sums += [neuron.synapses for neuron in network.neurons]
        self.terms = [term for terms in sums for term in terms]
        self.ends = list(accumulate(map(len, sums)))
        self.term_gates = [_index(term.gate if isinstance(term, Synapse) else None) for term in self.terms]
        self.rates = [_index(neuron.rate) for neuron in network.neurons]


def _index(index: int | None) -> int:
    return NONE if index is None else index
