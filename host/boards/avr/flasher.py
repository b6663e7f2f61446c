"""Flashing through an Arduino's serial bootloader. avrdude reads the flash back and compares it."""

import os

from typing_extensions import override

from host.boards.base import Flasher, FlashJob
from host.boards.tools import Tool, run
from host.errors import GapwalkError
from host.files import Model
from host.link.serial_port import open_serial

AVRDUDE = Tool("avrdude", "avrdude")
ATTEMPTS = 3


class Options(Model):
    """The keys of the target's [flash] table."""

    part: str
    programmer: str
    baud: int
    attempt_seconds: float = 90


class Avrdude(Flasher):
    @override
    def check_tools(self) -> None:
        AVRDUDE.find()

    @override
    def flash(self, job: FlashJob) -> None:
        """Write the image with avrdude. It has the port to itself, so the trace sees nothing."""
        options = self.checked_options(Options)
        # avrdude splits -U at colons, so it runs in the image's folder and gets the bare name.
        command = [os.path.abspath(AVRDUDE.find()), "-q", "-p", options.part, "-c", options.programmer]
        command += ["-P", os.path.abspath(job.port) if os.path.exists(job.port) else job.port, "-b", str(options.baud)]
        command += ["-D", "-U", f"flash:w:{job.image.path.name}:i"]
        for _ in range(ATTEMPTS):
            # This names what is wrong with a port better than avrdude does.
            open_serial(job.port, options.baud).close()
            try:
                run(command, folder=job.image.path.parent, seconds=options.attempt_seconds)
            except GapwalkError as error:
                failure = error
            else:
                job.on_progress(job.image.flash_bytes, job.image.flash_bytes)
                return
        raise GapwalkError(
            f"{failure}\nFlashing failed {ATTEMPTS} times. Check that the board on {job.port} is a "
            f"{self.target.name} and that nothing is wired to pins 0 and 1, and try another USB cable."
        ) from failure
