"""Flashing through an Arduino's serial bootloader. avrdude reads the flash back and compares it."""

import os

from typing_extensions import override

from host.boards.base import Flasher, FlashJob
from host.boards.tools import Tool, run
from host.link.serial_port import is_url, link_errors, open_serial
from host.support.clock import clock_of
from host.support.errors import BadInput, GapwalkError
from host.support.files import Model

AVRDUDE = Tool("avrdude", "avrdude")
ATTEMPTS = 3
_GET_SYNC, _IN_SYNC = b"\x30\x20", b"\x14\x10"  # of STK500 version 1, which the Uno's and the Nano's bootloaders speak
_SYNC_SECONDS, _SYNCS = 0.3, 3


class Options(Model):
    """The keys of the target's [flash] table."""

    part: str
    programmer: str
    baud: int
    other_bauds: tuple[int, ...] = ()  # at which an STK500 version 1 bootloader may listen instead
    attempt_seconds: float = 90


class Avrdude(Flasher):
    needed_tools = (AVRDUDE,)

    @override
    def flash(self, job: FlashJob) -> None:
        """Write the image with avrdude. It has the port to itself, so the trace sees nothing."""
        options = self.checked_options(Options)
        if is_url(job.port):
            raise BadInput(
                f"The board at {job.port} needs flashing, which takes a cable. Run `gapwalk flash` through its USB "
                "port once, with the same calibration."
            )
        # avrdude needs a minute to give up on a wrong speed, so find the right one first.
        bauds = (options.baud, *options.other_bauds) if options.other_bauds else ()
        heard_at = next((baud for baud in bauds if bootloader_answers(job.port, baud)), None)
        attempts = 1 if bauds and not heard_at else ATTEMPTS
        # avrdude splits -U at colons, so it runs in the image's folder and gets the bare name.
        command = [os.path.abspath(AVRDUDE.find()), "-q", "-p", options.part, "-c", options.programmer]
        command += ["-P", os.path.abspath(job.port) if os.path.exists(job.port) else job.port]
        command += ["-b", str(heard_at or options.baud), "-D", "-U", f"flash:w:{job.image.path.name}:i"]
        for _ in range(attempts):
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
            f"{failure}\nFlashing failed. Check that the board on {job.port} is a "
            f"{self.target.name} and that nothing is wired to pins 0 and 1, and try another USB cable."
        ) from failure


def bootloader_answers(port: str, baud: int) -> bool:
    """Reset the board by opening its port, and return whether its bootloader answers."""
    with open_serial(port, baud, read_seconds=_SYNC_SECONDS) as line, link_errors(port):
        clock_of(port).sleep(_SYNC_SECONDS)  # Optiboot blinks first
        for _ in range(_SYNCS):
            line.write(_GET_SYNC)
            if line.read_until(_IN_SYNC).endswith(_IN_SYNC):
                return True
    return False
