"""The addressed packets of brickOS's LegOS Network Protocol, as in kernel/lnp.c and kernel/program.c of brickOS 0.9.

    F1, length, destination, source, data..., sum

The length counts the two addresses and the data. An address is a host in its high four bits and a port in its low four.
"""

from enum import IntEnum
from typing import NamedTuple

from host.boards.rcx import framing

_HEADER = 0xF1
_HOST_MASK = 0xF0
_AROUND_BYTES = 3  # header, length and sum

LOADER, RUNNER = 0x00, 0x01  # on the brick
COMPUTER = 0x80  # the address that dll uses
PROGRAM = 5  # of eight places, this is the last that the remote control can start, so the least likely to be in use


class Loader(IntEnum):
    """The first byte of a packet to or from the kernel's program loader."""

    ACKNOWLEDGE = 0
    DELETE = 1
    CREATE = 2
    DATA = 4
    RUN = 5
    RANGE = 6


class Packet(NamedTuple):
    destination: int
    source: int
    data: bytes


def encode(packet: Packet) -> bytes:
    content = bytes([_HEADER, 2 + len(packet.data), packet.destination, packet.source]) + packet.data
    return content + bytes([_sum(content)])


# brickOS also obeys LEGO's remote control. Unlike the loader's RUN, this key never restarts a running program.
START_KEY = framing.encode(bytes([framing.Opcode.REMOTE, 1 << PROGRAM, 0]))
STOP_KEY = framing.encode(bytes([framing.Opcode.REMOTE, 0x40, 0]))


class Decoder:
    """Finds the undamaged packets for the host of `address`. A false start cannot hide a packet that follows it."""

    def __init__(self, address: int) -> None:
        self._host = address & _HOST_MASK
        self._bytes = b""

    def feed(self, data: bytes) -> list[Packet]:
        data, packets = self._bytes + data, []
        start, unfinished = 0, len(data)
        while (start := data.find(_HEADER, start)) >= 0:
            end = start + _AROUND_BYTES + (data[start + 1] if start + 1 < len(data) else 0)
            if end > len(data):
                unfinished = min(unfinished, start)
            elif packet := self._open(data[start:end]):
                packets.append(packet)
                start, unfinished = end - 1, len(data)
            start += 1
        self._bytes = data[unfinished:]
        return packets

    def clear(self) -> None:
        """Forget a packet that was cut short."""
        self._bytes = b""

    def _open(self, wire: bytes) -> Packet | None:
        if wire[1] > 2 and wire[2] & _HOST_MASK == self._host and wire[-1] == _sum(wire[:-1]):
            return Packet(wire[2], wire[3], wire[4:-1])
        return None


def _sum(data: bytes) -> int:
    return (0xFF + sum(data)) & 0xFF
