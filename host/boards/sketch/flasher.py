"""Uploading the sketch with arduino-cli, which knows each board's own way."""

import os
import time

from typing_extensions import override

from host.boards.base import Flasher, FlashJob
from host.boards.catalog import flasher_of
from host.boards.sketch.emulator import emulated_target
from host.boards.sketch.sketch_helpers import SKETCH
from host.boards.sketch.toolchain import arduino_cli
from host.boards.tools import run
from host.errors import BadInput
from host.link.serial_port import is_url, usb_serial_ports

_RETURN_SECONDS = 10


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
        run(
            [
                program,
                "upload",
                "--no-color",
                "--fqbn",
                board,
                "--port",
                job.port,
                "--input-dir",
                built,
                built.parent / SKETCH,
            ]
        )
        job.on_progress(job.image.flash_bytes, job.image.flash_bytes)
        # A native USB port is gone until the new sketch has started.
        give_up = time.monotonic() + _RETURN_SECONDS
        while not (os.path.exists(job.port) or job.port in usb_serial_ports()) and time.monotonic() < give_up:
            time.sleep(0.2)
