"""The RCX's infrared messages, as in Kekoa Proudfoot's "RCX Internals" and leJOS's rcx_comm.c.

    55 FF 00, each byte of the message followed by its complement, then the message's sum and its complement

A message starts with an opcode; a reply starts with the complement of its request's opcode.

A leJOS runner gets each frame, after its length, in a data block: the only long message that the ROM's serial driver
takes. It answers with FRAME_REPLY, the length and the frame.
"""

import struct
from collections.abc import Callable
from enum import IntEnum

BAUD = 2400
BYTE_SECONDS = 11 / BAUD  # a start bit, eight data bits, odd parity and a stop bit
HEADER = b"\x55\xff\x00"
TOGGLE = 0x08  # flipped for each new request, and kept for a resend
BLOCK_HEAD = struct.Struct("<BHH")  # opcode, number, length; the data and their sum follow
LONGEST_BLOCK = 255
# A block number that no download reaches. The ROM stores a block over the last one if their numbers are the same.
FRAME_BLOCK = 0x7FFF
FRAME_REPLY = 0xB1

KEY = bytes([1, 3, 5, 7, 11])  # the argument of VERSIONS and DELETE_FIRMWARE
UNLOCK_KEY = b"LEGO\xae"
UNLOCKED = b"Just a bit off the block!"
LEJOS_MAGIC = b"\xca\xf6"
PROGRAM_KEY = b"\x02\x00"  # P1 on the remote control

FIRMWARE_START = 0x8000
SUMMED_BYTES = 0xCC00 - FIRMWARE_START  # the ROM's checksum covers no more of a firmware

# Given the start of a message, its whole length; None while that cannot be told yet.
Length = Callable[[bytes], int | None]


class Opcode(IntEnum):
    PING = 0x10
    BEGIN_PROGRAM = 0x12  # leJOS only
    VERSIONS = 0x15
    BLOCK = 0x45
    DELETE_FIRMWARE = 0x65
    BEGIN_FIRMWARE = 0x75
    UNLOCK_FIRMWARE = 0xA5
    REMOTE = 0xD2


class BlockStatus(IntEnum):
    OK = 0
    WRONG_BLOCK_SUM = 3
    WRONG_IMAGE_SUM = 4
    NO_DOWNLOAD = 6


def encode(message: bytes) -> bytes:
    return HEADER + bytes(half for byte in (*message, sum(message) & 0xFF) for half in (byte, byte ^ 0xFF))


def block(number: int, data: bytes) -> bytes:
    """Build the message that carries one numbered block of data."""
    return BLOCK_HEAD.pack(Opcode.BLOCK, number, len(data)) + data + bytes([sum(data) & 0xFF])


def frame_block(frame: bytes) -> bytes:
    """Build the block that carries a frame to a leJOS runner."""
    return block(FRAME_BLOCK, bytes([len(frame)]) + frame)


def open_block(message: bytes) -> tuple[int, bytes | None]:
    """Return a block's number and its data. The data are None if their sum is wrong."""
    data = message[BLOCK_HEAD.size : -1]
    return BLOCK_HEAD.unpack_from(message)[1], data if sum(data) & 0xFF == message[-1] else None


def firmware_sum(image: bytes) -> int:
    return sum(image[:SUMMED_BYTES]) & 0xFFFF


def request_length(start: bytes) -> int | None:
    """Work out a request's length as the ROM does: from a block's own length, or else from the opcode's low bits."""
    if start[0] & ~TOGGLE != Opcode.BLOCK:
        return 1 + (start[0] & 7) % 6
    if len(start) < BLOCK_HEAD.size:
        return None
    return BLOCK_HEAD.size + min(int(BLOCK_HEAD.unpack_from(start)[2]), LONGEST_BLOCK) + 1


def begin_firmware(entry: int, image: bytes) -> bytes:
    """Build the message that opens a firmware download."""
    return struct.pack("<BHHB", Opcode.BEGIN_FIRMWARE, entry, firmware_sum(image), 0)


def frame_reply_length(start: bytes) -> int | None:
    if start[0] != FRAME_REPLY:
        return 1
    return 2 + start[1] if len(start) > 1 else None


class Decoder:
    """Finds messages in a byte stream and drops damaged ones. A waking tower loses the first byte of a header."""

    def __init__(self, length: Length) -> None:
        self._length = length
        self._bytes = b""

    def feed(self, data: bytes) -> list[bytes]:
        self._bytes += data
        messages = []
        while (start := self._bytes.find(HEADER[1:])) >= 0:
            rest = self._bytes[start + 2 :]
            values = _valid_pairs(rest)
            length = self._length(values) if values else None
            if length is not None and len(values) > length:
                if sum(values[:length]) & 0xFF == values[length]:
                    messages.append(values[:length])
                    rest = rest[2 * length + 2 :]
            elif len(values) == len(rest) // 2:
                self._bytes = self._bytes[start:]
                return messages
            self._bytes = rest
        self._bytes = self._bytes[-1:]
        return messages

    def clear(self) -> None:
        """Forget a message that was cut short."""
        self._bytes = b""


def _valid_pairs(data: bytes) -> bytes:
    """Decode the bytes, up to the first one that is not followed by its complement."""
    end = 0
    while end + 1 < len(data) and data[end] ^ data[end + 1] == 0xFF:
        end += 2
    return data[:end:2]
