"""The runner's frames to an RCX with leJOS, each in one of the ROM's data blocks."""

from typing_extensions import override

from host.boards.rcx.framing import FRAME_REPLY, Decoder, frame_block, frame_reply_length
from host.boards.rcx.identify import CRASH_ADVICE, DEAF_ADVICE, PROBE_REPLY, start_program
from host.boards.rcx.link import InfraredTransport, TowerLink
from host.boards.rcx.tower import OUT_OF_SIGHT, Tower


class BlockTransport(InfraredTransport):
    reply_seconds = 2.0
    firmware = "lejos"
    silence_advice = f"{OUT_OF_SIGHT} {DEAF_ADVICE} {CRASH_ADVICE}"
    advice_once_heard = f"{OUT_OF_SIGHT} {CRASH_ADVICE}"
    advice_once_started = "The RCX has a firmware, but gapwalk's program does not start. Run `gapwalk flash`."

    def __init__(self, tower: Tower, may_start: bool) -> None:
        super().__init__(tower, may_start)
        self._decoder = Decoder(frame_reply_length)

    @override
    def transmit(self, frame: bytes) -> None:
        self._decoder.clear()
        self.tower.tell(frame_block(frame))

    @override
    def frames_in(self, data: bytes) -> list[bytes]:
        frames = [reply[2:] for reply in self._decoder.feed(data) if reply[0] == FRAME_REPLY]
        # A late answer to `identify` would be mistaken for a refusal.
        return [frame for frame in frames if not (self.may_hear_probe and frame == PROBE_REPLY)]

    @override
    def start_program(self) -> None:
        start_program(self.tower)


class RcxLejosLink(TowerLink):
    transport = BlockTransport
