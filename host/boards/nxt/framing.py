"""Messages in a byte stream, each after its length: Bluetooth telegrams, and leJOS's packets on either cable."""

import struct

TELEGRAM_BYTES = 64  # the most that the brick takes or gives at once
LONGEST = 255
_LENGTH = struct.Struct("<H")


def encode(message: bytes) -> bytes:
    return _LENGTH.pack(len(message)) + message


class Decoder:
    """Splits a byte stream into messages."""

    def __init__(self) -> None:
        self._bytes = b""

    def feed(self, data: bytes) -> list[bytes]:
        """Take more bytes, and return the messages that they complete. leJOS closes with an empty message."""
        self._bytes += data
        messages = []
        while len(self._bytes) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(self._bytes)[0]
            if end > _LENGTH.size + LONGEST:
                self._bytes = b""  # out of sync; the next message comes in a read of its own
            elif end <= len(self._bytes):
                messages.append(self._bytes[_LENGTH.size : end])
                self._bytes = self._bytes[end:]
            else:
                break
        return messages
