"""Uploading a program to the leJOS menu of an NXT."""

from typing_extensions import override

from host.boards.base import Flasher, FlashJob
from host.boards.nxt.lejos.link import PROGRAM, open_menu
from host.boards.nxt.port import brick_errors
from host.boards.nxt.upload import upload


class NxtLejosFlasher(Flasher):
    @override
    def flash(self, job: FlashJob) -> None:
        """Upload the program. The brick's firmware is left alone."""
        with open_menu(job.port, job.trace) as nxt, brick_errors():

            def empty_the_file() -> None:
                # The menu's delete command fails on a file whose place in the list exceeds the length of its name.
                nxt.brick.file_close(nxt.brick.file_open_write(PROGRAM, 0))

            upload(nxt, PROGRAM, job.image.path.read_bytes(), empty_the_file, job.on_progress)
