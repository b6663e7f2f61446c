"""Downloading a program to brickOS with its own loader, dll. The kernel goes first, but only if asked."""

import os
from contextlib import closing

from typing_extensions import override

from host.boards.base import Flasher, FlashJob
from host.boards.rcx.brickos import lnp
from host.boards.rcx.brickos.toolchain import KERNEL, find_brickos
from host.boards.rcx.download import DOWNLOAD_ATTEMPTS, require_firmware
from host.boards.rcx.tower import OUT_OF_SIGHT, Tower
from host.boards.tools import Tool, run
from host.support.errors import GapwalkError

DLL = Tool("dll", "brickos")
_DLL_SECONDS = 600
# Advice for each step that dll can say has failed.
_ADVICE = {
    "error deleting": "A program on the RCX does not end. Press Run to stop it.",
    "error creating": "The RCX may have no room. Delete its other programs, as `dll --delete=1` does the first.",
}


class BrickosFlasher(Flasher):
    needed_tools = (DLL,)

    @override
    def flash(self, job: FlashJob) -> None:
        """Download the program and start it. dll has the port to itself, so the trace does not see that."""
        with closing(Tower(job.port, job.trace)) as tower:
            require_firmware(tower, "brickos", lambda: find_brickos() / KERNEL, job.install_firmware, job.on_progress)
        # dll ends a path at a space and takes any with "usb" in it for a USB tower, as a serial adapter's alias can be.
        command = [DLL.find(), f"--tty={os.path.realpath(job.port)}", f"--program={lnp.PROGRAM}", "--execute"]
        for _ in range(DOWNLOAD_ATTEMPTS):
            with closing(Tower(job.port, job.trace)) as tower:
                tower.send(lnp.STOP_KEY)  # the kernel deletes nothing while a program runs
            job.on_progress(0, job.image.flash_bytes)
            try:
                run([*command, job.image.path], seconds=_DLL_SECONDS)
            except GapwalkError as error:
                failure = error
            else:
                job.on_progress(job.image.flash_bytes, job.image.flash_bytes)
                return
        advice = next((text for step, text in _ADVICE.items() if step in str(failure)), OUT_OF_SIGHT)
        raise GapwalkError(f"{failure}\nThe download failed {DOWNLOAD_ATTEMPTS} times. {advice}") from failure
