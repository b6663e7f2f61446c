"""Uploading the sketch with arduino-cli, which knows how to flash each board."""

import os
import re
import time

from typing_extensions import override

from host.boards.base import Flasher, FlashJob
from host.boards.catalog import flasher_of
from host.boards.sketch.emulator import emulated_target
from host.boards.sketch.sketch_helpers import SKETCH
from host.boards.sketch.toolchain import arduino_cli
from host.boards.tools import run
from host.link.serial_port import is_url, usb_serial_ports
from host.support.errors import BadInput, GapwalkError

_RETURN_SECONDS = 10
_NEW_PORT = re.compile(r"(/dev/\S+?|COM\d+) ?\(serial\)")  # as in "New upload port: COM4 (serial)", in any language


class ArduinoCliUploader(Flasher):
    @override
    def check_tools(self) -> None:
        arduino_cli(self.target)

    @override
    def for_emulator(self) -> Flasher:
        return flasher_of(emulated_target(self.target))

    @override
    def flash(self, job: FlashJob) -> None:
        if is_url(job.port):
            raise BadInput(
                f"The board at {job.port} needs another sketch, which takes a cable. {self.target.upload_advice}"
            )
        program, board = arduino_cli(self.target)
        built = job.image.path
        options = ["--no-color", "--fqbn", board, "--port", job.port, "--input-dir", str(built)]
        printed = run([program, "upload", *options, built.parent / SKETCH])
        job.on_progress(job.image.flash_bytes, job.image.flash_bytes)
        # A native USB port is gone until the new sketch has started, and may come back under another name.
        give_up = time.monotonic() + _RETURN_SECONDS
        while not _is_there(job.port) and time.monotonic() < give_up:
            time.sleep(0.2)
        if not _is_there(job.port) and (moved := _NEW_PORT.search(printed)) and moved[1] != job.port:
            raise GapwalkError(f"The board is flashed, and has moved to {moved[1]}. Run this again with that port.")


def _is_there(port: str) -> bool:
    return os.path.exists(port) or port in usb_serial_ports()
