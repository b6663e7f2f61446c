"""Downloading a program to leJOS on the RCX, and starting it. leJOS checks the sum of each block."""

import os
from contextlib import closing
from pathlib import Path

from typing_extensions import override

from host.boards.base import Flasher, FlashJob
from host.boards.rcx.download import (
    BLOCK_ATTEMPTS,
    DOWNLOAD_ATTEMPTS,
    require_answer,
    require_firmware,
    send_blocks,
)
from host.boards.rcx.framing import LEJOS_MAGIC, Opcode
from host.boards.rcx.identify import CRASH_ADVICE, answers_ping, runner_answers, start_program
from host.boards.rcx.tower import OUT_OF_SIGHT, Tower
from host.support.errors import GapwalkError

_START_SECONDS = 30.0
_START_ATTEMPTS = 4


class RcxLejosFlasher(Flasher):
    @override
    def flash(self, job: FlashJob) -> None:
        """Download the program and start it. leJOS itself goes first, if it is missing and that was asked for."""
        program = job.image.path.read_bytes()
        with closing(Tower(job.port, job.trace)) as tower:
            require_firmware(tower, "lejos", _find_firmware, job.install_firmware, job.on_progress)
            for _ in range(DOWNLOAD_ATTEMPTS):
                # A resend of this cancels the download without a reply, and the next resend opens it again.
                begin = bytes([Opcode.BEGIN_PROGRAM]) + LEJOS_MAGIC
                require_answer(tower.ask(begin, len(LEJOS_MAGIC), attempts=BLOCK_ATTEMPTS))
                accepted = send_blocks(tower, program, job.on_progress)
                # A resend of the last block goes unanswered although the program is whole. The old program is gone by
                # now, so a runner that answers is the new one.
                if _starts(tower):
                    return
                if accepted:
                    raise GapwalkError(f"The RCX took the program, but it does not start. {CRASH_ADVICE}")
        raise GapwalkError(f"The RCX aborted the download {DOWNLOAD_ATTEMPTS} times. {OUT_OF_SIGHT}")


def _starts(tower: Tower) -> bool:
    attempts = 0
    deadline = tower.clock.now() + _START_SECONDS
    while attempts < _START_ATTEMPTS and tower.clock.now() < deadline:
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
