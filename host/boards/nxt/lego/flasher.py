"""Uploading a program to an NXT with LEGO's firmware."""

from typing_extensions import override

from host.boards.base import Flasher, FlashJob
from host.boards.nxt.identify import require_firmware
from host.boards.nxt.lego.link import PROGRAM, stop_program
from host.boards.nxt.port import NxtPort, brick_errors
from host.boards.nxt.upload import upload


class LegoFlasher(Flasher):
    @override
    def flash(self, job: FlashJob) -> None:
        """Upload the program. The brick's firmware is left alone."""
        with NxtPort(job.port, job.trace) as nxt, brick_errors():
            require_firmware(nxt, "lego")
            stop_program(nxt)
            upload(nxt, PROGRAM, job.image.path.read_bytes(), lambda: nxt.brick.file_delete(PROGRAM), job.on_progress)
