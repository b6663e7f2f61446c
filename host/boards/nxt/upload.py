"""Storing a file on an NXT, with either firmware."""

import contextlib
from collections.abc import Callable

from nxt.error import ProtocolError

from host.boards.base import Progress
from host.boards.nxt.identify import stored_files
from host.boards.nxt.port import NxtPort
from host.support.errors import GapwalkError

_FILES_NAMED = 5


def upload(port: NxtPort, name: str, data: bytes, discard: Callable[[], object], on_progress: Progress) -> None:
    """Store a file and read it back. An old file of that name is first freed by `discard`; no other is touched."""
    brick = port.brick
    files = stored_files(port)
    room = brick.get_device_info()[3] + files.get(name, 0)
    if len(data) > room:
        raise _full(f"the program needs {len(data):,} bytes and {room:,} are free", files, name)
    if name in files:
        discard()
    try:
        handle = brick.file_open_write(name, len(data))
    except ProtocolError as error:
        raise _full(f"it has no place for another file of {len(data):,} bytes in one piece", files, name) from error
    try:
        _write(port, handle, data, on_progress)
        if _read(port, name) != data:
            raise GapwalkError(
                "The NXT read back different bytes than it was sent. Check its batteries and flash again."
            )
    except BaseException:
        # Half a program must not be there to be started.
        with contextlib.suppress(GapwalkError, ProtocolError):
            discard()
        raise


def _write(port: NxtPort, handle: int, data: bytes, on_progress: Progress) -> None:
    try:
        for start in range(0, len(data), port.bsize):
            port.brick.file_write(handle, data[start : start + port.bsize])
            on_progress(min(start + port.bsize, len(data)), len(data))
    finally:
        port.brick.file_close(handle)


def _read(port: NxtPort, name: str) -> bytes:
    with port.brick.open_file(name, "rb") as file:
        return bytes(file.read())


def _full(cause: str, files: dict[str, int], own: str) -> GapwalkError:
    largest = sorted(files.keys() - {own}, key=lambda name: (-files[name], name))[:_FILES_NAMED]
    listed = ", ".join(f"{name!r} ({files[name]:,} bytes)" for name in largest) or "none"
    return GapwalkError(
        f"The NXT's storage is full: {cause}. Delete some files from its menu; gapwalk deletes none of yours. "
        f"The largest: {listed}."
    )
