"""Uploading a program to the leJOS menu of an NXT."""

from host.boards.build import Image
from host.boards.nxt.lejos.link import PROGRAM, open_menu
from host.boards.nxt.port import brick_errors
from host.boards.nxt.upload import Progress, upload
from host.link.transport import Trace, no_trace
from host.target import Target


def check_tools(target: Target) -> None:
    """nxt-python comes with gapwalk."""


def flash(
    image: Image,
    target: Target,
    port: str,
    *,
    trace: Trace = no_trace,
    on_progress: Progress = lambda done, total: None,
    install_firmware: bool = False,
) -> None:
    """An NXT's firmware is never replaced."""
    with open_menu(port, trace) as nxt, brick_errors():

        def empty_the_file() -> None:
            # The menu's delete command fails on a file whose place in the list exceeds the length of its name.
            nxt.brick.file_close(nxt.brick.file_open_write(PROGRAM, 0))

        upload(nxt, PROGRAM, image.path.read_bytes(), empty_the_file, on_progress)
