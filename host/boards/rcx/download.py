"""Downloading a firmware through the RCX's ROM."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import bincopy

from host.boards.base import Progress
from host.boards.rcx.framing import (
    FIRMWARE_START,
    KEY,
    UNLOCK_KEY,
    UNLOCKED,
    BlockStatus,
    Opcode,
    begin_firmware,
    block,
)
from host.boards.rcx.identify import FirmwareName, end_runner, identify, wrong_firmware
from host.boards.rcx.tower import OUT_OF_SIGHT, Tower
from host.link.transport import NoReply
from host.support.errors import BadInput, GapwalkError
from host.support.files import read_text

DOWNLOAD_ATTEMPTS = 3
BLOCK_ATTEMPTS = 10
_BLOCK_BYTES = 200
_LONGEST_ZEROS = bytes(31)  # leJOS's downloader also ends a block there, as longer runs blind the receiver
_LARGEST_FIRMWARE = 0x7000
_HIGH_SEGMENT = 0xF000
_UNLOCK_SECONDS = 1.0  # the ROM sums the whole firmware first


@dataclass(frozen=True)
class FirmwareImage:
    data: bytes
    entry: int


def read_firmware(path: Path) -> FirmwareImage:
    """Read a firmware from S-records, filling gaps with zeros.

    leJOS's high segment goes right after the low one, and moves itself into place.
    """
    records = bincopy.BinFile()
    try:
        records.add_srec(read_text(path))
    except (bincopy.Error, ValueError) as error:
        raise BadInput(f"{path} is not a firmware in S-records ({error}). Install the firmware again.") from error
    low, high = bytearray(), bytearray()
    for segment in records.segments:
        if segment.address >= _HIGH_SEGMENT:
            high += segment.data
        elif segment.address >= FIRMWARE_START:
            low = low.ljust(segment.address - FIRMWARE_START, b"\0") + segment.data
    if records.minimum_address != FIRMWARE_START or len(low + high) > _LARGEST_FIRMWARE:
        raise BadInput(
            f"{path} is not an RCX firmware, which starts at {FIRMWARE_START:#x} and has at most {_LARGEST_FIRMWARE:,} "
            "bytes. Check that it is the right file."
        )
    return FirmwareImage(bytes(low + high), records.execution_start_address or FIRMWARE_START)


def require_firmware(
    tower: Tower, wanted: FirmwareName, srec: Callable[[], Path], install: bool, on_progress: Progress
) -> None:
    """Leave the wanted firmware ready for a program. Another one is replaced only if `install` says so."""
    found = identify(tower)
    if found == "lejos runner" and (install or wanted == "lejos"):
        found = end_runner(tower)
    if found == wanted:
        return
    if not install or found in ("silent", "brickos", "lejos runner"):  # none of these answers the ROM's messages
        raise wrong_firmware(found, wanted, tower.port)
    download_firmware(tower, read_firmware(srec()), on_progress)


def download_firmware(tower: Tower, image: FirmwareImage, on_progress: Progress) -> None:
    """Replace the firmware. The ROM checks the sum of each block and of the whole, and only then starts it."""
    begin = begin_firmware(image.entry, image.data)
    for _ in range(DOWNLOAD_ATTEMPTS):
        require_answer(tower.ask(bytes([Opcode.DELETE_FIRMWARE]) + KEY, 0, attempts=BLOCK_ATTEMPTS))
        require_answer(tower.ask(begin, 1, attempts=BLOCK_ATTEMPTS))
        if send_blocks(tower, image.data, on_progress) and _unlock(tower):
            return
    raise GapwalkError(f"The RCX aborted the firmware download {DOWNLOAD_ATTEMPTS} times. {OUT_OF_SIGHT}")


def send_blocks(tower: Tower, data: bytes, on_progress: Progress) -> bool:
    """Send the data in blocks, and return whether the brick took them all.

    Blocks count from 1, and the last has the number 0.
    """
    done = 0
    for number, part in enumerate(_split(data), start=1):
        done += len(part)
        reply = tower.ask(block(number if done < len(data) else 0, part), 1, attempts=BLOCK_ATTEMPTS)
        if reply != bytes([BlockStatus.OK]):
            return False
        on_progress(done, len(data))
    return True


def require_answer(reply: bytes | None) -> bytes:
    """Return the reply, or raise NoReply if there was none."""
    if reply is None:
        raise NoReply(f"The RCX stopped answering during the download. {OUT_OF_SIGHT}")
    return reply


def _split(data: bytes) -> Iterator[bytes]:
    # leJOS takes no download of a single block.
    longest = min(_BLOCK_BYTES, (len(data) + 1) // 2)
    while data:
        before, zeros, _ = data[:longest].partition(_LONGEST_ZEROS)
        yield before + zeros
        data = data[len(before + zeros) :]


def _unlock(tower: Tower) -> bool:
    request = bytes([Opcode.UNLOCK_FIRMWARE]) + UNLOCK_KEY
    if tower.ask(request, len(UNLOCKED), attempts=3, slow=_UNLOCK_SECONDS) is not None:
        return True
    # If only the reply was lost, the firmware runs by now and will not repeat it.
    return identify(tower) not in ("none", "silent")
