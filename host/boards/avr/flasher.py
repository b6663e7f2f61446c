"""Flashing through an Arduino's serial bootloader. avrdude reads the flash back and compares it."""

import os
from collections.abc import Callable

from host.boards.build import Image
from host.boards.tools import Tool, run
from host.errors import GapwalkError
from host.files import Model, validate
from host.link.serial_port import open_serial
from host.link.transport import Trace, no_trace
from host.target import Target

AVRDUDE = Tool("avrdude", "avrdude")
ATTEMPTS = 3


class Options(Model):
    part: str
    programmer: str
    baud: int
    attempt_seconds: float = 90


def check_tools(target: Target) -> None:
    AVRDUDE.find()


def flash(
    image: Image,
    target: Target,
    port: str,
    *,
    trace: Trace = no_trace,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    install_firmware: bool = False,
) -> None:
    """avrdude has the port to itself, so `trace` sees nothing. An Arduino has no firmware to install."""
    options = validate(Options, target.options("flash"), f"Target {target.name}", within="flash")
    # avrdude splits -U at colons, so it runs in the image's folder and gets the bare name.
    command = [os.path.abspath(AVRDUDE.find()), "-q", "-p", options.part, "-c", options.programmer]
    command += ["-P", os.path.abspath(port) if os.path.exists(port) else port, "-b", str(options.baud)]
    command += ["-D", "-U", f"flash:w:{image.path.name}:i"]
    for _ in range(ATTEMPTS):
        # This names what is wrong with a port better than avrdude does.
        open_serial(port, options.baud).close()
        try:
            run(command, folder=image.path.parent, seconds=options.attempt_seconds)
        except GapwalkError as error:
            failure = error
        else:
            on_progress(image.flash_bytes, image.flash_bytes)
            return
    raise GapwalkError(
        f"{failure}\nFlashing failed {ATTEMPTS} times. Check that the board on {port} is a {target.name} and that "
        "nothing is wired to pins 0 and 1, and try another USB cable."
    ) from failure
