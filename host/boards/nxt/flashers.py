"""Uploading a program to an NXT, with either firmware. The firmware itself is left alone."""

from collections.abc import Callable
from contextlib import closing, suppress

from nxt.error import ProtocolError
from typing_extensions import override

from host.boards.base import Flasher, FlashJob, Progress
from host.boards.nxt.identify import require_firmware, stored_files
from host.boards.nxt.lego import link as lego
from host.boards.nxt.lejos import link as lejos
from host.boards.nxt.port import NxtPort, brick_errors
from host.support.errors import GapwalkError

_FILES_NAMED = 5


class LegoFlasher(Flasher):
    @override
    def flash(self, job: FlashJob) -> None:
        with closing(NxtPort(job.port, job.trace)) as nxt, brick_errors():
            require_firmware(nxt, "lego")
            lego.stop_program(nxt)
            _upload(nxt, lego.PROGRAM, job, lambda: nxt.brick.file_delete(lego.PROGRAM))


class NxtLejosFlasher(Flasher):
    @override
    def flash(self, job: FlashJob) -> None:
        with closing(lejos.open_menu(job.port, job.trace)) as nxt, brick_errors():

            def empty_the_file() -> None:
                # The menu's delete command fails on a file whose place in the list exceeds the length of its name.
                nxt.brick.file_close(nxt.brick.file_open_write(lejos.PROGRAM, 0))

            _upload(nxt, lejos.PROGRAM, job, empty_the_file)


def _upload(port: NxtPort, name: str, job: FlashJob, discard: Callable[[], object]) -> None:
    """Store the image and read it back. An old file of that name is first freed by `discard`; no other is touched."""
    brick, data = port.brick, job.image.path.read_bytes()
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
        _write(port, handle, data, job.on_progress)
        with brick.open_file(name, "rb") as file:
            stored = file.read()
        if stored != data:
            raise GapwalkError(
                "The NXT read back different bytes than it was sent. Check its batteries and flash again."
            )
    except BaseException:
        # Half a program must not be there to be started.
        with suppress(GapwalkError, ProtocolError):
            discard()
        raise


def _write(port: NxtPort, handle: int, data: bytes, on_progress: Progress) -> None:
    try:
        for start in range(0, len(data), port.bsize):
            port.brick.file_write(handle, data[start : start + port.bsize])
            on_progress(min(start + port.bsize, len(data)), len(data))
    finally:
        port.brick.file_close(handle)


def _full(cause: str, files: dict[str, int], own: str) -> GapwalkError:
    largest = sorted(files.keys() - {own}, key=lambda name: (-files[name], name))[:_FILES_NAMED]
    listed = ", ".join(f"{name!r} ({files[name]:,} bytes)" for name in largest) or "none"
    return GapwalkError(
        f"The NXT's storage is full: {cause}. Delete some files from its menu; gapwalk deletes none of yours. "
        f"The largest: {listed}."
    )
