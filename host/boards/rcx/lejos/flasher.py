"""Downloading a program to leJOS on the RCX, and starting it. leJOS checks the sum of each block."""

import os
import time
from pathlib import Path

from host.boards.build import Image
from host.boards.rcx.download import (
    BLOCK_ATTEMPTS,
    DOWNLOAD_ATTEMPTS,
    Progress,
    require_answer,
    require_firmware,
    send_blocks,
)
from host.boards.rcx.framing import LEJOS_MAGIC, Opcode
from host.boards.rcx.identify import CRASH_ADVICE, answers_ping, runner_answers, start_program
from host.boards.rcx.tower import OUT_OF_SIGHT, Tower
from host.errors import GapwalkError
from host.link.transport import Trace, no_trace
from host.target import Target

_START_SECONDS = 30.0
_START_ATTEMPTS = 4


def check_tools(target: Target) -> None:
    """The downloader is gapwalk's own."""


def flash(
    image: Image,
    target: Target,
    port: str,
    *,
    trace: Trace = no_trace,
    on_progress: Progress = lambda done, total: None,
    install_firmware: bool = False,
) -> None:
    program = image.path.read_bytes()
    with Tower(port, trace) as tower:
        require_firmware(tower, "lejos", _find_firmware, install_firmware, on_progress)
        for _ in range(DOWNLOAD_ATTEMPTS):
            # A resend of this cancels the download without a reply, and the next resend opens it again.
            begin = bytes([Opcode.BEGIN_PROGRAM]) + LEJOS_MAGIC
            require_answer(tower.ask(begin, len(LEJOS_MAGIC), attempts=BLOCK_ATTEMPTS))
            accepted = send_blocks(tower, program, on_progress)
            # A resend of the last block goes unanswered although the program is whole. The old program is gone by
            # now, so a runner that answers is the new one.
            if _starts(tower):
                return
            if accepted:
                raise GapwalkError(f"The RCX took the program, but it does not start. {CRASH_ADVICE}")
    raise GapwalkError(f"The RCX broke the download off {DOWNLOAD_ATTEMPTS} times. {OUT_OF_SIGHT}")


def _starts(tower: Tower) -> bool:
    attempts = 0
    deadline = time.monotonic() + _START_SECONDS
    while attempts < _START_ATTEMPTS and time.monotonic() < deadline:
        start_program(tower)
        if runner_answers(tower):
            return True
        attempts += answers_ping(tower)  # otherwise a program is starting
    return False


def _find_firmware() -> Path:
    home = os.environ.get("LEJOS_HOME")
    path = Path(home or "") / "bin" / "lejos.srec"
    if not home or not path.is_file():
        raise GapwalkError(
            "leJOS's firmware, bin/lejos.srec, was not found. Set LEJOS_HOME to the folder of leJOS 3 for the RCX; "
            "docs/lejos.md says how to get it."
        )
    return path
