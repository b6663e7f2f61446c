"""Uploading a program to an NXT with LEGO's firmware."""

from host.boards.build import Image
from host.boards.nxt.identify import require_firmware
from host.boards.nxt.lego.link import PROGRAM, stop_program
from host.boards.nxt.port import NxtPort, brick_errors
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
    with NxtPort(port, trace) as nxt, brick_errors():
        require_firmware(nxt, "lego")
        stop_program(nxt)
        upload(nxt, PROGRAM, image.path.read_bytes(), lambda: nxt.brick.file_delete(PROGRAM), on_progress)
