"""Frames in a byte stream, as in PPP (RFC 1662, section 4). The firmware takes its constants from here."""

FLAG = 0x7E  # before and after each frame
ESCAPE = 0x7D  # the next byte has FLIP toggled
FLIP = 0x20
LONGEST_FRAME = 255  # of any runner
# After a reset, the bootloader receives the host's frames. Escaping these bytes keeps it from acting on them: 0x1B
# starts an STK500v2 command, a space ends an STK500v1 command, and "!!!" opens the Mega's monitor.
_BOOTLOADER_BYTES = b"\x1b !"
_ESCAPED = frozenset((FLAG, ESCAPE, *_BOOTLOADER_BYTES))


def encode(frame: bytes) -> bytes:
    stuffed = b"".join(bytes([ESCAPE, byte ^ FLIP] if byte in _ESCAPED else [byte]) for byte in frame)
    return bytes([FLAG, *stuffed, FLAG])


class Decoder:
    """Splits a byte stream into frames. It drops empty frames and those longer than `longest`."""

    def __init__(self, longest: int = LONGEST_FRAME) -> None:
        self._longest = longest
        self._frame = bytearray()
        self._flip = 0

    def feed(self, data: bytes) -> list[bytes]:
        frames = []
        for byte in data:
            if byte == FLAG:
                if 0 < len(self._frame) <= self._longest:
                    frames.append(bytes(self._frame))
                self._frame.clear()
            elif byte != ESCAPE and len(self._frame) <= self._longest:
                self._frame.append(byte ^ self._flip)
            self._flip = FLIP if byte == ESCAPE else 0
        return frames
