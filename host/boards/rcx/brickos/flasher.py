"""Downloading a program to brickOS with its own loader, dll. The kernel goes first, but only if asked."""

import os

from host.boards.build import Image
from host.boards.rcx.brickos import lnp
from host.boards.rcx.brickos.toolchain import KERNEL, find_brickos
from host.boards.rcx.download import DOWNLOAD_ATTEMPTS, Progress, require_firmware
from host.boards.rcx.tower import OUT_OF_SIGHT, Tower
from host.boards.tools import Tool, run
from host.errors import GapwalkError
from host.link.transport import Trace, no_trace
from host.target import Target

DLL = Tool("dll", "brickos")
_DLL_SECONDS = 600
# By the step that dll says has failed.
_ADVICE = {
    "error deleting": "A program on the RCX does not end. Press Run to stop it.",
    "error creating": "The RCX may have no room. Delete its other programs, as `dll --delete=1` does the first.",
}


def check_tools(target: Target) -> None:
    DLL.find()


def flash(
    image: Image,
    target: Target,
    port: str,
    *,
    trace: Trace = no_trace,
    on_progress: Progress = lambda done, total: None,
    install_firmware: bool = False,
) -> None:
    """dll has the port to itself, so `trace` does not see the program."""
    with Tower(port, trace) as tower:
        require_firmware(tower, "brickos", lambda: find_brickos() / KERNEL, install_firmware, on_progress)
    # dll ends a path at a space and takes any with "usb" in it for a USB tower, as a serial adapter's alias can be.
    command = [DLL.find(), f"--tty={os.path.realpath(port)}", f"--program={lnp.PROGRAM}", "--execute"]
    for _ in range(DOWNLOAD_ATTEMPTS):
        with Tower(port, trace) as tower:
            tower.send(lnp.STOP_KEY)  # the kernel deletes nothing while a program runs
        on_progress(0, image.flash_bytes)
        try:
            run([*command, image.path], seconds=_DLL_SECONDS)
        except GapwalkError as error:
            failure = error
        else:
            on_progress(image.flash_bytes, image.flash_bytes)
            return
    advice = next((text for step, text in _ADVICE.items() if step in str(failure)), OUT_OF_SIGHT)
    raise GapwalkError(f"{failure}\nThe download failed {DOWNLOAD_ATTEMPTS} times. {advice}") from failure
