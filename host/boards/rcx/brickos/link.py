"""The runner's frames to an RCX with brickOS, each in an addressed LNP packet."""

from typing_extensions import override

from host.boards.rcx.brickos import lnp
from host.boards.rcx.link import InfraredTransport, TowerLink
from host.boards.rcx.tower import OUT_OF_SIGHT, Tower


class LnpTransport(InfraredTransport):
    reply_seconds = 1.5
    firmware = "brickos"
    silence_advice = advice_once_heard = OUT_OF_SIGHT
    advice_once_started = "The RCX has brickOS, but gapwalk's program does not answer. Run `gapwalk flash`."

    def __init__(self, tower: Tower, may_start: bool) -> None:
        super().__init__(tower, may_start)
        self._decoder = lnp.Decoder(lnp.COMPUTER)

    @override
    def transmit(self, frame: bytes) -> None:
        self._decoder.clear()
        self.tower.send(lnp.encode(lnp.Packet(lnp.RUNNER, lnp.COMPUTER, frame)))

    @override
    def frames_in(self, data: bytes) -> list[bytes]:
        return [packet.data for packet in self._decoder.feed(data) if packet.source == lnp.RUNNER]

    @override
    def start_program(self) -> None:
        self.tower.send(lnp.START_KEY)


class BrickosLink(TowerLink):
    transport = LnpTransport
