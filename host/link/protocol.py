"""The runner's protocol, for every board. Templates take their constants from here. See docs/protocol.md.

    request: sequence, command, arguments..., CRC        reply: sequence, status, results..., CRC

Numbers are little-endian. A runner ignores a frame with a wrong CRC and answers every other one at once. Every command
is safe to repeat, so the host may always ask again. How frames are delimited is each link's business.
"""

import binascii
import struct
from collections.abc import Iterable
from enum import IntEnum

VERSION = 1
CRC_START = 0xFFFF  # CRC-16/CCITT-FALSE
CRC_POLYNOMIAL = 0x1021
FRAME_OVERHEAD = 4
MAX_TICKS = 30_000
# A tethered board runs its baked-in controller when no frame has come this long after a reset.
STANDALONE_AFTER_MS = 3000
# An untethered runner that holds no result leaves after this long at rest, so that its brick can switch itself off.
IDLE_EXIT_MS = 600_000


class Command(IntEnum):
    """Arguments -> results, in `struct` letters. A slot holds one parameter set and the result of its last trial."""

    # -> B version, I build id, I controller id, B slots, B counters, B sensors, B actuators, H tick_ms
    # Ends a standalone run, as any good frame does. Leaves a trial alone.
    GREET = 1
    # B slot, then runs of (H first index, B count, count times h) ->
    LOAD = 2
    # B slot, B source slot or BAKED_IN ->
    COPY = 3
    # H token (not 0), B first slot, B slot count, H ticks, H checksum of those slots, B watch, B pause ->
    # Runs the slots in turn, each from reset, `pause` seconds apart or at a button press (PAUSE_FOR_BUTTON). With the
    # token of the last start it does nothing. With `watch` above 0, it gives up after that many seconds of silence.
    START = 4
    # B slot, B first counter -> H token, B State, H ticks, H missed deadlines, H lowest battery mV (0: not measured),
    # then as many i counters as fit a reply. A reset erases the token to 0; slots outside the last start are IDLE.
    FETCH = 5
    # B slot, H step number, B first output, h for each input -> as many h outputs as fit a reply
    # The network alone, with no motion. Step 0 resets it first; the last step's number again only repeats its outputs.
    STEP = 6
    # ->     Stops all motion. A running or waiting slot becomes STOPPED.
    STOP = 7
    # B first sensor -> H battery mV, then as many H raw readings (0 to 1023; a closed switch is 1023) as fit a reply
    SENSE = 8
    # B actuator, H pulse in microseconds (a motor: 1500 is still, 1000 and 2000 full power) ->
    # For calibration. Held within the calibrated range and speed, and released after POSE_HOLD_MS of silence.
    POSE = 9
    # ->     Stops, and on a brick leaves the program.
    EXIT = 10
    # ->     The host has stored the results, so every slot becomes IDLE. The token stays.
    FORGET = 11


class Status(IntEnum):
    OK = 0
    BAD_REQUEST = 1  # unknown command, wrong length or a number out of range
    BUSY = 2  # LOAD, COPY, STEP, POSE, FORGET or another START during a trial
    WRONG_CHECKSUM = 3  # the slots are not what the host thinks, so nothing ran


class State(IntEnum):
    IDLE = 0
    WAITING = 1
    RUNNING = 2
    DONE = 3
    STOPPED = 4  # by STOP or the button
    HOST_GONE = 5
    POWER_DIP = 6  # the servo driver lost power


BAKED_IN = 0xFF
PAUSE_FOR_BUTTON = 0xFF
POSE_HOLD_MS = 2000

GREETING = struct.Struct("<BIIBBBBH")
LOAD_RUN = struct.Struct("<HB")
START = struct.Struct("<HBBHHBB")
RESULT = struct.Struct("<HBHHH")
STEP = struct.Struct("<BHB")
POSE = struct.Struct("<BH")


def crc(data: bytes) -> int:
    return binascii.crc_hqx(data, CRC_START)


def pack_int16(values: Iterable[int]) -> bytes:
    return b"".join(struct.pack("<h", value) for value in values)


def checksum(parameter_sets: Iterable[Iterable[int]]) -> int:
    """What START carries: the CRC of the slots' parameters, one slot after another."""
    return crc(b"".join(map(pack_int16, parameter_sets)))


def controller_id(parameters: Iterable[int]) -> int:
    """Its low half is the checksum, so a host can start a baked-in controller that it has no file for."""
    data = pack_int16(parameters)
    return binascii.crc32(data) & 0xFFFF0000 | crc(data)


def seal(sequence: int, code: int, payload: bytes = b"") -> bytes:
    content = bytes([sequence, code]) + payload
    return content + struct.pack("<H", crc(content))


def unseal(frame: bytes) -> tuple[int, int, bytes] | None:
    """The sequence number, command or status, and payload; None for a damaged frame."""
    if len(frame) < FRAME_OVERHEAD or frame[-2:] != struct.pack("<H", crc(frame[:-2])):
        return None
    return frame[0], frame[1], frame[2:-2]
